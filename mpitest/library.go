package mpitest

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/mpigen/mpigen/internal/launcher"
	"github.com/mpigen/mpigen/internal/launcher/launchertest"
	"github.com/mpigen/mpigen/libmpi/abi"
)

// A Library is an installed MPI library and the launcher that it runs under.
type Library struct {
	Name     string     // of its subtest, such as "openmpi" or "mpich5-abi"
	Launcher string     // the path of mpiexec
	Path     string     // of the library, if it lies beside the launcher
	Family   abi.Family // its binary interface
}

func (lib Library) installation() launcher.Installation {
	return launcher.Installation{Name: lib.Name, Launcher: lib.Launcher, Library: lib.Path, Family: lib.Family}
}

// Libraries returns the libraries under test. Without one it skips the test, or
// fails it when CI is set.
func Libraries(t testing.TB) []Library {
	t.Helper()
	var libraries []Library
	if inRank() { // a launcher may change PATH, and the subtests' names must agree
		if err := json.Unmarshal([]byte(os.Getenv(librariesVariable)), &libraries); err != nil {
			t.Fatal(err)
		}
		return libraries
	}
	for _, in := range launchertest.Find(t) {
		libraries = append(libraries, Library{in.Name, in.Launcher, in.Library, in.Family})
	}
	return libraries
}

// Each runs f as a subtest for each library.
func Each(t *testing.T, f func(t *testing.T, lib Library)) {
	t.Helper()
	for _, lib := range Libraries(t) {
		t.Run(lib.Name, func(t *testing.T) { f(t, lib) })
	}
	leaveIfDone(t)
}

// A Compiler builds C or Fortran code against one library.
type Compiler struct {
	Command      string   // $CC or cc; $FC or gfortran
	CompileFlags []string // find mpi.h or the Fortran modules
	LinkFlags    []string // link the library, and find it at run time
}

// C returns the library's C compiler. Without one it skips the test, or fails it
// when CI is set.
func (lib Library) C(t testing.TB) Compiler {
	t.Helper()
	c, err := lib.installation().C(t.Context())
	if errors.Is(err, errors.ErrUnsupported) { // Intel's run-time package never has headers
		t.Skip(err)
	} else if err != nil {
		launchertest.Missing(t, err)
	}
	return Compiler(c)
}

// Fortran is like [Library.C]. It always skips the test for a standard-ABI
// library, which has no Fortran interface.
func (lib Library) Fortran(t testing.TB) Compiler {
	t.Helper()
	c, err := lib.installation().Fortran(t.Context())
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skip(err)
	} else if err != nil {
		launchertest.Missing(t, err)
	}
	return Compiler(c)
}

// Build compiles and links args, which are sources and flags, and returns the
// path of the result.
func (c Compiler) Build(t testing.TB, args ...string) string {
	t.Helper()
	output := filepath.Join(t.TempDir(), "program")
	if err := launcher.Compiler(c).Build(t.Context(), output, args...); err != nil {
		t.Fatal(err)
	}
	return output
}

// Build builds a Go main package, with -race if the test has it, and returns the
// path of the program. The args are flags for "go build", and then the package.
func Build(t testing.TB, args ...string) string {
	t.Helper()
	output := filepath.Join(t.TempDir(), "program")
	build := []string{"build", "-buildvcs=false", "-o", output}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		build = append(build, "-race")
	}
	cmd := exec.CommandContext(t.Context(), "go", append(build, args...)...)
	cmd.Env = append(os.Environ(), "GOGC=", "GODEBUG=") // settings that stress the test would cripple the compiler
	if messages, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, messages)
	}
	return output
}
