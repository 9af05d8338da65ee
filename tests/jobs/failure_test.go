package jobs

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
)

// failures are the ways in which one rank goes wrong, and what the output then says.
var failures = []struct {
	name  string
	fail  func(world mpi.Comm) error
	cause string
}{
	{"error", func(mpi.Comm) error { return errors.New("the disk is full") }, `rank 1: the disk is full`},
	{"panic", func(mpi.Comm) error { panic("a broken invariant") }, `rank 1: panic: a broken invariant(?s:.*)failure_test.go`},
	{"panic in a goroutine", func(mpi.Comm) error {
		go panic("a broken invariant")
		select {}
	}, `panic: a broken invariant`},
	{"panic in a callback", func(mpi.Comm) error {
		handler, err := mpi.CommCreateErrhandler(func(mpi.Comm, error) { panic("a broken handler") })
		return errors.Join(err, mpi.CommSelf.SetErrhandler(handler), mpi.CommSelf.CallErrhandler(mpi.ErrOther))
	}, `rank 1: .*a broken handler`},
	{"Goexit", func(mpi.Comm) error { runtime.Goexit(); return nil }, `rank 1: .*Goexit`},
	{"fatal handler", func(world mpi.Comm) error {
		_ = world.SetErrhandler(mpi.ErrorsAreFatal)
		_ = world.Send(mpi.Slice([]int{1}), 99, 0)
		select {}
	}, `rank 1: .*MPI_Send`},
	{"Abort", func(world mpi.Comm) error { return world.Abort(3) }, ``},
	{"os.Exit", func(mpi.Comm) error { os.Exit(3); return nil }, `exited (with|before)`},
	{"os.Exit with 0", func(mpi.Comm) error { syscall.Exit(0); return nil }, `(?i)exit.*finalize`}, // the testing package forbids os.Exit(0)
	{"SIGKILL", func(mpi.Comm) error {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}, `signal 9`},
}

// The harness fails a job that outlasts its timeout or leaves a process.
func TestAFailureEndsTheJob(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		for _, f := range failures {
			t.Run(f.name, func(t *testing.T) {
				result := lib.Call(t, mpitest.Job{Ranks: 3, Timeout: 10 * time.Second}, func() {
					mpi.Main(func(world mpi.Comm) error {
						if err := world.Barrier(); err != nil || world.Rank() != 1 {
							return errors.Join(err, world.Barrier())
						}
						return f.fail(world)
					})
				})
				wantFailure(t, result, f.cause)
			})
		}
	})
}

// The other tests read each rank's own log. A user has only the launcher's output,
// which an abort can cut short.
func TestTheCauseReachesTheLaunchersOutput(t *testing.T) {
	mpitest.Libraries(t)
	program := mpitest.Build(t, "./testdata/program")
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		for range 5 { // it is a race
			wantFailure(t, lib.Exec(t, mpitest.Job{Ranks: 2}, program, "fail"), `rank 1: the disk is full`)
		}
	})
}

// linger outlasts the other ranks, as one that writes the results does.
func linger(rank int) {
	if rank == 0 {
		time.Sleep(300 * time.Millisecond)
	}
	fmt.Println("done")
}

func TestWorkAfterFinalizeIsNotCutShort(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		wantSuccess(t, lib.Call(t, mpitest.Job{Ranks: 2}, func() {
			var rank int
			mpi.Main(func(world mpi.Comm) error { rank = world.Rank(); return nil })
			linger(rank)
		}), "done", 2)
	})
}

func TestInitAndFinalizeTwiceAreErrors(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		wantSuccess(t, lib.Call(t, mpitest.Job{Ranks: 2}, func() {
			refused := func(what string, err error) {
				if !errors.Is(err, mpi.ErrOther) {
					t.Errorf("%s: got %v", what, err)
				}
			}
			refused("Finalize before Init", mpi.Finalize())
			must(t, mpi.Init())
			refused("a second Init", mpi.Init())
			must(t, mpi.CommWorld.Barrier())
			must(t, mpi.Finalize())
			refused("a second Finalize", mpi.Finalize())
			refused("Init after Finalize", mpi.Init())
			refused("a call after Finalize", mpi.CommWorld.Barrier())
			fmt.Println("done")
		}), "done", 2)
	})
}
