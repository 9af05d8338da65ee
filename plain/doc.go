// Package plain moves slices of any length, and reduces single values. Elements are plain
// data: numbers, bools, and arrays and structs of those.
//
//	all, err := plain.Allgather(world, mine, nil)
//	total, err := plain.Allreduce(world, len(mine), mpi.Sum)
//
// The functions work out the counts, make room and call the library's own collectives.
// The last argument is memory to reuse, as with append: pass nil, or the result of an
// earlier call, which the new result replaces. If it is large enough, nothing is allocated.
// It may be the memory that is being sent, which is then left alone.
//
// Collectives need an intracommunicator, and block as those of package mpi do. If one
// rank's counts, ranks, root or element type are wrong, every rank gets an error and the
// communicator stays in step. Only [Allreduce], [Scan] and [Exscan], which are a single
// call of the library, leave it to the ranks to pass the same type and operation.
//
// docs/values.md lists the calls that a rank written in C makes to take part.
package plain
