//go:build mpibench

#include <mpi.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

extern int rank, peer;

// A loop is the C side of a case: n operations on messages of count doubles.
typedef void loop(long n, double *in, double *out, int count);

#define LOOP(name, ...) \
	void name(long n, double *in, double *out, int count) { while (n--) { __VA_ARGS__; } }
#define OK(call) do { if ((call) != MPI_SUCCESS) MPI_Abort(MPI_COMM_WORLD, 1); } while (0)
#define WORLD MPI_COMM_WORLD

// MPICH's MPI_STATUSES_IGNORE is 1, which Go must not hold as a pointer.
static inline int wait_all(int n, MPI_Request *requests) {
	MPI_Status *volatile ignore = MPI_STATUSES_IGNORE; // volatile, or GCC warns of its size
	return MPI_Waitall(n, requests, ignore);
}

static inline MPI_Comm as_comm(uintptr_t handle) { return (MPI_Comm)handle; }

// A cgo.Handle is an integer, and must not pass through a Go pointer.
static inline int set_handle(MPI_Comm comm, int key, uintptr_t handle) { return MPI_Comm_set_attr(comm, key, (void *)handle); }
