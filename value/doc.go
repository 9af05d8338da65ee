// Package value sends any Go value between ranks, with no buffer or size to arrange.
//
//	err := value.Send(ctx, world, job{"anneal", params}, 1, tag)
//	j, status, err := value.Recv[job](ctx, world, 0, tag)
//
// Values without pointers, and slices of them, travel as they lie in memory. Others
// are encoded without loss. A value that would not arrive whole is [ErrUnsendable] at
// the sender, and a receiver that expects another type gets [ErrType].
//
// A call that waits holds no thread, and returns when its context ends.
//
// # Collectives
//
// All ranks of an intracommunicator call the same collectives in the same order, one
// at a time. Their messages travel on a private duplicate of the communicator.
//
// A rank that fails sends its error in place of what it still owed, and one whose context
// ends returns at once. Each other rank gets either the right result or a [RankError], and
// the communicator stays in step. So every rank must make the call, even with a context that
// has ended. If they call different collectives, or name different roots, all get [mpi.ErrNotSame].
package value
