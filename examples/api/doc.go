// Package api holds short examples of packages mpi, mpif and mpif08.
//
// Each shows the output of any one of two ranks. MPI is already running when an example
// starts, as it is inside mpi.Main.
package api
