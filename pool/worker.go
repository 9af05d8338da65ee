package pool

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/value"
)

// A worker runs the tasks of one rank. Three goroutines share it: one takes orders,
// one runs tasks, and one reports when a task is slow or the context ends.
type worker[In, Out any] struct {
	comm mpi.Comm
	task func(context.Context, In) (Out, error)
	// wake tells the goroutine that runs tasks of a new batch.
	wake chan struct{}
	// progressed says that a batch has come or ended since watch last looked.
	progressed atomic.Bool
	pace       atomic.Int64

	mutex   sync.Mutex
	batches [][]item
	pending report
	// own is this rank's first failure, and cause its error. No task starts once halted.
	own    *failure
	cause  error
	halted bool

	// reporting keeps reports in order, and guards sendErr.
	reporting sync.Mutex
	sendErr   error
}

// work serves the root until it is dismissed, and returns the outcome of the run.
func work[In, Out any](ctx context.Context, comm mpi.Comm, task func(context.Context, In) (Out, error)) error {
	w := &worker[In, Out]{comm: comm, task: task, wake: make(chan struct{}, 1)}
	tasksCtx, cancel := context.WithCancel(ctx)
	dismissed := make(chan struct{})
	var helpers sync.WaitGroup
	helpers.Go(func() { w.runTasks(ctx, tasksCtx) })
	helpers.Go(func() { w.watch(ctx, dismissed) })
	outcome, err := w.takeOrders(cancel)
	cancel()
	close(dismissed)
	close(w.wake)
	helpers.Wait()
	w.report(func(r *report) { r.Last = true })
	switch err = errors.Join(err, w.sendErr); {
	case err != nil || outcome == nil:
		return err
	case w.own != nil && outcome.Rank == w.own.Rank && outcome.Index == w.own.Index:
		return outcome.asError(w.cause)
	}
	return outcome.asError(outcome.Err)
}

func (w *worker[In, Out]) takeOrders(cancel func()) (*failure, error) {
	for {
		o, _, err := receive[order](w.comm, root, orderTag)
		if err != nil || o.Last {
			return o.Failure, err
		}
		w.mutex.Lock()
		if w.halted = w.halted || o.Cancel; len(o.Tasks) > 0 {
			w.batches = append(w.batches, o.Tasks)
		}
		halted := w.halted
		w.mutex.Unlock()
		if halted {
			if o.Cancel {
				cancel()
			}
			w.report(w.giveBack)
			continue
		}
		w.progressed.Store(true)
		select {
		case w.wake <- struct{}{}:
		default:
		}
	}
}

// runTasks runs each task in tasksCtx, which ends when ctx does or the root cancels.
func (w *worker[In, Out]) runTasks(ctx, tasksCtx context.Context) {
	for range w.wake {
		began, count := time.Now(), 0
		for {
			w.checkContext(ctx)
			next, endsBatch, ok := w.nextTask()
			if !ok {
				break
			}
			w.runTask(ctx, tasksCtx, next)
			if count++; endsBatch {
				pace := max(1, time.Since(began)/time.Duration(count))
				w.progressed.Store(true)
				w.pace.Store(int64(pace))
				w.report(func(r *report) { r.Pace = pace })
				// With one processor, orders are taken and the root hands out tasks only now.
				runtime.Gosched()
				began, count = time.Now(), 0
			}
		}
		// The rest of a batch may have been given back.
		w.report(func(r *report) {
			if w.halted {
				w.giveBack(r)
			}
		})
	}
}

func (w *worker[In, Out]) nextTask() (next item, endsBatch, ok bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.halted || len(w.batches) == 0 {
		return next, false, false
	}
	next, w.batches[0] = w.batches[0][0], w.batches[0][1:]
	if endsBatch = len(w.batches[0]) == 0; endsBatch {
		w.batches[0], w.batches = nil, w.batches[1:]
	}
	return next, endsBatch, true
}

func (w *worker[In, Out]) runTask(ctx, tasksCtx context.Context, t item) {
	var (
		result []byte
		err    = errGoexit
	)
	defer func() {
		var stack string
		panicked := recover()
		exiting := panicked == nil && err == errGoexit //nolint:errorlint // it is never wrapped
		if panicked != nil {
			err, stack = panicError(panicked), string(debug.Stack())
		} else if err != nil {
			// A task that gives up because ctx ended is not at fault.
			w.checkContext(ctx)
		}
		w.record(item{t.Index, result}, err, stack)
		if exiting {
			w.report(w.giveBack)
		}
	}()
	result, err = w.compute(tasksCtx, t.Bytes)
}

var errGoexit = errors.New("the task called runtime.Goexit")

func panicError(panicked any) error {
	if err, ok := panicked.(error); ok {
		return fmt.Errorf("panic: %w", err)
	}
	return fmt.Errorf("panic: %v", panicked)
}

func (w *worker[In, Out]) compute(ctx context.Context, encoded []byte) ([]byte, error) {
	input, err := value.Unmarshal[In](encoded)
	if err != nil {
		return nil, err
	}
	output, err := w.task(ctx, input)
	if err != nil {
		return nil, err
	}
	return value.Marshal(output)
}

func (w *worker[In, Out]) record(result item, err error, stack string) {
	if err != nil {
		w.fail(result.Index, err, stack)
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if err == nil {
		w.pending.Results = append(w.pending.Results, result)
	} else {
		w.pending.Returned = append(w.pending.Returned, result.Index)
	}
}

func (w *worker[In, Out]) checkContext(ctx context.Context) {
	if err := ctx.Err(); err != nil {
		w.fail(noTask, err, "")
	}
}

func (w *worker[In, Out]) fail(index int, err error, stack string) {
	f := &failure{index, w.comm.Rank(), value.Portable(err), stack}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if !w.halted {
		w.halted, w.own, w.cause, w.pending.Failure = true, f, err, f
	}
}

// watch reports what the goroutine that runs tasks cannot, because it is in one.
func (w *worker[In, Out]) watch(ctx context.Context, dismissed <-chan struct{}) {
	ticker := time.NewTicker(patience)
	defer ticker.Stop()
	for ended, quietSince := ctx.Done(), time.Now(); ; {
		select {
		case <-dismissed:
			return
		case <-ended:
			ended = nil
			w.checkContext(ctx)
			w.report(w.giveBack)
		case <-ticker.C:
			if w.progressed.Swap(false) {
				quietSince = time.Now()
			} else if time.Since(quietSince) > 2*time.Duration(w.pace.Load()) {
				w.report(w.giveBack)
			}
		}
	}
}

// giveBack adds the tasks that have not begun to a report.
func (w *worker[In, Out]) giveBack(r *report) {
	for _, batch := range w.batches {
		for _, t := range batch {
			r.Returned = append(r.Returned, t.Index)
		}
	}
	w.batches = nil
}

// report lets amend change the pending report, under the lock, and sends it unless it is empty.
func (w *worker[In, Out]) report(amend func(*report)) {
	w.reporting.Lock()
	defer w.reporting.Unlock()
	w.mutex.Lock()
	amend(&w.pending)
	r := w.pending
	w.pending = report{}
	w.mutex.Unlock()
	if len(r.Results)+len(r.Returned) > 0 || r.Failure != nil || r.Last {
		w.sendErr = errors.Join(w.sendErr, send(w.comm, r, root, reportTag))
	}
}
