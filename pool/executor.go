package pool

import (
	"container/list"
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/pool/internal/journal"
	"github.com/mpigen/mpigen/value"
)

// An Executor takes tasks on rank 0, from any number of goroutines, until its [Run] ends.
type Executor[In, Out any] struct {
	comm    mpi.Comm
	options Options
	journal *journal.Journal[In, Out]
	began   time.Time
	// listened is closed once every rank has reported for the last time.
	listened chan struct{}
	helpers  sync.WaitGroup

	mutex sync.Mutex
	// changed is signalled when a future completes or the queue shrinks.
	changed sync.Cond
	dispatcher[In, Out]
	completed list.List // of futures that nobody has collected

	submitted, succeeded, failed, restored int
	// feeding counts the loops over Feed whose inputs have not run out.
	feeding int
}

func newExecutor[In, Out any](comm mpi.Comm, parallel []int, options Options) *Executor[In, Out] {
	e := &Executor[In, Out]{comm: comm, options: options, began: time.Now(), listened: make(chan struct{})}
	e.changed.L = &e.mutex
	e.enlist(parallel)
	e.helpers.Go(e.listen)
	return e
}

// open does what can fail, once the workers are there to hear of it.
func (e *Executor[In, Out]) open(parallel []int, task func(context.Context, In) (Out, error)) (err error) {
	o := e.options
	if slices.Min(parallel) < 0 || o.Retries < 0 || o.Timeout < 0 || o.Total < 0 {
		return fmt.Errorf("none of Parallel, Retries, Timeout and Total may be negative (%w)", mpi.ErrArg)
	}
	if o.Journal != "" {
		if o.Sweep == "" {
			o.Sweep = runtime.FuncForPC(reflect.ValueOf(task).Pointer()).Name()
		}
		e.journal, err = journal.Open[In, Out](o.Journal, o.Sweep)
	}
	if o.Progress != nil && err == nil {
		e.helpers.Go(e.showProgress)
	}
	return err
}

// Submit adds a task, and returns at once. The task gets a copy of input as it is now.
func (e *Executor[In, Out]) Submit(input In) *Future[In, Out] {
	f := &Future[In, Out]{Input: input, executor: e, rank: mpi.ProcNull}
	var err error
	var restored bool
	if f.encoded, err = value.Marshal(input); err == nil && e.journal != nil {
		f.key, f.value, restored, err = e.journal.Take(input)
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	f.Index = e.submitted
	e.submitted++
	switch {
	case restored:
		e.restored++
		e.complete(f, nil)
	case e.stopped:
		e.complete(f, e.whyStopped())
	case err != nil:
		e.giveUp(f, failureOf(f.Index, root, err))
	default:
		e.fresh, e.queuedBytes = append(e.fresh, f), e.queuedBytes+len(f.encoded)
		e.supplyWaiting()
	}
	return f
}

// Completed yields futures as they complete, until none is left to wait for. The body of
// the loop may submit more. Each future is yielded once, unless its Wait was called before.
func (e *Executor[In, Out]) Completed() iter.Seq[*Future[In, Out]] {
	return func(yield func(*Future[In, Out]) bool) { e.yieldUntil(e.idle, yield) }
}

// Feed is [Executor.Completed] that also submits inputs. It reads them only as fast as the
// ranks take them, so there may be no end to them. While it waits for an input it yields nothing.
func (e *Executor[In, Out]) Feed(inputs iter.Seq[In]) iter.Seq[*Future[In, Out]] {
	return func(yield func(*Future[In, Out]) bool) {
		if e.feed(inputs, yield) {
			e.yieldUntil(e.idle, yield)
		}
	}
}

func (e *Executor[In, Out]) feed(inputs iter.Seq[In], yield func(*Future[In, Out]) bool) (listening bool) {
	count := func(change int) {
		e.mutex.Lock()
		defer e.mutex.Unlock()
		e.feeding += change
	}
	count(1)
	defer count(-1)
	stopped := false
	ready := func() bool { stopped = e.stopped; return stopped || e.wantsMore() }
	for input := range inputs {
		e.Submit(input)
		if !e.yieldUntil(ready, yield) {
			return false
		}
		if stopped {
			break
		}
	}
	return true
}

// yieldUntil yields futures until there is none and enough, which runs under the lock, says so.
func (e *Executor[In, Out]) yieldUntil(enough func() bool, yield func(*Future[In, Out]) bool) (listening bool) {
	for {
		e.mutex.Lock()
		for e.completed.Len() == 0 && !enough() {
			e.changed.Wait()
		}
		first := e.completed.Front()
		if first == nil {
			e.mutex.Unlock()
			return true
		}
		f := first.Value.(*Future[In, Out])
		f.collect()
		e.mutex.Unlock()
		if !yield(f) {
			return false
		}
	}
}

func (e *Executor[In, Out]) idle() bool { return e.succeeded+e.failed == e.submitted }

func (e *Executor[In, Out]) complete(f *Future[In, Out], err error) {
	if f.complete, f.err, f.encoded = true, err, nil; err == nil {
		e.succeeded++
	} else {
		e.failed++
	}
	if f.done != nil {
		close(f.done)
	}
	if !f.collected {
		f.listed = e.completed.PushBack(f)
	}
	e.changed.Broadcast()
}

// giveUp makes a failure the result of its task.
func (e *Executor[In, Out]) giveUp(f *Future[In, Out], why *failure) {
	if e.complete(f, why.asError(why.Err)); e.options.failFast {
		e.halt(why)
	}
}

// stop ends the run, if it has not ended, with a failure or nil.
func (e *Executor[In, Out]) stop(why *failure) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.halt(why)
}

func (e *Executor[In, Out]) whyStopped() error {
	if e.failure != nil {
		return e.failure.asError(e.failure.Err)
	}
	return fmt.Errorf("pool: the run has ended: %w", context.Canceled)
}

// finish waits for the tasks and dismisses the workers. It returns only the errors of MPI
// and of the journal. The outcome of the run reaches the workers.
func (e *Executor[In, Out]) finish() error {
	e.mutex.Lock()
	for !e.idle() {
		e.changed.Wait()
	}
	e.halt(nil)
	e.postToAll(order{Last: true, Failure: e.failure})
	e.mutex.Unlock()
	e.helpers.Wait()
	if e.journal != nil {
		return errors.Join(e.broken, e.journal.Close())
	}
	return e.broken
}
