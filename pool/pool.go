package pool

import (
	"context"
	"iter"
	"slices"

	"github.com/mpigen/mpigen/generated/mpi"
)

// A Result is the outcome of one task.
type Result[Out any] struct {
	Index int // of the task's input
	Rank  int // that ran the task
	Value Out
}

// Map runs task on each of rank 0's inputs, one at a time on each rank, and returns the
// results in input order on rank 0. The other ranks' inputs are ignored, and they get nil.
//
// The first task to fail or panic ends the run with a [*TaskError], and a ctx that ends
// on any rank does so with its error. No more tasks start, and the running ones see their
// context end. Map returns the error on every rank, once all tasks have returned. Rank 0
// still gets the result of each task that succeeded, and the zero value for the others.
func Map[In, Out any](ctx context.Context, comm mpi.Comm, inputs []In, task func(context.Context, In) (Out, error)) ([]Out, error) {
	var outputs []Out
	if comm.Rank() == root {
		outputs = make([]Out, len(inputs))
	}
	for result, err := range Stream(ctx, comm, inputs, task) {
		if err != nil {
			return outputs, err
		}
		outputs[result.Index] = result.Value
	}
	return outputs, nil
}

// Stream is [Map] that yields each result on rank 0 as it comes. Every rank must range
// over it, which is what runs the tasks. An error is yielded on every rank, after the
// results of all the tasks that succeeded.
//
// To leave the loop early cancels the other tasks, and is no error. No tasks are handed
// out while the body of the loop runs.
func Stream[In, Out any](ctx context.Context, comm mpi.Comm, inputs []In, task func(context.Context, In) (Out, error)) iter.Seq2[Result[Out], error] {
	return func(yield func(Result[Out], error) bool) {
		listening := true
		err := Run(ctx, comm, task, Options{failFast: true}, func(e *Executor[In, Out]) error {
			defer e.stop(nil) // also if the body panics
			for f := range e.Feed(slices.Values(inputs)) {
				if f.err != nil {
					continue
				}
				e.pause(true)
				if listening = yield(Result[Out]{f.Index, f.rank, f.value}, nil); !listening {
					break
				}
				e.pause(false)
			}
			return nil
		})
		if err != nil && listening {
			yield(Result[Out]{}, err)
		}
	}
}
