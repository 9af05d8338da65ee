package output_test

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/mpigen/mpigen/gen/output"
)

func TestWhatAKilledRunStagedIsRemoved(t *testing.T) {
	files := map[string]struct {
		text string
		kept bool
	}{
		"mpi/.mpigen-1":     {output.Marker("mpi/a.go") + "\npackage mpi", false},
		"mpi/.mpigen-2":     {"", false},
		".mpigen-3":         {output.Marker("names.md")[:9], false},
		"mpi/.mpigen-4":     {"a user's own", true},
		"mpi/.mpigen-notes": {"", true},
		"other.md":          {output.Marker("other.md"), true},
	}
	dir, tree := t.TempDir(), fstest.MapFS{}
	for name, file := range files {
		tree[name] = &fstest.MapFile{Data: []byte(file.text)}
	}
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	change, err := output.Compare(dir, nil, "mpi")
	if err == nil {
		err = output.Apply(change)
	}
	if err != nil {
		t.Fatal(err)
	}
	for name, file := range files {
		if _, err := os.Stat(filepath.Join(dir, name)); (err == nil) != file.kept {
			t.Errorf("%s: got %v, want kept = %v", name, err, file.kept)
		}
	}
}
