//go:build mpibench

package main

/*
#include "bench.h"

MPI_Comm line;
int counts[2], displs[2], offsets[2];
MPI_Datatype types[2];
static MPI_Request request;
static MPI_Status status;

#define AWAIT(call) OK(call); OK(MPI_Wait(&request, &status))

LOOP(barrier, OK(MPI_Barrier(WORLD)))
LOOP(bcast, OK(MPI_Bcast(rank == 0 ? in : out, count, MPI_DOUBLE, 0, WORLD)))
LOOP(reduce, OK(MPI_Reduce(in, out, count, MPI_DOUBLE, MPI_SUM, 0, WORLD)))
LOOP(allreduce, OK(MPI_Allreduce(in, out, count, MPI_DOUBLE, MPI_SUM, WORLD)))
LOOP(scan, OK(MPI_Scan(in, out, count, MPI_DOUBLE, MPI_SUM, WORLD)))
LOOP(reduce_scatter_block, OK(MPI_Reduce_scatter_block(in, out, count, MPI_DOUBLE, MPI_SUM, WORLD)))
LOOP(reduce_scatter, OK(MPI_Reduce_scatter(in, out, counts, MPI_DOUBLE, MPI_SUM, WORLD)))
LOOP(gather, OK(MPI_Gather(in, count, MPI_DOUBLE, out, count, MPI_DOUBLE, 0, WORLD)))
LOOP(gatherv, OK(MPI_Gatherv(in, count, MPI_DOUBLE, out, counts, displs, MPI_DOUBLE, 0, WORLD)))
LOOP(scatter, OK(MPI_Scatter(in, count, MPI_DOUBLE, out, count, MPI_DOUBLE, 0, WORLD)))
LOOP(scatterv, OK(MPI_Scatterv(in, counts, displs, MPI_DOUBLE, out, count, MPI_DOUBLE, 0, WORLD)))
LOOP(allgather, OK(MPI_Allgather(in, count, MPI_DOUBLE, out, count, MPI_DOUBLE, WORLD)))
LOOP(allgatherv, OK(MPI_Allgatherv(in, count, MPI_DOUBLE, out, counts, displs, MPI_DOUBLE, WORLD)))
LOOP(alltoall, OK(MPI_Alltoall(in, count, MPI_DOUBLE, out, count, MPI_DOUBLE, WORLD)))
LOOP(alltoallv, OK(MPI_Alltoallv(in, counts, displs, MPI_DOUBLE, out, counts, displs, MPI_DOUBLE, WORLD)))
LOOP(alltoallw, OK(MPI_Alltoallw(in, counts, offsets, types, out, counts, offsets, types, WORLD)))
LOOP(neighbor_allgather, OK(MPI_Neighbor_allgather(in, count, MPI_DOUBLE, out, count, MPI_DOUBLE, line)))
LOOP(neighbor_alltoall, OK(MPI_Neighbor_alltoall(in, count, MPI_DOUBLE, out, count, MPI_DOUBLE, line)))
LOOP(neighbor_alltoallv, OK(MPI_Neighbor_alltoallv(in, counts, displs, MPI_DOUBLE, out, counts, displs, MPI_DOUBLE, line)))
LOOP(ibarrier, AWAIT(MPI_Ibarrier(WORLD, &request)))
LOOP(ibcast, AWAIT(MPI_Ibcast(rank == 0 ? in : out, count, MPI_DOUBLE, 0, WORLD, &request)))
LOOP(iallreduce, AWAIT(MPI_Iallreduce(in, out, count, MPI_DOUBLE, MPI_SUM, WORLD, &request)))
LOOP(iallgather, AWAIT(MPI_Iallgather(in, count, MPI_DOUBLE, out, count, MPI_DOUBLE, WORLD, &request)))
LOOP(ialltoallv, AWAIT(MPI_Ialltoallv(in, counts, displs, MPI_DOUBLE, out, counts, displs, MPI_DOUBLE, WORLD, &request)))
LOOP(ineighbor_alltoall, AWAIT(MPI_Ineighbor_alltoall(in, count, MPI_DOUBLE, out, count, MPI_DOUBLE, line, &request)))
*/
import "C"

import (
	"unsafe"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/generated/mpif"
	"github.com/mpigen/mpigen/generated/mpif08"
)

var (
	line                    mpi.Comm
	counts, displs, offsets []int
	types                   = []mpi.Datatype{mpi.Double, mpi.Double}

	cCounts, cDispls, cOffsets, cTypes = C.counts[:], C.displs[:], C.offsets[:], C.types[:]
)

var collectives = []benchmark{
	{
		name: "Barrier", noResult: true, serialized: true, c: C.barrier,
		ours:   func() { must(world.Barrier()) },
		cgo:    func() { ok(C.MPI_Barrier(cWorld)) },
		mpif:   func() { mpif.MPI_BARRIER(mpif.MPI_COMM_WORLD, &ierror); okF() },
		mpif08: func() { mpif08.MPI_Barrier(mpif08.MPI_COMM_WORLD) },
	},
	{
		name: "Bcast", sizes: allSizes, serialized: true, c: C.bcast,
		ours: func() { must(world.Bcast(mpi.Slice(part(0)), 0)) },
		cgo: func() {
			block := part(0)
			ok(C.MPI_Bcast(unsafe.Pointer(&block[0]), cCount, cDouble, 0, cWorld))
		},
	},
	{
		name: "Reduce", sizes: twoSizes, c: C.reduce,
		ours: func() { must(world.Reduce(mpi.Slice(in), mpi.Slice(out), mpi.Sum, 0)) },
		cgo: func() {
			ok(C.MPI_Reduce(unsafe.Pointer(&in[0]), unsafe.Pointer(&out[0]), cCount, cDouble, cSum, 0, cWorld))
		},
	},
	{
		name: "Allreduce", sizes: allSizes, serialized: true, c: C.allreduce,
		ours: func() { must(world.Allreduce(mpi.Slice(in), mpi.Slice(out), mpi.Sum)) },
		cgo: func() {
			ok(C.MPI_Allreduce(unsafe.Pointer(&in[0]), unsafe.Pointer(&out[0]), cCount, cDouble, cSum, cWorld))
		},
		mpif: func() {
			mpif.MPI_ALLREDUCE(in, out, count, mpif.MPI_DOUBLE, mpif.MPI_SUM, mpif.MPI_COMM_WORLD, &ierror)
			okF()
		},
		mpif08: func() { mpif08.MPI_Allreduce(in, out, count, mpif08.MPI_DOUBLE, mpif08.MPI_SUM, mpif08.MPI_COMM_WORLD) },
	},
	{
		name: "Scan", sizes: twoSizes, c: C.scan,
		ours: func() { must(world.Scan(mpi.Slice(in), mpi.Slice(out), mpi.Sum)) },
		cgo:  func() { ok(C.MPI_Scan(unsafe.Pointer(&in[0]), unsafe.Pointer(&out[0]), cCount, cDouble, cSum, cWorld)) },
	},
	{
		name: "ReduceScatterBlock", sizes: twoSizes, blocks: 2, c: C.reduce_scatter_block,
		ours: func() { must(world.ReduceScatterBlock(mpi.Slice(ins), mpi.Slice(out), mpi.Sum)) },
		cgo: func() {
			ok(C.MPI_Reduce_scatter_block(unsafe.Pointer(&in[0]), unsafe.Pointer(&out[0]), cCount, cDouble, cSum, cWorld))
		},
	},
	{
		name: "ReduceScatter", sizes: tiny, blocks: 2, setup: makeLayout, c: C.reduce_scatter,
		ours: func() { must(world.ReduceScatter(mpi.Slice(ins), mpi.Slice(out), counts, mpi.Sum)) },
		cgo: func() {
			ok(C.MPI_Reduce_scatter(unsafe.Pointer(&in[0]), unsafe.Pointer(&out[0]), &cCounts[0], cDouble, cSum, cWorld))
		},
	},
	{
		name: "Gather", sizes: twoSizes, blocks: 2, c: C.gather,
		ours: func() { must(world.Gather(mpi.Slice(in), mpi.Slice(outs), 0)) },
		cgo: func() {
			ok(C.MPI_Gather(unsafe.Pointer(&in[0]), cCount, cDouble, unsafe.Pointer(&out[0]), cCount, cDouble, 0, cWorld))
		},
	},
	{
		name: "Gatherv", sizes: tiny, blocks: 2, setup: makeLayout, c: C.gatherv,
		ours: func() { must(world.Gatherv(mpi.Slice(in), mpi.Slice(outs), counts, displs, 0)) },
		cgo: func() {
			ok(C.MPI_Gatherv(unsafe.Pointer(&in[0]), cCount, cDouble, unsafe.Pointer(&out[0]), &cCounts[0], &cDispls[0], cDouble, 0, cWorld))
		},
	},
	{
		name: "Scatter", sizes: twoSizes, blocks: 2, c: C.scatter,
		ours: func() { must(world.Scatter(mpi.Slice(ins), mpi.Slice(out), 0)) },
		cgo: func() {
			ok(C.MPI_Scatter(unsafe.Pointer(&in[0]), cCount, cDouble, unsafe.Pointer(&out[0]), cCount, cDouble, 0, cWorld))
		},
	},
	{
		name: "Scatterv", sizes: tiny, blocks: 2, setup: makeLayout, c: C.scatterv,
		ours: func() { must(world.Scatterv(mpi.Slice(ins), counts, displs, mpi.Slice(out), 0)) },
		cgo: func() {
			ok(C.MPI_Scatterv(unsafe.Pointer(&in[0]), &cCounts[0], &cDispls[0], cDouble, unsafe.Pointer(&out[0]), cCount, cDouble, 0, cWorld))
		},
	},
	{
		name: "Allgather", sizes: twoSizes, blocks: 2, c: C.allgather,
		ours: func() { must(world.Allgather(mpi.Slice(in), mpi.Slice(outs))) },
		cgo: func() {
			ok(C.MPI_Allgather(unsafe.Pointer(&in[0]), cCount, cDouble, unsafe.Pointer(&out[0]), cCount, cDouble, cWorld))
		},
	},
	{
		name: "Allgatherv", sizes: twoSizes, blocks: 2, setup: makeLayout, c: C.allgatherv,
		ours: func() { must(world.Allgatherv(mpi.Slice(in), mpi.Slice(outs), counts, displs)) },
		cgo: func() {
			ok(C.MPI_Allgatherv(unsafe.Pointer(&in[0]), cCount, cDouble, unsafe.Pointer(&out[0]), &cCounts[0], &cDispls[0], cDouble, cWorld))
		},
	},
	{
		name: "Alltoall", sizes: twoSizes, blocks: 2, serialized: true, c: C.alltoall,
		ours: func() { must(world.Alltoall(mpi.Slice(ins), mpi.Slice(outs))) },
		cgo: func() {
			ok(C.MPI_Alltoall(unsafe.Pointer(&in[0]), cCount, cDouble, unsafe.Pointer(&out[0]), cCount, cDouble, cWorld))
		},
	},
	{
		name: "Alltoallv", sizes: twoSizes, blocks: 2, setup: makeLayout, c: C.alltoallv,
		ours: func() { must(world.Alltoallv(mpi.Slice(ins), counts, displs, mpi.Slice(outs), counts, displs)) },
		cgo: func() {
			ok(C.MPI_Alltoallv(unsafe.Pointer(&in[0]), &cCounts[0], &cDispls[0], cDouble, unsafe.Pointer(&out[0]), &cCounts[0], &cDispls[0], cDouble, cWorld))
		},
	},
	{
		name: "Alltoallw", sizes: tiny, blocks: 2, setup: makeLayout, c: C.alltoallw,
		ours: func() {
			must(world.Alltoallw(mpi.Slice(ins), counts, offsets, types, mpi.Slice(outs), counts, offsets, types))
		},
		cgo: func() {
			ok(C.MPI_Alltoallw(unsafe.Pointer(&in[0]), &cCounts[0], &cOffsets[0], &cTypes[0], unsafe.Pointer(&out[0]), &cCounts[0], &cOffsets[0], &cTypes[0], cWorld))
		},
	},
	{
		name: "NeighborAllgather", sizes: tiny, blocks: 2, setup: makeLayout, c: C.neighbor_allgather,
		ours: func() { must(line.NeighborAllgather(mpi.Slice(in), mpi.Slice(outs))) },
		cgo: func() {
			ok(C.MPI_Neighbor_allgather(unsafe.Pointer(&in[0]), cCount, cDouble, unsafe.Pointer(&out[0]), cCount, cDouble, C.line))
		},
	},
	{
		name: "NeighborAlltoall", sizes: twoSizes, blocks: 2, setup: makeLayout, c: C.neighbor_alltoall,
		ours: func() { must(line.NeighborAlltoall(mpi.Slice(ins), mpi.Slice(outs))) },
		cgo: func() {
			ok(C.MPI_Neighbor_alltoall(unsafe.Pointer(&in[0]), cCount, cDouble, unsafe.Pointer(&out[0]), cCount, cDouble, C.line))
		},
	},
	{
		name: "NeighborAlltoallv", sizes: tiny, blocks: 2, setup: makeLayout, c: C.neighbor_alltoallv,
		ours: func() { must(line.NeighborAlltoallv(mpi.Slice(ins), counts, displs, mpi.Slice(outs), counts, displs)) },
		cgo: func() {
			ok(C.MPI_Neighbor_alltoallv(unsafe.Pointer(&in[0]), &cCounts[0], &cDispls[0], cDouble, unsafe.Pointer(&out[0]), &cCounts[0], &cDispls[0], cDouble, C.line))
		},
	},
	{
		name: "Ibarrier", noResult: true, nonblocking: true, c: C.ibarrier,
		ours: func() { get(get(world.Ibarrier()).Wait()) },
		cgo:  func() { cgoAwait(C.MPI_Ibarrier(cWorld, &cRequests[0])) },
	},
	{
		name: "Ibcast", sizes: tiny, nonblocking: true, c: C.ibcast,
		ours: func() { get(get(world.Ibcast(mpi.Slice(part(0)), 0)).Wait()) },
		cgo: func() {
			block := part(0)
			pinner.Pin(&block[0])
			cgoAwait(C.MPI_Ibcast(unsafe.Pointer(&block[0]), cCount, cDouble, 0, cWorld, &cRequests[0]))
		},
	},
	{
		name: "Iallreduce", sizes: twoSizes, nonblocking: true, c: C.iallreduce,
		ours: func() { get(get(world.Iallreduce(mpi.Slice(in), mpi.Slice(out), mpi.Sum)).Wait()) },
		cgo: func() {
			pinBoth()
			cgoAwait(C.MPI_Iallreduce(unsafe.Pointer(&in[0]), unsafe.Pointer(&out[0]), cCount, cDouble, cSum, cWorld, &cRequests[0]))
		},
	},
	{
		name: "Iallgather", sizes: tiny, blocks: 2, nonblocking: true, c: C.iallgather,
		ours: func() { get(get(world.Iallgather(mpi.Slice(in), mpi.Slice(outs))).Wait()) },
		cgo: func() {
			pinBoth()
			cgoAwait(C.MPI_Iallgather(unsafe.Pointer(&in[0]), cCount, cDouble, unsafe.Pointer(&out[0]), cCount, cDouble, cWorld, &cRequests[0]))
		},
	},
	{
		name: "Ialltoallv", sizes: tiny, blocks: 2, nonblocking: true, setup: makeLayout, c: C.ialltoallv,
		ours: func() {
			get(get(world.Ialltoallv(mpi.Slice(ins), counts, displs, mpi.Slice(outs), counts, displs)).Wait())
		},
		cgo: func() {
			pinBoth()
			cgoAwait(C.MPI_Ialltoallv(unsafe.Pointer(&in[0]), &cCounts[0], &cDispls[0], cDouble, unsafe.Pointer(&out[0]), &cCounts[0], &cDispls[0], cDouble, cWorld, &cRequests[0]))
		},
	},
	{
		name: "IneighborAlltoall", sizes: tiny, blocks: 2, nonblocking: true, setup: makeLayout, c: C.ineighbor_alltoall,
		ours: func() { get(get(line.IneighborAlltoall(mpi.Slice(ins), mpi.Slice(outs))).Wait()) },
		cgo: func() {
			pinBoth()
			cgoAwait(C.MPI_Ineighbor_alltoall(unsafe.Pointer(&in[0]), cCount, cDouble, unsafe.Pointer(&out[0]), cCount, cDouble, C.line, &cRequests[0]))
		},
	},
}

func cgoAwait(started C.int) {
	ok(started)
	ok(C.MPI_Wait(&cRequests[0], &cStatus))
	pinner.Unpin()
}

// makeLayout makes the arguments of the v and w forms, and a topology. They lie in
// C's memory for cgo, which then has nothing to convert or pin.
func makeLayout() (teardown func()) {
	counts, displs, offsets = []int{count, count}, []int{0, count}, []int{0, 8 * count}
	for i := range counts {
		cCounts[i], cDispls[i], cOffsets[i], cTypes[i] = cCount, C.int(displs[i]), C.int(offsets[i]), cDouble
	}
	line = get(world.CartCreate([]int{2}, []bool{false}, false))
	C.line = C.as_comm(C.uintptr_t(get(line.ToC())))
	return func() { must(line.Free()) }
}
