package install

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/mpitest"
)

func TestAFewPagesGiveAUsablePackage(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the generator")
	}
	user := shell{t.TempDir(), []string{"GOFLAGS=-mod=mod", "GOPROXY=off"}}
	checkout, err := filepath.Abs("../..")
	must(t, err, os.CopyFS(user.dir, os.DirFS("testdata/few")))
	write(t, filepath.Join(user.dir, "go.mod"), fmt.Sprintf("module example.com/few\ngo 1.26.0\nrequire %s v0.0.0\nreplace %[1]s => %s\n", modulePath, checkout))
	said := user.run(t, mpitest.Build(t, "../../cmd/mpigen"), "-strict", "-specs", "pages", "-out", "generated")
	if !strings.Contains(said, "added") || !strings.Contains(said, " MPI_Win_allocate ") || strings.Contains(said, "warning") {
		t.Errorf("generating printed %s", said)
	}
	user.run(t, "go", "build", "-o", "few", ".")
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		got := lib.Exec(t, mpitest.Job{Ranks: 2}, filepath.Join(user.dir, "few"))
		if got.ExitCode != 0 || strings.Count(got.Output, "[rank 0 rank 1] true true true true") != 2 {
			t.Errorf("got %+v", got)
		}
	})
}
