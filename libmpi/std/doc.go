// Package std holds the procedures and the constants of the standard that the run time uses for
// itself. They are generated from the same pages and tables as the bindings, so the tests that
// compare those with real headers cover them too. To use another, name it and run go generate:
// MPI_Comm_rank is CommRank, MPI_ERR_RANK is ErrRank, and MPI_T_finalize is TFinalize.
package std
