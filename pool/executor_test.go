package pool_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/pool"
	"github.com/mpigen/mpigen/value"
)

type (
	executor = pool.Executor[int, int]
	future   = pool.Future[int, int]
)

func gives(t *testing.T, f *future, want int) {
	t.Helper()
	if got, err := f.Wait(); got != want || err != nil {
		t.Errorf("task %d gave %d and %v, want %d", f.Index, got, err, want)
	}
}

func naturals(yield func(int) bool) {
	for n := 0; yield(n); n++ {
	}
}

func testFutures(t *testing.T, comm mpi.Comm) {
	var forgotten *future
	var kept *executor
	ok(t, pool.Run(t.Context(), comm, square, pool.Options{}, func(e *executor) error {
		var submitters sync.WaitGroup
		for n := range 20 {
			submitters.Go(func() { gives(t, e.Submit(n), n*n) })
		}
		submitters.Wait()
		f := e.Submit(3)
		if <-f.Done(); f.Index != 20 || f.Input != 3 || f.Rank() < 0 || !slices.Equal(slices.Collect(e.Completed()), []*future{f}) {
			t.Errorf("got %+v", f)
		}
		kept, forgotten = e, e.Submit(4)
		return nil
	}))
	if comm.Rank() == 0 {
		gives(t, forgotten, 16)
		if _, err := kept.Submit(5).Wait(); !errors.Is(err, context.Canceled) {
			t.Errorf("after the run, got %v", err)
		}
	}
}

// Each result of a binary tree's node submits its children.
func testAdaptive(t *testing.T, comm mpi.Comm) {
	double := func(_ context.Context, n int) (int, error) { return 2 * n, nil }
	ok(t, pool.Run(t.Context(), comm, double, pool.Options{}, func(e *executor) error {
		sum := 0
		e.Submit(1)
		for f := range e.Completed() {
			child, err := f.Wait()
			if ok(t, err); child < 256 {
				e.Submit(child)
				e.Submit(child + 1)
			}
			sum += f.Input
		}
		if sum != 255*256/2 {
			t.Errorf("the nodes add up to %d", sum)
		}
		return nil
	}))
}

func testEndless(t *testing.T, comm mpi.Comm) {
	slow := func(_ context.Context, n int) (int, error) { time.Sleep(5 * time.Millisecond); return n, nil }
	ok(t, pool.Run(t.Context(), comm, slow, pool.Options{}, func(e *executor) error {
		read, seen := 0, 0
		for f := range e.Feed(func(yield func(int) bool) { naturals(func(n int) bool { read++; return yield(n) }) }) {
			// For each rank the queue has eight tasks, and the rank holds half as many and one.
			if gives(t, f, f.Index); e.Progress().Total != 0 || read > seen+16*comm.Size() {
				t.Errorf("read %d inputs for %d results, with %+v", read, seen, e.Progress())
			}
			if seen++; seen == 50 {
				break
			}
		}
		return nil
	}))
}

func testTaskFailures(t *testing.T, comm mpi.Comm) {
	var log strings.Builder
	runs := 0
	task := func(_ context.Context, x any) (any, error) {
		switch runs++; x {
		case "error":
			return nil, errTask
		case "panic":
			panic(errTask)
		case "exit":
			runtime.Goexit()
		case "unsendable":
			return func() {}, nil
		}
		return x, nil
	}
	inputs := []any{"error", 1, "panic", 2, "exit", 3, "unsendable", make(chan int), 4}
	ok(t, pool.Run(t.Context(), comm, task, pool.Options{Retries: 2, Progress: &log}, func(e *pool.Executor[any, any]) error {
		for f := range e.Feed(slices.Values(inputs)) {
			got, err := f.Wait()
			failure, failed := errors.AsType[*pool.TaskError](err)
			if _, succeeds := f.Input.(int); succeeds && got == f.Input && err == nil {
				continue
			}
			want := []error{0: errTask, 2: errTask, 4: err, 6: value.ErrUnsendable, 7: value.ErrUnsendable, 8: nil}[f.Index]
			if !failed || failure.Index != f.Index || !errors.Is(err, want) || (failure.Stack != "") != (f.Input == "panic") {
				t.Errorf("%v gave %v and %v", f.Input, got, err)
			}
		}
		return nil
	}))
	if runs = total(t, comm, runs); runs != 4+4*3 {
		t.Errorf("tasks ran %d times", runs)
	}
	if comm.Rank() == 0 && !regexp.MustCompile(`pool: 4 of 9 done, 5 failed, [^,]+\n$`).MatchString(log.String()) {
		t.Errorf("the progress was %q", &log)
	}

	first := true
	flaky := func(_ context.Context, n int) (int, error) {
		if first {
			first = false
			return 0, errTask
		}
		return n, nil
	}
	ok(t, pool.Run(t.Context(), comm, flaky, pool.Options{Retries: comm.Size()}, func(e *executor) error {
		gives(t, e.Submit(7), 7)
		return nil
	}))
}

func testTimeout(t *testing.T, comm mpi.Comm) {
	release := make(chan struct{})
	defer close(release)
	task := func(ctx context.Context, n int) (int, error) {
		switch n {
		case 0:
			return untilCancelled(ctx, n)
		case 1:
			<-release
		}
		return n, nil
	}
	ok(t, pool.Run(t.Context(), comm, task, pool.Options{Timeout: 20 * time.Millisecond}, func(e *executor) error {
		for n := range min(comm.Size(), 2) { // to leave a task behind takes a second
			if _, err := e.Submit(n).Wait(); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("task %d gave %v", n, err)
			}
		}
		for f := range e.Feed(slices.Values(upTo(10)[2:])) {
			gives(t, f, f.Input)
		}
		return nil
	}))
}

// No task returns until all the slots of its rank have one.
func testParallel(t *testing.T, comm mpi.Comm) {
	slots, full := comm.Rank()+2, make(chan struct{})
	var begun, running atomic.Int32
	task := func(_ context.Context, n int) (int, error) {
		defer running.Add(-1)
		if int(running.Add(1)) > slots {
			return 0, errors.New("too many at once")
		}
		if int(begun.Add(1)) == slots {
			close(full)
		}
		<-full
		return n, nil
	}
	ok(t, pool.Run(t.Context(), comm, task, pool.Options{Parallel: slots}, func(e *executor) error {
		for f := range e.Feed(slices.Values(upTo(1000))) {
			gives(t, f, f.Input)
		}
		return nil
	}))
}

func testEnding(t *testing.T, comm mpi.Comm) {
	var futures []*future
	err := pool.Run(t.Context(), comm, untilCancelled, pool.Options{}, func(e *executor) error {
		for n := range 10 {
			futures = append(futures, e.Submit(n))
		}
		return errTask
	})
	for _, f := range futures {
		if _, err := f.Wait(); !errors.Is(err, errTask) {
			t.Errorf("task %d gave %v", f.Index, err)
		}
	}
	if !errors.Is(err, errTask) {
		t.Errorf("got %v", err)
	}

	ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
	defer cancel()
	if comm.Rank() == comm.Size()-1 {
		time.AfterFunc(20*time.Millisecond, cancel)
	}
	err = pool.Run(ctx, comm, square, pool.Options{}, func(e *executor) error {
		for range e.Feed(naturals) {
		}
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}

	err = pool.Run(t.Context(), comm, square, pool.Options{Parallel: comm.Size() - comm.Rank() - 2}, func(*executor) error { return nil })
	if !errors.Is(err, mpi.ErrArg) {
		t.Errorf("got %v", err)
	}
}

func testJournal(t *testing.T, comm mpi.Comm) {
	options, runs := pool.Options{Journal: filepath.Join(t.TempDir(), "journal")}, 0
	task := func(_ context.Context, n int) (int, error) {
		if runs++; n == 3 {
			return 0, errTask
		}
		return n * n, nil
	}
	sweep := func(n, restored int) func(*executor) error {
		return func(e *executor) error {
			for f := range e.Feed(slices.Values(upTo(n))) {
				if f.Input != 3 {
					gives(t, f, f.Input*f.Input)
				}
			}
			if p := e.Progress(); p.Restored != restored || p.Done != n-1 || p.Failed != 1 {
				t.Errorf("got %+v", p)
			}
			return nil
		}
	}
	ok(t, pool.Run(t.Context(), comm, task, options, sweep(10, 0)))
	ok(t, pool.Run(t.Context(), comm, task, options, sweep(15, 9)))
	if runs = total(t, comm, runs); runs != 10+6 {
		t.Errorf("tasks ran %d times", runs)
	}
	if err := pool.Run(t.Context(), comm, square, options, sweep(0, 0)); err == nil || !strings.Contains(err.Error(), "is of the sweep") {
		t.Errorf("with another task, got %v", err)
	}
}

// All that rank 0 had seen when it was killed is in the journal.
func TestKilledSweepGoesOn(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		env := []string{"JOURNAL=" + filepath.Join(t.TempDir(), "journal")}
		sweep := func() {
			mpi.Main(func(world mpi.Comm) error {
				options := pool.Options{Journal: os.Getenv("JOURNAL"), Progress: os.Stdout}
				return pool.Run(context.Background(), world, square, options, func(e *executor) error {
					sum, seen := 0, 0
					for f := range e.Feed(slices.Values(upTo(1000))) {
						y, _ := f.Wait()
						if sum, seen = sum+y, seen+1; seen == 100 && e.Progress().Restored == 0 {
							return syscall.Kill(os.Getpid(), syscall.SIGKILL)
						}
					}
					fmt.Println("sum", sum)
					return nil
				})
			})
		}
		t.Run("killed", func(t *testing.T) {
			if result := lib.Call(t, mpitest.Job{Ranks: 2, Env: env}, sweep); result.ExitCode == 0 {
				t.Error(result.Output)
			}
		})
		t.Run("resumed", func(t *testing.T) {
			result := lib.Call(t, mpitest.Job{Ranks: 1, Env: env}, sweep)
			if !regexp.MustCompile(`(?s)sum 332833500\n.*pool: 1000 of 1000 done \(\d{3,} from the journal\), 0 failed`).MatchString(result.Output) {
				t.Error(result.Output)
			}
		})
	})
}

func TestProgressLines(t *testing.T) {
	for want, p := range map[string]pool.Progress{
		"0 done, 0 failed": {},
		"120 of 400 done, 2 failed, 35.2 a second, 8s left":                         {Done: 120, Total: 400, Failed: 2, Rate: 35.2, Left: 7900 * time.Millisecond},
		"9 of 50 done (7 from the journal), 0 failed, one every 1m40s, 1h0m0s left": {Done: 9, Restored: 7, Total: 50, Rate: 0.01, Left: time.Hour},
	} {
		if p.String() != want {
			t.Errorf("got %q, want %q", p, want)
		}
	}
}
