package pool

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/value"
)

// A worker runs the tasks of one rank. One goroutine takes orders, one for each slot runs
// tasks, and one reports when a task is slow or the context ends.
type worker struct {
	comm mpi.Comm
	// ctx is the caller's. That of the tasks also ends when the root cancels.
	ctx, tasksCtx context.Context
	task          encodedTask
	slots         []*slot
	helpers       sync.WaitGroup

	// No task starts once halted. own is the failure that halted this rank, and cause its error.
	halted atomic.Bool
	own    *failure
	cause  error

	// reporting keeps reports in order, and guards sendErr.
	reporting sync.Mutex
	sendErr   error
}

// A slot runs one task at a time.
type slot struct {
	*worker
	number int
	// wake tells of a new batch.
	wake chan struct{}
	// progressed says that a batch has come or ended since watch last looked, at quietSince or later.
	progressed atomic.Bool
	quietSince time.Time
	pace       atomic.Int64

	mutex   sync.Mutex
	batches []order
	pending report
}

// work serves the root until it is dismissed, and returns the outcome of the run.
func work[In, Out any](ctx context.Context, comm mpi.Comm, task func(context.Context, In) (Out, error), parallel int) error {
	tasksCtx, cancel := context.WithCancel(ctx)
	w := &worker{comm: comm, ctx: ctx, tasksCtx: tasksCtx, task: encoded(task)}
	for number := range max(parallel, 1) {
		s := &slot{worker: w, number: number, wake: make(chan struct{}, 1), quietSince: time.Now()}
		w.slots = append(w.slots, s)
		w.helpers.Go(s.serve)
	}
	dismissed := make(chan struct{})
	w.helpers.Go(func() { w.watch(dismissed) })
	outcome, err := w.takeOrders(cancel)
	w.halted.Store(true)
	cancel()
	close(dismissed)
	for _, s := range w.slots {
		close(s.wake)
	}
	w.helpers.Wait()
	switch err = errors.Join(err, w.sendErr, value.Send(context.Background(), comm, report{Last: true}, root, reportTag)); {
	case err != nil || outcome == nil:
		return err
	case w.own != nil && outcome.Rank == w.own.Rank && outcome.Index == w.own.Index && outcome.Err.Text == w.own.Err.Text:
		return outcome.asError(w.cause)
	}
	return outcome.asError(outcome.Err)
}

func (w *worker) takeOrders(cancel func()) (*failure, error) {
	for {
		o, _, err := receive[order](w.comm, root, orderTag)
		if err != nil || o.Last {
			return o.Failure, err
		}
		if o.Cancel {
			w.halted.Store(true)
			cancel()
			w.giveAllBack()
			continue
		}
		s := w.slots[o.Slot]
		s.mutex.Lock()
		s.batches = append(s.batches, o)
		s.mutex.Unlock()
		if w.halted.Load() {
			s.report(s.giveBack)
			continue
		}
		s.progressed.Store(true)
		select {
		case s.wake <- struct{}{}:
		default:
		}
	}
}

// serve runs the slot's tasks until the worker is dismissed.
func (s *slot) serve() {
	open := true
	defer func() {
		if open { // a task has called runtime.Goexit
			s.helpers.Go(s.serve)
		}
	}()
	for ; open; _, open = <-s.wake {
		s.runBatches()
		// The rest of a batch may have been given back.
		s.report(func(r *report) {
			if s.halted.Load() {
				s.giveBack(r)
			}
		})
	}
}

func (s *slot) runBatches() {
	for began, count := time.Now(), 0; ; {
		s.checkContext()
		next, batch, ok := s.nextTask()
		if !ok {
			return
		}
		s.task.run(s.tasksCtx, next.Bytes, batch.Timeout, func(e ending) { s.record(next.Index, e, batch.FailFast) })
		if count++; len(batch.Tasks) == 0 {
			pace := max(1, time.Since(began)/time.Duration(count))
			s.progressed.Store(true)
			s.pace.Store(int64(pace))
			s.report(func(r *report) { r.Pace = pace })
			// With one processor, orders are taken and the root hands out tasks only now.
			runtime.Gosched()
			began, count = time.Now(), 0
		}
	}
}

// nextTask returns a task, and what is left of its batch.
func (s *slot) nextTask() (next item, rest order, ok bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.halted.Load() || len(s.batches) == 0 {
		return next, rest, false
	}
	batch := &s.batches[0]
	next, batch.Tasks = batch.Tasks[0], batch.Tasks[1:]
	if rest = *batch; len(rest.Tasks) == 0 {
		*batch, s.batches = order{}, s.batches[1:]
	}
	return next, rest, true
}

func (s *slot) record(index int, e ending, failFast bool) {
	result := item{Index: index, Bytes: e.output}
	if e.err != nil {
		result.Failure = failureOf(index, s.comm.Rank(), e.err)
		if result.Failure.Stack = e.stack; e.stack == "" {
			s.checkContext() // a task that gives up because the context ended is not at fault
		}
		if failFast {
			s.halt(result.Failure, e.err)
		}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if e.err != nil && s.halted.Load() {
		s.pending.Returned = append(s.pending.Returned, index)
	} else {
		s.pending.Results = append(s.pending.Results, result)
	}
}

func (w *worker) checkContext() {
	if err := w.ctx.Err(); err != nil && !w.halted.Load() {
		w.halt(failureOf(noTask, w.comm.Rank(), err), err)
	}
}

// halt ends the run, unless it has ended. The root hears of that before it gets any task back.
func (w *worker) halt(why *failure, cause error) {
	w.reporting.Lock()
	defer w.reporting.Unlock()
	if !w.halted.Swap(true) {
		w.own, w.cause = why, cause
		w.send(report{Failure: why})
	}
}

// watch reports what the goroutines that run tasks cannot, because they are in one.
func (w *worker) watch(dismissed <-chan struct{}) {
	ticker := time.NewTicker(patience)
	defer ticker.Stop()
	for ended := w.ctx.Done(); ; {
		select {
		case <-dismissed:
			return
		case <-ended:
			ended = nil
			w.checkContext()
			w.giveAllBack()
		case <-ticker.C:
			for _, s := range w.slots {
				if s.progressed.Swap(false) {
					s.quietSince = time.Now()
				} else if time.Since(s.quietSince) > 2*time.Duration(s.pace.Load()) {
					s.report(s.giveBack)
				}
			}
		}
	}
}

func (w *worker) giveAllBack() {
	for _, s := range w.slots {
		s.report(s.giveBack)
	}
}

// giveBack adds the tasks that have not begun to a report.
func (s *slot) giveBack(r *report) {
	for _, batch := range s.batches {
		for _, t := range batch.Tasks {
			r.Returned = append(r.Returned, t.Index)
		}
	}
	s.batches = nil
}

// report lets amend change the pending report, under the lock, and sends it unless it is empty.
func (s *slot) report(amend func(*report)) {
	s.reporting.Lock()
	defer s.reporting.Unlock()
	s.mutex.Lock()
	amend(&s.pending)
	r := s.pending
	s.pending = report{}
	s.mutex.Unlock()
	if r.Slot = s.number; len(r.Results)+len(r.Returned) > 0 {
		s.send(r)
	}
}

// send does not wait for a short report, which some libraries complete only when the root next looks.
// Its caller holds reporting.
func (w *worker) send(r report) {
	request, size, err := start(w.comm, r, root, reportTag)
	switch {
	case size >= longReport:
		err = await(request, nil)
	case size > 0:
		w.helpers.Go(func() {
			err := await(request, nil)
			w.reporting.Lock()
			defer w.reporting.Unlock()
			w.sendErr = cmp.Or(w.sendErr, err)
		})
	}
	w.sendErr = cmp.Or(w.sendErr, err)
}
