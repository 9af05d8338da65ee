package jobs

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/workaround"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

func TestInitRunsOnALockedCallersThread(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		wantSuccess(t, lib.Call(t, mpitest.Job{Ranks: 2}, func() {
			runtime.LockOSThread()
			must(t, mpi.Init())
			here, err := mpi.IsThreadMain()
			must(t, err)
			// A program may break the standard's rule that the same thread finalizes.
			ended := make(chan error)
			go func() {
				there, _ := mpi.IsThreadMain()
				fmt.Println("main:", here, there)
				ended <- mpi.Finalize()
			}()
			must(t, <-ended)
		}), "main: true false", 2)
	})
}

func TestTheLauncherSetsTheInitialHandler(t *testing.T) {
	mpitest.Libraries(t)
	program := mpitest.Build(t, "./testdata/program")
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		with := func(handler string) mpitest.Result {
			return lib.Exec(t, mpitest.Job{}, "-n", "1", "--initial-errhandler", handler, program, "ignore-an-error")
		}
		if got := with("mpi_errors_return"); !strings.Contains(got.Output, "went on") {
			if lib.Exec(t, mpitest.Job{}, "-n", "1", "--initial-errhandler", "mpi_errors_return", "true").ExitCode != 0 {
				t.Skip("the launcher has no such option")
			}
			t.Errorf("got %+v", got)
		}
		for _, handler := range []string{"mpi_errors_are_fatal", "abort"} {
			wantFailure(t, with(handler), `rank 0: MPI_Send`)
		}
	})
}

func TestWindowsOverPt2pt(t *testing.T) {
	allocate := func(world mpi.Comm) error {
		_, win, err := world.WinAllocate(8, 1, mpi.InfoNull)
		if err != nil {
			return err
		}
		fmt.Println("done")
		return win.Free()
	}
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		job := mpitest.Job{Ranks: 2, Env: []string{"OMPI_MCA_osc=pt2pt"}}
		if !expect.Affects(t, workaround.WindowsLackThreads, lib) {
			t.Skip("the library has no pt2pt component")
		}
		t.Run("Main", func(t *testing.T) {
			wantFailure(t, lib.Call(t, job, func() { mpi.Main(allocate) }), `MPI_THREAD_MULTIPLE: start with mpi.MainSerialized`)
		})
		t.Run("MainSerialized", func(t *testing.T) {
			wantSuccess(t, lib.Call(t, job, func() { mpi.MainSerialized(allocate) }), "done", 2)
		})
	})
}
