package install

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/internal/launcher/launchertest"
	"github.com/mpigen/mpigen/mpitest"
)

func TestInstall(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the whole module anew")
	}
	// The users have one home in turn: the build cache serves only files at the same path.
	source, home := snapshot(t), filepath.Join(t.TempDir(), "home")
	t.Run("git", func(t *testing.T) { getStarted(t, fromGit(t, home, source), home) })
	t.Run("zip", func(t *testing.T) {
		user := fromZip(t, home, source)
		getStarted(t, user, home)
		t.Run("arm64", func(t *testing.T) { crossCompile(t, user) })
		t.Run("other platforms", func(t *testing.T) { otherPlatforms(t, user) })
		t.Run("mismatch", func(t *testing.T) { mismatch(t, user) })
	})
}

// getStarted installs, generates, builds and runs.
func getStarted(t *testing.T, user shell, home string) {
	mpigen := filepath.Join(home, "bin", "mpigen")
	user.run(t, "go", "install", modulePath+"/cmd/mpigen@latest")
	if got := user.run(t, mpigen, "-version"); !strings.HasPrefix(got, "mpigen "+version+" go1.") {
		t.Errorf("mpigen -version printed %q, want the version %s", got, version)
	}

	user.run(t, "go", "get", modulePath+"/generated/mpi@latest", modulePath+"/pool@latest")
	if warnings := user.run(t, mpigen, "-specs", "pages", "-out", "generated"); warnings != "" {
		t.Errorf("generating printed %s", warnings)
	}
	// The installed command agrees with the bindings that were published beside it.
	published := filepath.Join(home, "modules", release)
	user.run(t, mpigen, "-specs", filepath.Join(published, "specs"), "-out", filepath.Join(published, "generated"), "-check")

	user.run(t, "go", "build", ".")
	t.Run("run", func(t *testing.T) {
		want := regexp.MustCompile(`2 ranks; squares \[1 4 9\]; MPIX_Comm_greet: .+`)
		mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
			if got := lib.Exec(t, mpitest.Job{Ranks: 2}, filepath.Join(user.dir, "app")); got.ExitCode != 0 || !want.MatchString(got.Output) {
				t.Errorf("got %+v, want %s", got, want)
			}
		})
	})
}

func crossCompile(t *testing.T, user shell) {
	compiler, err := exec.LookPath("aarch64-linux-gnu-gcc")
	if err != nil {
		launchertest.Missing(t, err)
	}
	program := filepath.Join(t.TempDir(), "app")
	user.with("GOARCH=arm64", "CGO_ENABLED=1", "CC="+compiler).run(t, "go", "build", "-o", program, ".")
	file, err := elf.Open(program)
	must(t, err)
	defer file.Close()
	needed, err := file.ImportedLibraries()
	must(t, err)
	if file.Machine != elf.EM_AARCH64 || strings.Contains(strings.Join(needed, " "), "mpi") {
		t.Errorf("got a program for %v that needs %q, want one for arm64 that links no MPI library", file.Machine, needed)
	}
}

// otherPlatforms checks that package platform's messages reach a user. It tries one other
// system, since each costs a build of the standard library.
func otherPlatforms(t *testing.T, user shell) {
	build := []string{"go", "build", modulePath + "/generated/mpi"}
	user.with("CGO_ENABLED=0").refuse(t, "mpigen needs cgo", build...)
	user.with("GOOS=windows", "GOARCH=amd64").refuse(t, "mpigen runs on Linux and macOS only", build...)
}

// mismatch makes the user's bindings look like those of another version.
func mismatch(t *testing.T, user shell) {
	const advice = "IfUndefinedRegenerateWithTheMpigenVersionInGoMod_"
	path := filepath.Join(user.dir, "generated", "mpix", "mpix.go")
	code, err := os.ReadFile(path)
	must(t, err)
	write(t, path, strings.Replace(string(code), advice, advice+"0", 1))
	user.refuse(t, "undefined: libmpi."+advice, "go", "build", ".")

	// Taking the advice mends it.
	user.run(t, "go", "get", "-tool", modulePath+"/cmd/mpigen")
	user.run(t, "go", "tool", "mpigen", "-specs", "pages", "-out", "generated")
	user.run(t, "go", "build", ".")
}
