package launcher

import "testing"

func TestNamesOnMacOS(t *testing.T) {
	for name, want := range map[string]string{
		"libmpi.so.40": "libmpi.40.dylib", "libmpi.so.12": "libmpi.12.dylib", "libmpi_abi.so": "libmpi_abi.dylib", "libmpi.so.*": "libmpi.*.dylib",
	} {
		if got := nameOn("darwin", name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
