package jobs

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/libmpi/workaround"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

func TestEachLauncherWithEachLibrary(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, launcher mpitest.Library) {
		if launcher.Family == abi.Standard {
			t.Skip("the same launcher as its native library")
		}
		for _, lib := range mpitest.Libraries(t) {
			t.Run(lib.Name, func(t *testing.T) {
				if lib.Path == "" {
					t.Skip("no library lies beside the launcher")
				}
				got := launcher.Call(t, mpitest.Job{Ranks: 2, Env: []string{"MPIGEN_LIBMPI=" + lib.Path}}, printSize)
				if got.ExitCode == 0 || lib.Launcher == launcher.Launcher {
					wantSuccess(t, got, "my world has 2", 2)
					return
				}
				wantFailure(t, got, fmt.Sprintf(`%v's launcher \(/.*%s`, launcher.Family, regexp.QuoteMeta(lib.Path)))
				if strings.Contains(got.Output, "my world has") {
					t.Errorf("the program ran:\n%s", got.Output)
				}
			})
		}
	})
}

func TestSessionsUnderTheWrongLauncher(t *testing.T) {
	libraries := mpitest.Libraries(t)
	launcher := slices.IndexFunc(libraries, func(lib mpitest.Library) bool { return lib.Family == abi.OpenMPI })
	other := slices.IndexFunc(libraries, func(lib mpitest.Library) bool { return lib.Family == abi.MPICH })
	if launcher < 0 || other < 0 {
		t.Skip("needs both Open MPI and MPICH in MPIEXECS")
	}
	got := libraries[launcher].Call(t, mpitest.Job{Ranks: 2, Env: []string{"MPIGEN_LIBMPI=" + libraries[other].Path}}, func() {
		_, err := mpi.SessionInit(mpi.InfoNull, mpi.ErrorsReturn)
		must(t, err)
	})
	wantFailure(t, got, `Open MPI's launcher .* MPICH \d`)
}

// Slurm is not installed, so its variables stand for it.
func TestIndependentTasksUnderSrunGetAWarning(t *testing.T) {
	libraries := mpitest.Libraries(t)
	program := mpitest.Build(t, "./testdata/program")
	for task, warnings := range []int{1, 0} {
		cmd := exec.CommandContext(t.Context(), "timeout", "60", program)
		cmd.Env = append(os.Environ(), "MPIGEN_LIBMPI="+libraries[0].Path, "SLURM_STEP_NUM_TASKS=4", fmt.Sprint("SLURM_PROCID=", task),
			"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self", "UCX_TLS=self")
		output, _ := cmd.CombinedOutput()
		got := mpitest.Result{Output: string(output), ExitCode: cmd.ProcessState.ExitCode()}
		wantSuccess(t, got, "my world has 1", 1)
		wantSuccess(t, got, "warning: Slurm's srun started 4 processes", warnings)
	}
}

func TestAMissingLibrarySaysWhatWasTried(t *testing.T) {
	lib := mpitest.Libraries(t)[0]
	got := lib.Call(t, mpitest.Job{Ranks: 1, Env: []string{"MPIGEN_LIBMPI=libabsent.so"}}, printSize)
	wantFailure(t, got, `libabsent.so \(named by MPIGEN_LIBMPI\): .*No such file`, `apt install`)
}

func TestAChildOfARankIsAWorldOfItsOwn(t *testing.T) {
	mpitest.Libraries(t)
	program := os.Getenv("PROGRAM")
	if program == "" { // not in a rank
		program = mpitest.Build(t, "./testdata/program")
	}
	mpitest.Job{Ranks: 2, Env: []string{"PROGRAM=" + program}}.Run(t, func(t *testing.T, world mpi.Comm) {
		if output, err := exec.CommandContext(t.Context(), program).CombinedOutput(); err != nil || string(output) != "my world has 1\n" {
			t.Errorf("got %v, %q", err, output)
		}
		must(t, world.Barrier())
	})
}

func TestSpawnedChildrenHaveTheirOwnSize(t *testing.T) {
	expect.RunConnecting(t, 2, func(t *testing.T, world mpi.Comm) {
		other, err := mpi.CommGetParent()
		must(t, err)
		if other == mpi.CommNull {
			other, _, err = world.Spawn(os.Args[0], os.Args[1:], 3, mpi.InfoNull, 0)
			if err != nil && workaround.NoPortsOverUCX.On() {
				t.Skip("this release cannot spawn over UCX")
			}
			must(t, err)
		}
		if remote, err := other.RemoteSize(); err != nil || remote+world.Size() != 5 {
			t.Errorf("%d ranks here and %d there, %v", world.Size(), remote, err)
		}
		must(t, other.Disconnect())
	})
}

func TestOddNamesArePublishedOrRefused(t *testing.T) {
	mpitest.Run(t, 1, func(t *testing.T, _ mpi.Comm) {
		for service, port := range map[string]string{"two words": "port", "service": "two words", strings.Repeat("long", 50): "port"} {
			if err := mpi.PublishName(service, mpi.InfoNull, port); err != nil {
				expect.Equal(t, workaround.NamesBreakLauncher.On(), true)
			} else if got, err := mpi.LookupName(service, mpi.InfoNull); err != nil || got != port {
				t.Errorf("%.20s: got %q, %v", service, got, err)
			}
		}
	})
}
