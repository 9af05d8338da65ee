// Package abi holds what mpi.h would tell a C compiler: the constants of MPI
// 5.0, and their values and the layout of a status in each supported binary
// interface. It is pure Go, so that the generator can import it.
//
// The table_*.go files are written from real headers. To refresh them, list the
// launcher of every supported release in MPIEXECS and run, in this folder,
//
//	go run ../internal/mktables
package abi
