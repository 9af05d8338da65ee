package jobs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
	"github.com/mpigen/mpigen/value"
)

func TestFinalizeInterruptsListeners(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		wantSuccess(t, lib.Call(t, mpitest.Job{Ranks: 2, Timeout: 20 * time.Second}, func() {
			var listeners sync.WaitGroup
			mpi.Main(func(world mpi.Comm) error {
				peer, word := 1-world.Rank(), func() mpi.Buffer { return mpi.Ptr(new(int)) }
				posted := func() mpi.Request { return expect.Must(world.Irecv(word(), peer, 9))(t) }
				one, two := posted(), []mpi.Request{posted(), posted()} // here, as a goroutine may start only after Finalize has
				for _, listen := range []func() error{
					func() error { _, err := world.Recv(word(), mpi.AnySource, 9); return err },
					func() error { _, err := world.Recv(word(), peer, 9); return err },
					func() error { _, err := world.Probe(peer, 9); return err },
					func() error { _, _, err := world.Mprobe(peer, 9); return err },
					func() error { _, err := one.Wait(); return err },
					func() error { return mpi.Waitall(two, nil) },
					func() (err error) {
						for ; err == nil; runtime.Gosched() {
							_, _, err = world.Iprobe(peer, 9)
						}
						return err
					},
				} {
					listeners.Go(func() { expect.Is(t, listen(), mpi.ErrOther) })
				}
				time.Sleep(200 * time.Millisecond)
				return nil
			})
			listeners.Wait()
			fmt.Println("done")
		}), "done", 2)
	})
}

func TestFreeBesideACall(t *testing.T) {
	mpitest.Job{Ranks: 2, Unchecked: true}.Run(t, func(t *testing.T, world mpi.Comm) {
		dup, pair := expect.Must(world.Dup())(t), expect.Must(mpi.Committed(mpi.Int64T.Contiguous(2)))(t)
		got := []int{world.Rank(), world.Rank()}
		if world.Rank() == 1 {
			expect.Must(world.Recv(mpi.Buffer{}, 0, 0))(t)
			expect.OK(t, errors.Join(dup.Bcast(mpi.Slice(got), 1), dup.Free(), pair.Free()))
			return
		}
		var receiver sync.WaitGroup
		receiver.Go(func() { expect.OK(t, dup.Bcast(mpi.SliceAs(got, 1, pair), 1)) })
		time.Sleep(300 * time.Millisecond)
		expect.OK(t, errors.Join(dup.Free(), pair.Free()))
		expect.Is(t, dup.Barrier(), mpi.ErrComm)
		expect.OK(t, world.Send(mpi.Buffer{}, 1, 0))
		receiver.Wait()
		expect.Equal(t, got, []int{1, 1})
	})
}

func TestFreeBesideAPoll(t *testing.T) {
	mpitest.Job{Ranks: 1, Unchecked: true}.Run(t, func(t *testing.T, world mpi.Comm) {
		for range 200 {
			dup := expect.Must(world.Dup())(t)
			var poller sync.WaitGroup
			poller.Go(func() {
				var err error
				for ; err == nil; runtime.Gosched() {
					_, _, err = dup.Iprobe(0, 0)
				}
				expect.Is(t, err, mpi.ErrComm)
			})
			runtime.Gosched()
			expect.OK(t, dup.Free())
			poller.Wait()
		}
	})
}

// The callback may use the communicator, and lasts long enough for the poller to try as well.
func TestPollDuringADeleteCallback(t *testing.T) {
	for name, main := range map[string]func(func(mpi.Comm) error){"multiple": mpi.Main, "serialized": mpi.MainSerialized} {
		t.Run(name, func(t *testing.T) {
			mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
				got := lib.Call(t, mpitest.Job{Ranks: 1}, func() {
					main(func(world mpi.Comm) error {
						key := expect.Must(mpi.CommCreateKeyval(nil, func(comm mpi.Comm, _ mpi.CommKeyval, _ any) error {
							time.Sleep(50 * time.Millisecond)
							expect.Equal(t, comm.Size(), 1)
							return comm.Barrier()
						}))(t)
						dup, received := expect.Must(world.Dup())(t), make(chan error)
						go func() { _, _, err := value.Recv[int](context.Background(), dup, 0, 0); received <- err }()
						expect.OK(t, errors.Join(dup.SetAttr(key, 1), dup.Free(), key.Free()))
						err := <-received
						expect.Is(t, err, mpi.ErrComm)
						expect.Equal(t, strings.Contains(err.Error(), "has been freed"), true)
						return nil
					})
				})
				if got.ExitCode != 0 {
					t.Error(got.Output)
				}
			})
		})
	}
}

// The watchdog looks at a call that takes its time, on an object that it has never seen. That is no race.
func TestTheWatchdogMeetsANewObject(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		got := lib.Call(t, mpitest.Job{Ranks: 2}, func() {
			mpi.Main(func(world mpi.Comm) error {
				dup, err := world.Dup()
				time.Sleep(time.Duration(world.Rank()) * 1200 * time.Millisecond)
				return errors.Join(err, dup.Barrier(), dup.Free())
			})
		})
		if got.ExitCode != 0 {
			t.Error(got.Output)
		}
	})
}

func TestBlockedCallsDoNotExhaustThreads(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		wantSuccess(t, lib.Call(t, mpitest.Job{Ranks: 1, Timeout: time.Minute}, func() {
			debug.SetMaxThreads(150)
			mpi.Main(func(world mpi.Comm) error {
				outcomes := make(chan error, 200)
				for range cap(outcomes) {
					go func() {
						_, err := world.Probe(0, 0)
						outcomes <- err
					}()
				}
				fmt.Println(<-outcomes)
				return nil
			})
		}), "each holds a thread", 1)
	})
}

// closers make an object whose end waits for all ranks.
var closers = map[string]func(*testing.T, mpi.Comm) func() error{
	"MPI_Win_free": func(t *testing.T, world mpi.Comm) func() error {
		_, win := expect.Must2(world.WinAllocate(64, 8, mpi.InfoNull))(t)
		return win.Free
	},
	"MPI_File_close": func(t *testing.T, world mpi.Comm) func() error {
		name := fmt.Sprintf("%s/closed", mpitest.SharedDir(t))
		return expect.Must(world.FileOpen(name, mpi.ModeCreate|mpi.ModeWronly|mpi.ModeDeleteOnClose, mpi.InfoNull))(t).Close
	},
}

// solve is a function of the program's, in which rank 1 does something else than the others.
func solve(t *testing.T, world mpi.Comm, closer string, atRank1 func() error) (err error) {
	end := closers[closer](t, world)
	defer func() { err = errors.Join(err, end()) }()
	if world.Rank() == 1 {
		return atRank1()
	}
	return world.Allreduce(mpi.InPlace, mpi.Ptr(new(1)), mpi.Sum)
}

func TestADeferredCloseDoesNotHang(t *testing.T) {
	for _, c := range []struct {
		name, closer string
		atRank1      func() error
		output       []string
	}{
		{"error", "MPI_Win_free", func() error { return os.ErrInvalid },
			[]string{`rank 1: MPI_Win_free at teardown_test.go:\d+ waits`, `rank 0: blocked in MPI_Allreduce at teardown_test.go:\d+`}},
		{"panic", "MPI_File_close", func() error { panic("diverged") }, []string{`rank 1: panic: diverged`}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
				wantFailure(t, lib.Call(t, mpitest.Job{Ranks: 2, Timeout: 20 * time.Second}, func() {
					mpi.Main(func(world mpi.Comm) error { return solve(t, world, c.closer, c.atRank1) })
				}), c.output...)
			})
		})
	}
}
