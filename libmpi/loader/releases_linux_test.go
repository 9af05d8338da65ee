package loader

import (
	"os"
	"slices"
	"syscall"
	"testing"
)

func TestCachesAreOffOnlyWhereReleasesAreUnseen(t *testing.T) {
	library := "MPIGEN_LIBMPI=" + buildLibrary(t, t.TempDir()+"/libmpi.so", mock("MPICH Version: 5.0"))
	for setting, off := range map[string]bool{
		"GOGC=100": false, "GOGC=off": false, "GOGC=1": false, "GOMAXPROCS=1": false,
		"LOADER_TEST_NO_MLOCK=1": true, "MPIGEN_WORKAROUNDS=-releases-unseen": true,
	} {
		var got report
		loadWith(t, []string{library, "GODEBUG=decoratemappings=0", setting}, &got)
		if got.Error != "" || slices.Contains(got.Defaults, "FI_MR_CACHE_MAX_COUNT") != off {
			t.Errorf("with %s: got %v, %q", setting, got.Defaults, got.Error)
		}
	}
}

// The child may lock no memory. Root could all the same, so it gives up its privileges but for files.
func init() {
	const memlock, nobody = 8, 65534
	if os.Getenv("LOADER_TEST_NO_MLOCK") != "" {
		_ = syscall.Setrlimit(memlock, &syscall.Rlimit{})
		_ = syscall.Setreuid(-1, nobody)
		_ = syscall.Setfsuid(0)
	}
}
