package pool

import (
	"fmt"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/pool/internal/journal"
	"github.com/mpigen/mpigen/value"
)

// listen takes the workers' reports, until each has made its last or died.
func (e *Executor[In, Out]) listen() {
	defer close(e.listened)
	gone := make(map[int]bool)
	for len(gone) < e.comm.Size() {
		r, rank, err := receive[report](e.comm, mpi.AnySource, reportTag)
		switch {
		case err == nil && r.Last:
			gone[rank] = true
		case err == nil:
			e.take(r, rank)
		case isDeath(err):
			err = e.bury(gone)
		}
		if err != nil {
			e.mutex.Lock()
			e.breakDown(err)
			e.mutex.Unlock()
			return
		}
	}
}

// breakDown ends the run after an error of MPI, when no report can be counted on.
func (e *Executor[In, Out]) breakDown(err error) {
	if e.broken != nil {
		return
	}
	e.broken = fmt.Errorf("pool: %w", err)
	e.halt(failureOf(noTask, root, err))
	for _, f := range e.out {
		e.takeBack(f)
		e.complete(f, e.broken)
	}
}

// An outcome is a task's result on its way to the future.
type outcome[In, Out any] struct {
	future  *Future[In, Out]
	value   Out
	failure *failure
}

// take settles a report. Results are decoded and put in the journal outside the lock,
// once the slot has its next tasks.
func (e *Executor[In, Out]) take(r report, rank int) {
	outcomes := e.release(r, rank)
	for k, result := range r.Results {
		if o := &outcomes[k]; o.failure == nil {
			var err error
			if o.value, err = value.Unmarshal[Out](result.Bytes); err != nil {
				o.failure = failureOf(result.Index, rank, err)
			}
		}
	}
	unkept := e.keep(outcomes)

	e.mutex.Lock()
	defer e.mutex.Unlock()
	for _, o := range outcomes {
		switch f := o.future; {
		case f == nil:
		case o.failure == nil:
			f.rank, f.value = rank, o.value
			e.complete(f, nil)
		case f.failures < e.options.Retries && !e.stopped:
			f.failures++
			e.requeue(f)
		default:
			f.rank = rank
			e.giveUp(f, o.failure)
		}
	}
	if unkept != nil {
		e.halt(failureOf(noTask, root, unkept))
	}
	e.supplyWaiting()
}

// release takes back the tasks of a report, and supplies its slot. A task that is no longer
// out on the rank, which has been given up for dead, has no future in its outcome.
func (e *Executor[In, Out]) release(r report, rank int) []outcome[In, Out] {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	held := func(index int) *Future[In, Out] {
		f := e.out[index]
		if f == nil || f.holder.rank != rank {
			return nil
		}
		e.takeBack(f)
		return f
	}
	outcomes := make([]outcome[In, Out], len(r.Results))
	for k, result := range r.Results {
		outcomes[k] = outcome[In, Out]{future: held(result.Index), failure: result.Failure}
	}
	if r.Failure != nil {
		e.halt(r.Failure)
	}
	for _, index := range r.Returned {
		if f := held(index); f != nil {
			e.requeue(f)
		}
	}
	e.supplyWaiting()
	if slots := e.slots[rank]; slots != nil {
		slots[r.Slot].pace = r.Pace
		e.supply(slots[r.Slot])
	}
	return outcomes
}

// keep writes the results that succeeded to the journal, if there is one.
func (e *Executor[In, Out]) keep(outcomes []outcome[In, Out]) error {
	if len(outcomes) == 0 || e.journal == nil {
		return nil
	}
	return e.journal.Add(func(yield func(journal.Key, Out) bool) {
		for _, o := range outcomes {
			if o.future != nil && o.failure == nil && !yield(o.future.key, o.value) {
				return
			}
		}
	})
}
