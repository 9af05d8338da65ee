package pool

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/mpigen/mpigen/generated/mpi"
)

// root is the rank that has the inputs and gets the results.
const root = 0

// A Result is the outcome of one task.
type Result[Out any] struct {
	Index int // of the task's input
	Rank  int // that ran the task
	Value Out
}

// A TaskError is the error or panic of a task, or the failure to send its input or result.
type TaskError struct {
	Index int // of the task's input
	Rank  int // on which it failed
	// Err is the task's own error on that rank, and a [value.PortableError] on the others.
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

// Map runs task on each of rank 0's inputs, one at a time on each rank, and returns the
// results in input order on rank 0. The other ranks' inputs are ignored, and they get nil.
//
// The first task to fail or panic ends the run with a [*TaskError], and a ctx that ends
// on any rank does so with its error. No more tasks start, and the running ones see their
// context end. Map returns the error on every rank, once all tasks have returned.
func Map[In, Out any](ctx context.Context, comm mpi.Comm, inputs []In, task func(context.Context, In) (Out, error)) ([]Out, error) {
	var outputs []Out
	if comm.Rank() == root {
		outputs = make([]Out, len(inputs))
	}
	for result, err := range Stream(ctx, comm, inputs, task) {
		if err != nil {
			return nil, err
		}
		outputs[result.Index] = result.Value
	}
	return outputs, nil
}

// Stream is [Map] that yields each result on rank 0 as it comes. Every rank must range
// over it, which is what runs the tasks. An error is yielded last, on every rank.
//
// To leave the loop early cancels the other tasks, and is no error. No tasks are handed
// out while the body of the loop runs.
func Stream[In, Out any](ctx context.Context, comm mpi.Comm, inputs []In, task func(context.Context, In) (Out, error)) iter.Seq2[Result[Out], error] {
	return func(yield func(Result[Out], error) bool) {
		listening := true
		err := run(ctx, comm, inputs, task, func(result Result[Out]) bool {
			listening = yield(result, nil)
			return listening
		})
		if err != nil && listening {
			yield(Result[Out]{}, err)
		}
	}
}

func run[In, Out any](ctx context.Context, comm mpi.Comm, inputs []In, task func(context.Context, In) (Out, error),
	deliver func(Result[Out]) bool,
) (err error) {
	private, err := duplicate(comm)
	if err != nil {
		return fmt.Errorf("pool: %w", err)
	}
	defer func() {
		if freeing := private.Free(); err == nil {
			err = freeing
		}
	}()
	if private.Rank() != root {
		return work(ctx, private, task)
	}
	// The root's worker is like any other, and learns the outcome in the same way.
	outcome := make(chan error)
	go func() { outcome <- work(ctx, private, task) }()
	defer func() { err = cmp.Or(err, <-outcome) }()
	return dispatch(private, inputs, deliver)
}

// duplicate waits for all ranks even if the context ends, since they would wait for this one.
func duplicate(comm mpi.Comm) (private mpi.Comm, err error) {
	inter, err := comm.TestInter()
	if err != nil {
		return private, err
	}
	if inter {
		return private, fmt.Errorf("this needs an intracommunicator (%w)", mpi.ErrComm)
	}
	private, request, err := comm.Idup()
	if err == nil {
		_, err = request.WaitContext(context.Background())
	}
	return private, err
}
