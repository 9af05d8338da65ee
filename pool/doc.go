// Package pool runs a function over many inputs on all the ranks of a communicator.
//
//	squares, err := pool.Map(ctx, world, inputs, func(ctx context.Context, x int) (int, error) {
//		return x * x, nil
//	})
//
// Every rank makes the call. Rank 0 has the inputs and gets the results; it hands out
// tasks as ranks come free, and runs tasks itself. Inputs and results are copied as by
// package value, on a private duplicate of the communicator.
//
// [Map] and [Stream] take a slice and end at the first failure. [Run] gives rank 0 an
// [Executor], which takes tasks at any time, goes on after a failure, and can keep a journal.
package pool
