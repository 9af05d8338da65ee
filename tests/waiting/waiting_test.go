package waiting

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/wait"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/value"
)

// The job ends with goroutines still waiting, as many programs do.
func TestWaiting(t *testing.T) {
	for _, mode := range []struct {
		name, processors string
		main             func(func(mpi.Comm) error)
	}{{"multiple", "4", mpi.Main}, {"serialized on one processor", "1", mpi.MainSerialized}} {
		t.Run(mode.name, func(t *testing.T) {
			mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
				result := lib.Call(t, mpitest.Job{Ranks: 2, Env: []string{"GOMAXPROCS=" + mode.processors}}, func() {
					var left []<-chan error
					mode.main(func(world mpi.Comm) error {
						runAll(t, world)
						left = leaveWaiting(t, world)
						return nil
					})
					for _, outcome := range left {
						if err := <-outcome; err == nil || !strings.Contains(strings.ToLower(err.Error()), "finalize") {
							t.Errorf("a wait that outlived MPI gave %v", err)
						}
					}
				})
				if result.ExitCode != 0 {
					t.Fatal(result.Output)
				}
			})
		})
	}
}

func runAll(t *testing.T, world mpi.Comm) {
	before := libmpi.TakeCensus()
	for _, s := range []struct {
		name string
		run  func(*testing.T, mpi.Comm)
	}{
		{"timeout", testTimeout}, {"select", testSelect}, {"persistent", testPersistent}, {"Cancel", testCancel},
		{"null", testNull}, {"error", testError}, {"kinds", testOtherKinds}, {"races", testRaces},
		{"Poll", testPoll}, {"crowd", testCrowd},
	} {
		t.Run(s.name, func(t *testing.T) {
			s.run(t, world)
			finish(t)(world.Ibarrier())
		})
	}
	if after := libmpi.TakeCensus(); after.Pins != before.Pins {
		t.Errorf("held %d pins before and %d after", before.Pins, after.Pins)
	}
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// finish returns a function that waits for a request that has just been made.
func finish(t *testing.T) func(mpi.Request, error) mpi.Status {
	return func(request mpi.Request, err error) (status mpi.Status) {
		t.Helper()
		if err == nil {
			status, err = request.WaitContext(context.Background())
		}
		if err != nil {
			t.Error(err)
		}
		return status
	}
}

func timesOut(t *testing.T, request mpi.Request) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := request.WaitContext(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the deadline", err)
	}
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// sendOnceBothWait sends the other rank a number, when both have come this far.
func sendOnceBothWait(t *testing.T, world mpi.Comm, number, tag int) {
	finish(t)(world.Ibarrier())
	finish(t)(world.Isend(mpi.Ptr(&number), 1-world.Rank(), tag))
}

func testTimeout(t *testing.T, world mpi.Comm) {
	var got int
	request, err := world.Irecv(mpi.Ptr(&got), mpi.AnySource, mpi.AnyTag)
	ok(t, err)
	timesOut(t, request)
	timesOut(t, request)
	runtime.GC()
	sendOnceBothWait(t, world, 42, 5)
	if status := finish(t)(request, nil); got != 42 || status.Source != 1-world.Rank() || status.Tag != 5 {
		t.Errorf("got %d from rank %d with tag %d", got, status.Source, status.Tag)
	}
}

func testSelect(t *testing.T, world mpi.Comm) {
	var got [2]int
	var requests [2]mpi.Request
	for tag := range requests {
		var err error
		requests[tag], err = world.Irecv(mpi.Ptr(&got[tag]), 1-world.Rank(), tag)
		ok(t, err)
	}
	first := requests[0].Done()
	if first != requests[0].Done() {
		t.Error("each call of Done makes another channel")
	}
	sendOnceBothWait(t, world, 11, 1)
	select {
	case <-first:
		t.Error("a request without a message is done")
	case <-requests[1].Done():
	}
	if done, status, err := requests[1].Test(); !done || err != nil || status.Tag != 1 || got[1] != 11 {
		t.Errorf("Test gave %v, tag %d and %v, with %d", done, status.Tag, err, got[1])
	}
	// The channel closes too when the request is completed behind its back.
	sendOnceBothWait(t, world, 10, 0)
	_, err := requests[0].Wait()
	ok(t, err)
	<-first
}

func testPersistent(t *testing.T, world mpi.Comm) {
	var got int
	request, err := world.RecvInit(mpi.Ptr(&got), 1-world.Rank(), 0)
	ok(t, err)
	for round := 1; round <= 4; round++ {
		if !isClosed(request.Done()) {
			t.Error("an inactive request is not done")
		}
		ok(t, request.Start())
		timesOut(t, request)
		done := request.Done()
		if isClosed(done) {
			t.Errorf("round %d is done before its message", round)
		}
		if sendOnceBothWait(t, world, round, 0); round%2 == 0 {
			<-done
		}
		if finish(t)(request, nil); got != round {
			t.Errorf("got %d in round %d", got, round)
		}
	}
	ok(t, request.Free())
}

func testCancel(t *testing.T, world mpi.Comm) {
	request, err := world.Irecv(mpi.Slice(make([]int, 1)), mpi.AnySource, 0)
	ok(t, err)
	timesOut(t, request)
	cancelling := make(chan error)
	time.AfterFunc(5*time.Millisecond, func() { cancelling <- request.Cancel() })
	if cancelled, err := finish(t)(request, nil).TestCancelled(); !cancelled || err != nil {
		t.Errorf("got %v and %v", cancelled, err)
	}
	ok(t, <-cancelling)
}

func testNull(t *testing.T, world mpi.Comm) {
	completed, err := world.Irecv(mpi.Buffer{}, mpi.ProcNull, 0)
	finish(t)(completed, err)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, request := range []mpi.Request{{}, completed} {
		if _, err := request.WaitContext(ended); err != nil || !isClosed(request.Done()) {
			t.Errorf("got %v, or an open channel", err)
		}
	}
}

// A failure that the poller meets first still reaches the waiter, and the handler once.
func testError(t *testing.T, world mpi.Comm) {
	var calls atomic.Int32
	handler, err := mpi.CommCreateErrhandler(func(mpi.Comm, error) { calls.Add(1) })
	ok(t, err)
	ok(t, world.SetErrhandler(handler))
	request, err := world.Irecv(mpi.Slice(make([]byte, 1)), 1-world.Rank(), 0)
	ok(t, err)
	done := request.Done()
	sendOnceBothWait(t, world, 1, 0)
	<-done
	if _, err := request.WaitContext(t.Context()); !errors.Is(err, mpi.ErrTruncate) || calls.Load() != 1 {
		t.Errorf("got %v, and %d calls of the handler", err, calls.Load())
	}
	ok(t, world.SetErrhandler(mpi.ErrorsReturn))
	ok(t, handler.Free())
}

// Only the poller drives these to their end.
func testOtherKinds(t *testing.T, world mpi.Comm) {
	byChannel := func(request mpi.Request, err error) mpi.Status {
		ok(t, err)
		<-request.Done()
		return finish(t)(request, nil)
	}
	sums := slices.Repeat([]int{world.Rank() + 1}, 1<<17)
	if byChannel(world.Iallreduce(mpi.InPlace, mpi.Slice(sums), mpi.Sum)); slices.Min(sums) != 3 || slices.Max(sums) != 3 {
		t.Errorf("the sums lie from %d to %d", slices.Min(sums), slices.Max(sums))
	}
	duplicate, request, err := world.Idup()
	byChannel(request, err)
	ok(t, duplicate.Free())

	general, err := mpi.GrequestStart(nil, nil, nil)
	ok(t, err)
	timesOut(t, general)
	ok(t, general.GrequestComplete())
	byChannel(general, nil)

	file, err := mpi.CommSelf.FileOpen(filepath.Join(t.TempDir(), "file"), mpi.ModeCreate|mpi.ModeRdwr, mpi.Info{})
	ok(t, err)
	if count, err := byChannel(file.IwriteAt(0, mpi.Slice(sums))).GetCount(mpi.Int64T); count != len(sums) || err != nil {
		t.Errorf("the status counts %d, with %v", count, err)
	}
	if size, err := file.GetSize(); size != int64(8*len(sums)) || err != nil {
		t.Errorf("wrote %d bytes, with %v", size, err)
	}
	ok(t, file.Close())
}

// Deadlines fall at every stage of waits in several goroutines, and no message is lost.
func testRaces(t *testing.T, world mpi.Comm) {
	var all sync.WaitGroup
	for tag := range 8 {
		all.Go(func() {
			for round := range 30 {
				got := -1
				request, err := world.Irecv(mpi.Ptr(&got), 1-world.Rank(), tag)
				finish(t)(world.Isend(mpi.Ptr(&round), 1-world.Rank(), tag))
				for again := err == nil; again; again = errors.Is(err, context.DeadlineExceeded) {
					ctx, cancel := context.WithTimeout(t.Context(), time.Duration(round)*20*time.Microsecond)
					_, err = request.WaitContext(ctx)
					cancel()
				}
				if got != round || err != nil {
					t.Errorf("got %d and %v in round %d", got, err, round)
				}
			}
		})
	}
	all.Wait()
}

func testPoll(t *testing.T, _ mpi.Comm) {
	// later waits until the poller has taken over.
	later := func(then func() (bool, error)) error {
		began := time.Now()
		return wait.Poll(t.Context(), func() (bool, error) {
			if time.Since(began) < 5*time.Millisecond {
				return false, nil
			}
			return then()
		})
	}
	if err := later(func() (bool, error) { return false, mpi.ErrIo }); !errors.Is(err, mpi.ErrIo) {
		t.Errorf("got %v", err)
	}
	func() {
		defer func() {
			if cause := recover(); cause != "boom" {
				t.Errorf("recovered %v", cause)
			}
		}()
		_ = later(func() (bool, error) { panic("boom") })
	}()

	var returned atomic.Bool
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
	defer cancel()
	err := wait.Poll(ctx, func() (bool, error) {
		if returned.Load() {
			t.Error("ready was called after Poll had returned")
		}
		return false, nil
	})
	if returned.Store(true); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	ok(t, later(func() (bool, error) { return true, nil }))
}

func testCrowd(t *testing.T, world mpi.Comm) {
	const n, mostThreads = 10_000, 40
	if world.Rank() == 1 {
		finish(t)(world.Ibarrier())
		for k := range n {
			finish(t)(world.Isend(mpi.Ptr(&k), 0, 0))
		}
		return
	}
	threads := pprof.Lookup("threadcreate")
	before, got := threads.Count(), make([]int, n)
	var posted, all sync.WaitGroup
	var posting sync.Mutex
	posted.Add(n)
	for k := range n {
		all.Go(func() {
			// Calls that queue for the library's lock take threads, and are not under test.
			posting.Lock()
			request, err := world.Irecv(mpi.Ptr(&got[k]), 1, 0)
			posting.Unlock()
			posted.Done()
			finish(t)(request, err)
		})
	}
	posted.Wait()
	finish(t)(world.Ibarrier())
	all.Wait()
	if made := threads.Count() - before; made > mostThreads {
		t.Errorf("%d waiters made %d threads", n, made)
	}
	slices.Sort(got)
	if distinct := len(slices.Compact(got)); distinct != n {
		t.Errorf("%d of %d messages arrived", distinct, n)
	}
}

func leaveWaiting(t *testing.T, world mpi.Comm) []<-chan error {
	const unusedTag = 999
	request, err := world.Irecv(mpi.Slice(make([]int, 1)), mpi.AnySource, unusedTag)
	ok(t, err)
	waiting, receiving := make(chan error), make(chan error)
	go func() { _, err := request.WaitContext(t.Context()); waiting <- err }()
	go func() { _, _, err := value.Recv[int](t.Context(), world, mpi.AnySource, unusedTag); receiving <- err }()
	time.Sleep(50 * time.Millisecond)
	return []<-chan error{waiting, receiving}
}
