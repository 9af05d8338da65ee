package proof

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/specs"
)

const prototypes = "../../generated/c/prototypes.c"

var declaration = regexp.MustCompile(`\b(MPIX?_\w+)\s*\(`)

func compile(t *testing.T, lib mpitest.Library, args ...string) (string, error) {
	t.Helper()
	cc := lib.C(t)
	out, err := exec.Command(cc.Command, slices.Concat(cc.CompileFlags, args)...).CombinedOutput()
	return string(out), err
}

// headers includes mpi.h and, where the library has it, its header of extensions.
func headers(t *testing.T, lib mpitest.Library) []string {
	t.Helper()
	both := []string{"-include", "mpi.h", "-include", "mpi-ext.h"}
	if _, err := compile(t, lib, append(both, "-E", "-x", "c", os.DevNull)...); err != nil {
		return both[:2]
	}
	return both
}

// declared returns the procedures of our pages that a library's header declares.
func declared(t *testing.T, lib mpitest.Library) map[string]bool {
	t.Helper()
	header, err := compile(t, lib, append(headers(t, lib), "-E", "-x", "c", os.DevNull)...)
	if err != nil {
		t.Fatalf("%v\n%s", err, header)
	}
	names := map[string]bool{}
	for _, match := range declaration.FindAllStringSubmatch(header, -1) {
		if specs.Checked()[match[1]] != nil {
			names[match[1]] = true
		}
	}
	return names
}

func TestPrototypesAgreeWithEachHeader(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		has := declared(t, lib)
		if len(has) < 350 {
			t.Fatalf("the header declares only %d procedures", len(has))
		}
		args := append(headers(t, lib), "-fsyntax-only", "-w", "-Dconst=")
		for name := range specs.Checked() {
			if !has[name] {
				args = append(args, "-DLACKS_"+name)
			}
		}
		if out, err := compile(t, lib, append(args, prototypes)...); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		t.Logf("%d prototypes agree", len(has))

		// The check must be able to fail.
		text, err := os.ReadFile(prototypes)
		wrong := filepath.Join(t.TempDir(), "wrong.c")
		if err == nil {
			err = os.WriteFile(wrong, []byte(strings.Replace(string(text), "(MPI_Barrier)(MPI_Comm)", "(MPI_Barrier)(MPI_Comm*)", 1)), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
		if out, err := compile(t, lib, append(args, wrong)...); err == nil || !strings.Contains(out, "MPI_Barrier") {
			t.Errorf("a wrong prototype passed: %s", out)
		}
	})
}
