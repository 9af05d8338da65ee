//go:build mpibench

package main

/*
#include "bench.h"

MPI_Win win;
static double fetched;

static void use_window(uintptr_t handle) { win = (MPI_Win)handle; }

#define FLUSHED(call) OK(call); OK(MPI_Win_flush(peer, win))
#define FENCED(call) OK(call); OK(MPI_Win_fence(0, win))
#define PUT MPI_Put(in, count, MPI_DOUBLE, peer, 0, count, MPI_DOUBLE, win)
#define GET MPI_Get(out, count, MPI_DOUBLE, peer, 0, count, MPI_DOUBLE, win)
#define ACCUMULATE MPI_Accumulate(in, count, MPI_DOUBLE, peer, 0, count, MPI_DOUBLE, MPI_SUM, win)
#define FETCH MPI_Fetch_and_op(in, &fetched, MPI_DOUBLE, peer, 0, MPI_SUM, win)

LOOP(put_flush, FLUSHED(PUT))
LOOP(put_fence, FENCED(PUT))
LOOP(get_flush, FLUSHED(GET))
LOOP(get_fence, FENCED(GET))
LOOP(accumulate_flush, FLUSHED(ACCUMULATE))
LOOP(accumulate_fence, FENCED(ACCUMULATE))
LOOP(fetch_flush, FLUSHED(FETCH))
LOOP(fetch_fence, FENCED(FETCH))
LOOP(put_many, for (int i = 0; i < 64; i++)
		OK(MPI_Put(in + i * count, count, MPI_DOUBLE, peer, i * count, count, MPI_DOUBLE, win));
	OK(MPI_Win_flush(peer, win)))
*/
import "C"

import (
	"unsafe"

	"github.com/mpigen/mpigen/generated/mpi"
)

var (
	win     mpi.Win
	fetched = make([]float64, 1)
)

// Each rank works on the other's window.
var oneSided = []benchmark{
	flushed(benchmark{name: "Put", sizes: allSizes, serialized: true, setup: exposeOuts, ours: put, cgo: cgoPut, c: C.put_flush}),
	fenced(benchmark{name: "Put", sizes: twoSizes, setup: exposeOuts, ours: put, cgo: cgoPut, c: C.put_fence}),
	flushed(benchmark{name: "Get", sizes: twoSizes, setup: exposeIns, ours: read, cgo: cgoRead, c: C.get_flush}),
	fenced(benchmark{name: "Get", sizes: tiny, setup: exposeIns, ours: read, cgo: cgoRead, c: C.get_fence}),
	flushed(benchmark{name: "Accumulate", sizes: twoSizes, cumulative: true, setup: exposeOuts, ours: add, cgo: cgoAdd, c: C.accumulate_flush}),
	fenced(benchmark{name: "Accumulate", sizes: tiny, cumulative: true, setup: exposeOuts, ours: add, cgo: cgoAdd, c: C.accumulate_fence}),
	flushed(benchmark{name: "FetchAndOp", sizes: tiny, cumulative: true, setup: exposeOuts, ours: fetch, cgo: cgoFetch, c: C.fetch_flush}),
	fenced(benchmark{name: "FetchAndOp", sizes: tiny, cumulative: true, setup: exposeOuts, ours: fetch, cgo: cgoFetch, c: C.fetch_fence}),
	flushed(benchmark{
		name: "64Puts", sizes: tiny, blocks: window, setup: exposeOuts, c: C.put_many,
		ours: func() {
			for i := range window {
				must(win.Put(mpi.Slice(ins[i*count:][:count]), peer, i*count, count, mpi.Double))
			}
		},
		cgo: func() {
			for i := range window {
				pinner.Pin(&ins[i*count])
				ok(C.MPI_Put(unsafe.Pointer(&ins[i*count]), cCount, cDouble, cPeer, C.MPI_Aint(i*count), cCount, cDouble, C.win))
			}
		},
	}),
}

func put()   { must(win.Put(mpi.Slice(in), peer, 0, count, mpi.Double)) }
func read()  { must(win.Get(mpi.Slice(out), peer, 0, count, mpi.Double)) }
func add()   { must(win.Accumulate(mpi.Slice(in), peer, 0, count, mpi.Double, mpi.Sum)) }
func fetch() { must(win.FetchAndOp(mpi.Slice(in), mpi.Slice(fetched), peer, 0, mpi.Sum)) }

func cgoPut() {
	pinner.Pin(&in[0])
	ok(C.MPI_Put(unsafe.Pointer(&in[0]), cCount, cDouble, cPeer, 0, cCount, cDouble, C.win))
}

func cgoRead() {
	pinner.Pin(&out[0])
	ok(C.MPI_Get(unsafe.Pointer(&out[0]), cCount, cDouble, cPeer, 0, cCount, cDouble, C.win))
}

func cgoAdd() {
	pinner.Pin(&in[0])
	ok(C.MPI_Accumulate(unsafe.Pointer(&in[0]), cCount, cDouble, cPeer, 0, cCount, cDouble, cSum, C.win))
}

func cgoFetch() {
	pinner.Pin(&in[0])
	pinner.Pin(&fetched[0])
	ok(C.MPI_Fetch_and_op(unsafe.Pointer(&in[0]), unsafe.Pointer(&fetched[0]), cDouble, cPeer, 0, cSum, C.win))
}

// flushed completes each operation with a flush, in one long passive epoch.
func flushed(b benchmark) benchmark {
	ours, cgo, expose := b.ours, b.cgo, b.setup
	b.name += "Flush"
	b.ours = func() { ours(); must(win.Flush(peer)) }
	b.cgo = func() { cgo(); ok(C.MPI_Win_flush(cPeer, C.win)); pinner.Unpin() }
	b.setup = func() func() {
		free := expose()
		must(win.LockAll(0))
		return func() { must(win.UnlockAll()); free() }
	}
	return b
}

// fenced completes each operation with a fence.
func fenced(b benchmark) benchmark {
	ours, cgo, expose := b.ours, b.cgo, b.setup
	b.name += "Fence"
	b.ours = func() { ours(); must(win.Fence(0)) }
	b.cgo = func() { cgo(); ok(C.MPI_Win_fence(0, C.win)); pinner.Unpin() }
	b.setup = func() func() {
		free := expose()
		must(win.Fence(0))
		return func() { must(win.Fence(mpi.ModeNosucceed)); free() }
	}
	return b
}

func exposeIns() (teardown func())  { use(allocateWindow(), outs); return freeWindow }
func exposeOuts() (teardown func()) { use(ins, allocateWindow()); return freeWindow }

func allocateWindow() []float64 {
	// MPICH 4.0 misplaces the windows on a host unless their sizes are multiples of 16.
	memory, allocated, err := world.WinAllocate(max(8*len(outs), 16), 8, mpi.InfoNull)
	must(err)
	win = allocated
	C.use_window(C.uintptr_t(get(win.ToC())))
	return get(mpi.UnsafeSlice[float64](memory))[:len(outs)]
}

func freeWindow() { must(win.Free()) }
