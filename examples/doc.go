// Package examples holds the tests of the programs in its folders.
//
//	pi          a reduction
//	heat        a halo exchange on a grid of ranks, with checkpoints and a picture
//	sweep       a task pool with a progress line
//	attributes  a library that keeps its state on the caller's communicator
//	fortran     a Fortran program and its port
//	extension   bindings for a vendor's procedures
//	api         short Example functions for mpi, mpif and mpif08
//
// Build one with go build, and start it with mpiexec.
package examples
