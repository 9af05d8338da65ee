package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPageCommands(t *testing.T) {
	good, err := filepath.Abs("../../parser/testdata/formats/MPIX_Tile_fill.3")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	if err := os.WriteFile("slip.3", []byte(".SH SYNOPSIS\nint MPIX_A(MPI_Comm)\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args           []string
		status         int
		stdout, stderr string
	}{
		{[]string{"ir", good}, 0, `"ctype": "const int[]"`, ""},
		{[]string{"ir", "absent.3", good}, 1, `"name": "MPIX_Tile_fill"`, "absent.3:1: no such file"},
		{[]string{"ir", t.TempDir()}, 1, `"procedures": []`, "found no MPI page"},
		{[]string{"ir"}, 2, "", "needs a page"},
		{[]string{"lint", good}, 0, "", ""},
		{[]string{"lint", "slip.3"}, 1, "slip.3:2: MPIX_A: C parameter 1 (MPI_Comm) has no name\n", ""},
		{[]string{"lint", "-json", "slip.3"}, 1, `"line": 2,`, ""},
		{[]string{"import", good}, 2, "", "needs -out"},
		{[]string{"import", "-out", "out", good}, 0, "", ""},
		{[]string{"ir", "out"}, 0, "out/MPIX_Tile_fill.md", ""},
		{[]string{"frobnicate"}, 2, "", `no command "frobnicate"`},
		{[]string{"lint", "-h"}, 0, "usage:", ""},
	} {
		var stdout, stderr strings.Builder
		status := run(c.args, &stdout, &stderr)
		matches := func(got, want string) bool { return strings.Contains(got, want) && (got == "") == (want == "") }
		if status != c.status || !matches(stdout.String(), c.stdout) || !matches(stderr.String(), c.stderr) {
			t.Errorf("%q: status %d, stdout %q, stderr %q", c.args, status, &stdout, &stderr)
		}
	}
}
