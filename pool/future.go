package pool

import (
	"container/list"
	"fmt"

	"github.com/mpigen/mpigen/pool/internal/journal"
)

// A Future is a task that was submitted, and in time its result.
type Future[In, Out any] struct {
	// Index counts the executor's tasks from 0, in the order in which they were submitted.
	Index int
	Input In

	executor *Executor[In, Out]
	// The rest is guarded by the executor's mutex until the future is complete.
	encoded []byte
	key     journal.Key
	// holder is the slot that has the task. It has failed failures times, and lost its rank losses times.
	holder           *standing
	failures, losses int

	complete, collected bool
	done                chan struct{}
	// listed is its place among those that Completed has yet to yield.
	listed *list.Element
	rank   int
	value  Out
	err    error
}

// Done returns a channel that is closed once [Future.Wait] would return at once.
func (f *Future[In, Out]) Done() <-chan struct{} {
	f.executor.mutex.Lock()
	defer f.executor.mutex.Unlock()
	if f.done == nil {
		if f.done = make(chan struct{}); f.complete {
			close(f.done)
		}
	}
	return f.done
}

// Wait returns the task's result. The error is a [*TaskError], or else the one that ended the
// run before the task could. Once Wait has been called, [Executor.Completed] skips the future.
func (f *Future[In, Out]) Wait() (Out, error) {
	f.executor.mutex.Lock()
	f.collect()
	complete := f.complete
	f.executor.mutex.Unlock()
	if !complete {
		<-f.Done()
	}
	return f.value, f.err
}

// Rank waits for the task, and returns the rank that ran it. That is mpi.ProcNull if none
// did, as when the journal had its result.
func (f *Future[In, Out]) Rank() int {
	<-f.Done()
	return f.rank
}

func (f *Future[In, Out]) collect() {
	if f.listed != nil {
		f.executor.completed.Remove(f.listed)
	}
	f.collected, f.listed = true, nil
}

// A TaskError is the error or panic of a task, or the failure to send its input or result.
type TaskError struct {
	Index int // of the task's input
	Rank  int // on which it failed
	// Err is a [value.PortableError], but on that rank [Map] and [Stream] give the task's own error.
	Err error
	// Stack is that of the panic, if the task panicked.
	Stack string
}

func (e *TaskError) Error() string {
	text := fmt.Sprintf("pool: task %d on rank %d: %v", e.Index, e.Rank, e.Err)
	if e.Stack != "" {
		text += "\n\n" + e.Stack
	}
	return text
}

func (e *TaskError) Unwrap() error { return e.Err }
