// Package examples holds the tests of the programs in its folders.
//
//	pi          a reduction
//	heat        a halo exchange on a grid of ranks, with checkpoints and a picture
//	cg          conjugate gradients, with a checkpoint that numpy reads
//	samplesort  a sort, on slices of any length
//	wordcount   a shuffle of records with strings
//	bfs         a breadth-first search, on the sparse exchange
//	sweep       a task pool with progress and a journal
//	attributes  a library that keeps its state on the caller's communicator
//	fortran     a Fortran program and its port
//	extension   bindings for a vendor's procedures and type of handle
//	survive     a sum that outlives the death of a rank
//
// Build one with go build, and start it with mpiexec.
package examples
