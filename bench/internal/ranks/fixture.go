//go:build mpibench

package main

/*
#include "bench.h"

int rank, peer;

static void run_loop(loop *f, long n, double *in, double *out, int count) { f(n, in, out, count); }
*/
import "C"

import (
	"fmt"
	"runtime"
	"unsafe"

	"github.com/mpigen/mpigen/generated/mpi"
)

// All the sides of a case work on the same memory.
var (
	world      mpi.Comm
	rank, peer int

	count     int       // of doubles in a message
	ins, outs []float64 // a case's blocks, of count doubles each
	in, out   []float64 // the first of those
)

// The state of the cgo sides. Reading a C macro can cost a cgo call, and an
// output variable escapes to the heap, so both are kept out of the loops.
var (
	cWorld  C.MPI_Comm     = C.MPI_COMM_WORLD
	cDouble C.MPI_Datatype = C.MPI_DOUBLE
	cSum    C.MPI_Op       = C.MPI_SUM

	cCount, cPeer C.int
	cStatus       C.MPI_Status
	cRequests     = make([]C.MPI_Request, window)
	pinner        runtime.Pinner
)

// ierror is the last argument of mpif's procedures.
var ierror int

func join(comm mpi.Comm) {
	world, rank, peer = comm, comm.Rank(), 1-comm.Rank()
	C.rank, C.peer, cPeer = C.int(rank), C.int(peer), C.int(peer)
}

func allocate(bytes, blocks int) {
	count = max(bytes/8, 1)
	cCount = C.int(count)
	use(make([]float64, blocks*count), make([]float64, blocks*count))
}

// use makes the buffers of a case from two pieces of memory, and fills them.
func use(input, output []float64) {
	ins, outs, in, out = input, output, input[:count], output[:count]
	for i := range ins {
		ins[i] = float64(1 + 1000*rank + i%997)
	}
	clear(outs)
}

// ok is must for a return code.
func ok(code C.int) {
	if code != C.MPI_SUCCESS {
		panic(fmt.Sprint("MPI error ", code))
	}
}

// okF is must for ierror.
func okF() { ok(C.int(ierror)) }

func runLoop(loop unsafe.Pointer, n int) {
	C.run_loop((*C.loop)(loop), C.long(n), (*C.double)(&ins[0]), (*C.double)(&outs[0]), cCount)
}
