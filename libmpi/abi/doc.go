// Package abi holds what mpi.h would tell a C compiler: the constants of MPI
// 5.0, and their values and the layout of a status in each supported binary
// interface. It is pure Go, so that the generator can import it.
//
// The table_*.go files are written from real headers. To refresh them, list the
// launcher of MPICH 3.4, 4.0 to 4.3 and 5, and of Open MPI 4 and 5, in
// MPIEXECS and run, in this folder,
//
//	go run ../internal/mktables
package abi
