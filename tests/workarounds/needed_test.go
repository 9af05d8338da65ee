package workarounds

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/libmpi/loader"
	"github.com/mpigen/mpigen/libmpi/workaround"
	"github.com/mpigen/mpigen/mpitest"
)

// A process can load only one library, so this binary runs again to list the rows of each.
const listArgument = "list-rows"

func TestMain(m *testing.M) {
	if !slices.Contains(os.Args, listArgument) {
		os.Exit(m.Run())
	}
	if _, err := loader.Load(); err != nil {
		panic(err)
	}
	for _, row := range workaround.All() {
		if row.On() {
			fmt.Println(row.Name)
		}
	}
}

func TestEachRowIsNeeded(t *testing.T) {
	if os.Getenv("MPIGEN_TEST_WORKAROUNDS") == "" {
		t.Skip("set MPIGEN_TEST_WORKAROUNDS=1 to run this")
	}
	launchers := map[string][]string{} // by row
	libraries := mpitest.Libraries(t)
	for _, lib := range libraries {
		for name := range strings.FieldsSeq(lib.Exec(t, mpitest.Job{Ranks: 1}, os.Args[0], listArgument).Output) {
			launchers[name] = slices.Compact(append(launchers[name], lib.Launcher))
		}
	}
	for _, row := range workaround.All() {
		if !row.Mended() {
			continue
		}
		t.Run(row.Name, func(t *testing.T) {
			// A test may itself bring about what a probe asks.
			if launchers[row.Name] == nil && passes(t, row, libraries[0].Launcher, "-"+row.Name) {
				t.Skip("no library in MPIEXECS has the fault")
			} else if launchers[row.Name] == nil {
				launchers[row.Name] = []string{libraries[0].Launcher}
			}
			needed := false
			for _, launcher := range launchers[row.Name] {
				if passes(t, row, launcher, "-"+row.Name) {
					t.Logf("under %s the test passes without it", launcher)
				} else if needed = true; !passes(t, row, launcher, "") {
					t.Errorf("under %s the test fails with it too", launcher)
				}
			}
			if !needed {
				t.Errorf("%s does not show the fault", row.Test)
			}
		})
	}
}

// passes runs a row's test with an override of the table, or none.
func passes(t *testing.T, row *workaround.Row, launcher, override string) bool {
	folder, pattern, _ := strings.Cut(row.Test, " ")
	cmd := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-count=1", "-failfast", "-run", pattern, "../../"+folder)
	cmd.Env = append(os.Environ(), "MPIEXECS="+launcher, "MPITEST_TIMEOUT=40s", workaround.Variable+"="+override)
	return cmd.Run() == nil
}
