package pool_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/pool"
	"github.com/mpigen/mpigen/value"
)

func TestThreeRanks(t *testing.T) {
	mpitest.Run(t, 3, func(t *testing.T, world mpi.Comm) {
		runAll(t, world)
		t.Run("one rank", func(t *testing.T) { runAll(t, mpi.CommSelf) })
	})
}

func TestSerializedOnOneProcessor(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		result := lib.Call(t, mpitest.Job{Ranks: 2, Env: []string{"GOMAXPROCS=1"}}, func() {
			mpi.MainSerialized(func(world mpi.Comm) error {
				runAll(t, world)
				return nil
			})
		})
		if result.ExitCode != 0 {
			t.Fatal(result.Output)
		}
	})
}

func runAll(t *testing.T, comm mpi.Comm) {
	before := libmpi.TakeCensus()
	for _, s := range []struct {
		name string
		run  func(*testing.T, mpi.Comm)
	}{
		{"order", testOrder}, {"large", testLarge}, {"private", testPrivate}, {"slow task", testSlowTask},
		{"failure", testFailure}, {"unsendable", testUnsendable}, {"context", testContext}, {"leaving", testLeaving},
		{"finished results", testFinishedResults}, {"futures", testFutures}, {"adaptive", testAdaptive}, {"endless", testEndless},
		{"task failures", testTaskFailures}, {"timeout", testTimeout}, {"parallel", testParallel}, {"ending", testEnding}, {"journal", testJournal},
	} {
		t.Run(s.name, func(t *testing.T) { s.run(t, comm) })
	}
	if after := libmpi.TakeCensus(); after != before {
		t.Errorf("held %+v before and %+v after", before, after)
	}
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func upTo(n int) []int {
	numbers := make([]int, n)
	for k := range numbers {
		numbers[k] = k
	}
	return numbers
}

func wait(t *testing.T) func(mpi.Request, error) {
	return func(request mpi.Request, err error) {
		if err == nil {
			_, err = request.WaitContext(context.Background())
		}
		if err != nil {
			t.Error(err)
		}
	}
}

// total adds up the ranks' counts.
func total(t *testing.T, comm mpi.Comm, count int) int {
	wait(t)(comm.Iallreduce(mpi.InPlace, mpi.Ptr(&count), mpi.Sum))
	return count
}

func testOrder(t *testing.T, comm mpi.Comm) {
	for _, n := range []int{0, 1, 2, 5000} {
		var inputs []int
		var want []string
		if comm.Rank() == 0 {
			inputs = upTo(n)
		}
		for _, x := range inputs {
			want = append(want, fmt.Sprint(x))
		}
		calls := 0
		got, err := pool.Map(t.Context(), comm, inputs, func(_ context.Context, x int) (string, error) {
			calls++
			return fmt.Sprint(x), nil
		})
		ok(t, err)
		if calls = total(t, comm, calls); !slices.Equal(got, want) || calls != n {
			t.Errorf("%d tasks gave %d results from %d calls, or wrong ones", n, len(got), calls)
		}
	}
}

// Tasks get copies, on the root too, and may reuse what they return.
func testLarge(t *testing.T, comm mpi.Comm) {
	const size = 40_000
	inputs, scratch := make([][]int, 12), make([]int, size)
	for k := range inputs {
		inputs[k] = slices.Repeat([]int{k + 1}, size)
	}
	got, err := pool.Map(t.Context(), comm, inputs, func(_ context.Context, input []int) ([]int, error) {
		copy(scratch, input)
		clear(input)
		return scratch, nil
	})
	if ok(t, err); comm.Rank() == 0 && !slices.EqualFunc(got, inputs, slices.Equal) {
		t.Error("the results differ from the inputs")
	}
}

func testPrivate(t *testing.T, comm mpi.Comm) {
	var got int
	request, err := comm.Irecv(mpi.Ptr(&got), mpi.AnySource, mpi.AnyTag)
	ok(t, err)
	_, err = pool.Map(t.Context(), comm, upTo(20), square)
	ok(t, err)
	wait(t)(comm.Isend(mpi.Ptr(new(77)), comm.Rank(), 0))
	if wait(t)(request, nil); got != 77 {
		t.Errorf("the caller's receive got %d", got)
	}
}

// One task, deep within a batch, lasts until the caller has seen every other result.
// So nothing may wait behind it, whichever rank it is on.
func testSlowTask(t *testing.T, comm mpi.Comm) {
	if comm.Size() == 1 {
		return
	}
	const n, slow = 2000, 700
	release, err := comm.Dup()
	ok(t, err)
	released := make(chan struct{})
	go func() {
		defer close(released)
		wait(t)(release.Irecv(mpi.Buffer{}, 0, 0))
	}()
	seen, ranks := 0, map[int]bool{}
	for result, err := range pool.Stream(t.Context(), comm, upTo(n), func(_ context.Context, x int) ([2]int, error) {
		if x == slow {
			<-released
		}
		return [2]int{x, comm.Rank()}, nil
	}) {
		if ok(t, err); result.Value != [2]int{result.Index, result.Rank} {
			t.Errorf("got %+v", result)
		}
		ranks[result.Rank] = true
		if seen++; seen == n-1 {
			for rank := range comm.Size() {
				wait(t)(release.Isend(mpi.Buffer{}, rank, 0))
			}
		}
	}
	<-released
	if ok(t, release.Free()); comm.Rank() == 0 && (seen != n || len(ranks) != comm.Size()) {
		t.Errorf("saw %d results, from ranks %v", seen, ranks)
	}
}

var errTask = errors.New("no convergence")

// One rank's first task fails. The other ranks' tasks last until they are cancelled.
func testFailure(t *testing.T, comm mpi.Comm) {
	for k, fail := range []func(){func() {}, func() { panic(errTask) }, runtime.Goexit} {
		text := []string{"no convergence", "panic: no convergence", "runtime.Goexit"}[k]
		for culprit := range comm.Size() {
			var running atomic.Int32
			calls, index := 0, 0
			got, err := pool.Map(t.Context(), comm, upTo(100), func(ctx context.Context, x int) (int, error) {
				running.Add(1)
				defer running.Add(-1)
				if calls++; comm.Rank() != culprit {
					<-ctx.Done()
					return 0, ctx.Err()
				}
				index = x
				fail()
				return 0, errTask
			})
			index = total(t, comm, index)
			failure, found := errors.AsType[*pool.TaskError](err)
			switch {
			case !found || failure.Index != index || failure.Rank != culprit || !strings.Contains(err.Error(), text):
				t.Errorf("got %v, want %q from task %d on rank %d", err, text, index, culprit)
			case strings.HasPrefix(text, "panic") != strings.Contains(failure.Stack, "testFailure"):
				t.Errorf("%s came with the stack %q", text, failure.Stack)
			case errors.Is(err, errTask) == (text == "runtime.Goexit") || errors.Is(err, context.Canceled):
				t.Errorf("%v matches the wrong errors", err)
			case (got != nil) != (comm.Rank() == 0) || calls > 1 || running.Load() != 0:
				t.Errorf("got %v after %d calls, with %d running", got, calls, running.Load())
			}
		}
	}
}

func testUnsendable(t *testing.T, comm mpi.Comm) {
	inputs := []any{0, 1, 2, 3, 4, 5}
	_, inResult := pool.Map(t.Context(), comm, inputs, func(_ context.Context, x any) (any, error) {
		if x == 4 {
			return make(chan int), nil
		}
		return x, nil
	})
	inputs[4] = func() {}
	_, inInput := pool.Map(t.Context(), comm, inputs, func(_ context.Context, x any) (any, error) { return x, nil })
	for _, err := range []error{inResult, inInput} {
		if failure, found := errors.AsType[*pool.TaskError](err); !found || failure.Index != 4 || !errors.Is(err, value.ErrUnsendable) {
			t.Errorf("got %v", err)
		}
	}
}

func untilCancelled(ctx context.Context, _ int) (int, error) {
	<-ctx.Done()
	return 0, ctx.Err()
}

// A context that ends on one rank, busy or idle, ends the run on all.
func testContext(t *testing.T, comm mpi.Comm) {
	for rank := range comm.Size() {
		for _, timeout := range []time.Duration{0, 30 * time.Millisecond} {
			if comm.Rank() != rank {
				timeout = time.Hour
			}
			ctx, cancel := context.WithTimeout(t.Context(), timeout)
			_, err := pool.Map(ctx, comm, upTo(2), untilCancelled)
			cancel()
			if !errors.Is(err, context.DeadlineExceeded) || !strings.HasPrefix(err.Error(), fmt.Sprint("pool: rank ", rank)) {
				t.Errorf("got %v, want the deadline of rank %d", err, rank)
			}
		}
	}
}

// A loop that is left, by break or by panic, cancels the rest without an error.
func testLeaving(t *testing.T, comm mpi.Comm) {
	for _, leave := range []func(){func() {}, func() { panic(errTask) }} {
		func() {
			defer func() {
				if cause := recover(); cause != nil && cause != any(errTask) {
					panic(cause)
				}
			}()
			for result, err := range pool.Stream(t.Context(), comm, upTo(100), func(ctx context.Context, x int) (int, error) {
				if x == 0 {
					return 7, nil
				}
				return untilCancelled(ctx, x)
			}) {
				if err != nil || result.Value != 7 {
					t.Errorf("got %+v and %v", result, err)
				}
				leave()
				break
			}
		}()
	}
}

// Tasks that succeed, even after the run has failed, are delivered before its error.
func testFinishedResults(t *testing.T, comm mpi.Comm) {
	for _, cancels := range []bool{false, true} {
		ctx, cancel := context.WithCancel(t.Context())
		finished := 0
		got, err := pool.Map(ctx, comm, upTo(500), func(ctx context.Context, x int) (int, error) {
			switch {
			case x == 100 && cancels:
				cancel()
			case x == 100:
				return 0, errTask
			case x > 100 && comm.Size() > 1:
				select {
				case <-ctx.Done():
				case <-time.After(100 * time.Millisecond):
				}
			}
			finished += x + 1
			return x + 1, nil
		})
		cancel()
		delivered := 0
		for _, y := range got {
			delivered += y
		}
		if finished = total(t, comm, finished); err == nil || comm.Rank() == 0 && delivered != finished {
			t.Errorf("results worth %d of %d came with %v", delivered, finished, err)
		}
	}
}
