package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"testing"

	"github.com/mpigen/mpigen/internal/launcher"
	"github.com/mpigen/mpigen/internal/launcher/launchertest"
	"github.com/mpigen/mpigen/libmpi/abi"
)

// The doctor loads a library, so each examination is a process of its own.
func TestMain(m *testing.M) {
	procedures := []string{"MPI_Send", "MPI_Not_there"}
	var err error
	switch os.Args[len(os.Args)-1] {
	case "doctor":
		err = Doctor{os.Stdout, procedures, []string{os.Args[0], "rank"}}.Run(context.Background())
	case "rank":
		err = Rank(os.Stdout, procedures)
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func examine(t *testing.T, env []string, healthy bool, patterns ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0], "doctor")
	cmd.Env = slices.Concat(os.Environ(), env)
	report, err := cmd.CombinedOutput()
	for _, pattern := range patterns {
		if (err == nil) != healthy || !regexp.MustCompile(pattern).Match(report) {
			t.Fatalf("want %q; got %v and\n%s", pattern, err, report)
		}
	}
}

func TestAWorkingSetUp(t *testing.T) {
	launchertest.Each(t, func(t *testing.T, in launcher.Installation) {
		examine(t, append(launcher.LocalEnv(), "MPIEXECS="+in.Launcher), true,
			`Launcher +`+regexp.QuoteMeta(in.Launcher)+`, listed in MPIEXECS`, `Library +/\S+libmpi\S+, \w+`, `Version +.* \d.*, MPI \d\.\d`,
			`ABI +`+in.Family.String(), `Threads +.*(?i:multiple)`, `Missing +1 of 2 procedures\s+MPI_Not_there\n`, `Two ranks +ok`,
			`Mended +\d+ faults .*\n(.*\n)*.* ucx-signals`)
	})
}

func TestNoLauncherAndNoLibrary(t *testing.T) {
	examine(t, []string{"MPIEXECS=", "PATH=" + t.TempDir(), "MPIGEN_LIBMPI=libabsent.so"}, false,
		`Launcher +FAILED: no MPI launcher.*apt install`, `Library +FAILED: no usable MPI library; tried\s+libabsent.so`)
}

func TestAWrongLibraryIsBlamed(t *testing.T) {
	in := launchertest.Find(t)[0]
	examine(t, append(launcher.LocalEnv(), "MPIEXECS="+in.Launcher, "MPIGEN_LIBMPI=libabsent.so"), false,
		`Two ranks +FAILED`, `To mend +unset MPIGEN_LIBMPI`)
}

func TestTheMissingSettingsAreNamed(t *testing.T) {
	found := launchertest.Find(t)
	i := slices.IndexFunc(found, func(in launcher.Installation) bool { return in.Family == abi.OpenMPI })
	if i < 0 || os.Getuid() != 0 || os.Getenv("OMPI_ALLOW_RUN_AS_ROOT") != "" {
		t.Skip("needs Open MPI to refuse root")
	}
	allButRoot := slices.Concat(launcher.LocalGroups()[1:]...)
	examine(t, append(allButRoot, "MPIEXECS="+found[i].Launcher), false,
		`To mend +it passes after\s+export OMPI_ALLOW_RUN_AS_ROOT=1\s+export OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1\n\n`)
}
