package observe_test

import (
	"bytes"
	"context"
	"os"
	"os/signal"
	"regexp"
	"runtime/trace"
	"syscall"
	"testing"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/observe/caller"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/value"
)

// quitWhenBlocked sends SIGQUIT once two goroutines wait, in the library and in Go.
func quitWhenBlocked() {
	for blocked := 0; blocked < 2; time.Sleep(10 * time.Millisecond) {
		blocked = 0
		for _, g := range caller.Goroutines() {
			if g.Has("mpi.Comm.Recv") && g.State == "syscall" || g.Has("PollInBackground") {
				blocked++
			}
		}
	}
	_ = syscall.Kill(os.Getpid(), syscall.SIGQUIT)
}

func TestSIGQUITBeginsWithTheCalls(t *testing.T) {
	want := regexp.MustCompile(`^rank 0: mpigen: rank 0 is in Recv\(source any, tag 18\) at observe_test.go:45\n` +
		`rank 0: mpigen: rank 0 is in value.Recv at observe_test.go:43\nrank 0: SIGQUIT: quit`)
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		result := lib.Call(t, mpitest.Job{Ranks: 1}, func() {
			signal.Reset(syscall.SIGQUIT) // as in a program that is no test
			mpi.Main(func(world mpi.Comm) error {
				// The lines of these two calls are in the pattern.
				ctx := context.Background()
				go quitWhenBlocked()
				go value.Recv[int](ctx, world, 0, 1) //nolint:errcheck // It never returns.
				var n int
				_, err := world.Recv(mpi.Ptr(&n), mpi.AnySource, 18)
				return err
			})
		})
		if !want.MatchString(result.Output) {
			t.Error(result.Output)
		}
	})
}

func TestAProgramKeepsItsOwnSIGQUIT(t *testing.T) {
	result := mpitest.Libraries(t)[0].Call(t, mpitest.Job{Ranks: 1}, func() {
		signal.Reset(syscall.SIGQUIT)
		mpi.Main(func(mpi.Comm) error {
			quits := make(chan os.Signal, 4)
			signal.Notify(quits, syscall.SIGQUIT)
			for range 2 {
				_ = syscall.Kill(os.Getpid(), syscall.SIGQUIT)
				<-quits
				if time.Sleep(200 * time.Millisecond); len(quits) > 0 {
					t.Error("the signal came twice")
				}
			}
			return nil
		})
	})
	if result.ExitCode != 0 {
		t.Error(result.Output)
	}
}

func TestCallsAreRegions(t *testing.T) {
	mpitest.Libraries(t)[0].Run(t, mpitest.Job{Ranks: 1}, func(t *testing.T, world mpi.Comm) {
		var recorded bytes.Buffer
		if err := trace.Start(&recorded); err != nil {
			t.Fatal(err)
		}
		err := world.Barrier()
		if trace.Stop(); err != nil || !bytes.Contains(recorded.Bytes(), []byte("MPI_Barrier")) {
			t.Errorf("got %v, and no region", err)
		}
	})
}
