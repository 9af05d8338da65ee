package messaging_test

import (
	"runtime"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	. "github.com/mpigen/mpigen/generated/mpif"
	"github.com/mpigen/mpigen/libmpi/workaround"
	. "github.com/mpigen/mpigen/tests/internal/expect"
)

func fortranDatatypes(t *testing.T, _ mpi.Comm) {
	const i8 = MPI_INTEGER8
	e, made := newIerror(t), 0
	picks := func(want ...int) {
		t.Helper()
		MPI_TYPE_COMMIT(&made, e.ok())
		fills(t, func(in []int) {
			MPI_SENDRECV(sequence(0, 12), 1, made, 0, 0, in, 7, i8, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE, e.ok())
		}, want...)
		MPI_TYPE_FREE(&made, e.ok())
	}
	// Each array is longer than its count says. Displacements and starts count from 0, as in Fortran.
	lengths, places, offsets := []int{1, 2, -1}, []int{4, 1, -1}, []Aint{32, 8, -1}
	MPI_TYPE_DUP(i8, &made, e.ok())
	picks(0)
	MPI_TYPE_CREATE_RESIZED(i8, 0, 16, &made, e.ok())
	picks(0)
	MPI_TYPE_VECTOR(2, 1, 3, i8, &made, e.ok())
	picks(0, 3)
	MPI_TYPE_CREATE_HVECTOR(2, 1, 16, i8, &made, e.ok())
	picks(0, 2)
	MPI_TYPE_INDEXED(2, lengths, places, i8, &made, e.ok())
	picks(4, 1, 2)
	MPI_TYPE_CREATE_HINDEXED(2, lengths, offsets, i8, &made, e.ok())
	picks(4, 1, 2)
	MPI_TYPE_CREATE_INDEXED_BLOCK(2, 1, places, i8, &made, e.ok())
	picks(4, 1)
	MPI_TYPE_CREATE_HINDEXED_BLOCK(2, 1, offsets, i8, &made, e.ok())
	picks(4, 1)
	MPI_TYPE_CREATE_SUBARRAY(2, []int{3, 4, -1}, lengths, []int{2, 1, -1}, MPI_ORDER_FORTRAN, i8, &made, e.ok())
	picks(5, 8)
	MPI_TYPE_CREATE_DARRAY(2, 1, 1, []int{4, -1}, []int{MPI_DISTRIBUTE_CYCLIC, -1}, []int{MPI_DISTRIBUTE_DFLT_DARG, -1}, []int{2, -1},
		MPI_ORDER_FORTRAN, i8, &made, e.ok())
	picks(1, 3)

	MPI_TYPE_CREATE_STRUCT(2, lengths, offsets, []int{i8, i8, -1}, &made, e.ok())
	envelope, integers, addresses, types := blanks(4), blanks(4), blanks(3), blanks(3)
	MPI_TYPE_GET_ENVELOPE(made, &envelope[0], &envelope[1], &envelope[2], &envelope[3], e.ok())
	MPI_TYPE_GET_CONTENTS(made, 3, 2, 2, integers, addresses, types, e.ok())
	Equal(t, [][]int{envelope, integers, addresses, types}, [][]int{{3, 2, 2, MPI_COMBINER_STRUCT}, {2, 1, 2, blank}, {32, 8, blank}, {i8, i8, blank}})
	MPI_TYPE_GET_CONTENTS(made, 2, 2, 2, integers[:2], addresses, types, e.is(MPI_ERR_ARG))
	picks(4, 1, 2)

	sizes := blanks(2)
	MPI_TYPE_CREATE_F90_REAL(15, MPI_UNDEFINED, &made, e.ok())
	baseline.Numbers++ // since that datatype is never freed
	MPI_TYPE_SIZE(made, &sizes[0], e.ok())
	MPI_TYPE_MATCH_SIZE(MPI_TYPECLASS_INTEGER, 4, &made, e.ok())
	MPI_TYPE_SIZE(made, &sizes[1], e.ok())
	Equal(t, sizes, []int{8, 4})
}

func fortranPacking(t *testing.T, _ mpi.Comm) {
	e, bytes, in := newIerror(t), make([]byte, 16), make([]int32, 2)
	position, size := 4, 0
	MPI_PACK_SIZE(2, MPI_INTEGER, worldF, &size, e.ok())
	MPI_PACK([]int32{5, 6, 7}, 2, MPI_INTEGER, bytes, 16, &position, worldF, e.ok())
	Equal(t, []int{size, position}, []int{8, 12})
	position = 4
	MPI_UNPACK(bytes, 11, &position, in, 2, MPI_INTEGER, worldF, e.is(MPI_ERR_TRUNCATE))
	MPI_UNPACK(bytes, 12, &position, in, 2, MPI_INTEGER, worldF, e.ok())
	Equal(t, in, []int32{5, 6})

	position = 0
	MPI_PACK_EXTERNAL_SIZE("external32  ", 1, MPI_INTEGER, &size, e.ok())
	MPI_PACK_EXTERNAL("external32", in[1:], 1, MPI_INTEGER, bytes, size, &position, e.ok())
	Equal(t, bytes[:position], []byte{0, 0, 0, 6})
	position = 0
	MPI_UNPACK_EXTERNAL("external32", bytes, 4, &position, in, 1, MPI_INTEGER, e.ok())
	Equal(t, in[0], 6)

	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&in[0])
	var first, second, absolute int
	MPI_GET_ADDRESS(in, &first, e.ok())
	MPI_GET_ADDRESS(&in[1], &second, e.ok())
	Equal(t, MPI_AINT_DIFF(second, first), 4)
	MPI_TYPE_CREATE_HINDEXED_BLOCK(1, 1, []Aint{MPI_AINT_ADD(first, 4)}, MPI_INTEGER, &absolute, e.ok())
	MPI_TYPE_COMMIT(&absolute, e.ok())
	MPI_SENDRECV([]int32{9}, 1, MPI_INTEGER, 0, 0, MPI_BOTTOM, 1, absolute, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE, e.ok())
	Equal(t, in, []int32{6, 9})
	MPI_TYPE_FREE(&absolute, e.ok())
}

func fortranGroups(t *testing.T, world mpi.Comm) {
	e := newIerror(t)
	var all, last, first, rank, size, result int
	MPI_COMM_GROUP(worldF, &all, e.ok())
	MPI_GROUP_INCL(all, 1, []int{1, 9}, &last, e.ok())
	MPI_GROUP_RANGE_EXCL(all, 1, [][3]int{{1, 1, 1}, {}}, &first, e.ok())
	MPI_GROUP_RANK(last, &rank, e.ok())
	MPI_GROUP_SIZE(last, &size, e.ok())
	MPI_GROUP_COMPARE(first, last, &result, e.ok())
	Equal(t, []int{rank, size, result}, []int{[]int{MPI_UNDEFINED, 0}[world.Rank()], 1, MPI_UNEQUAL})
	fills(t, func(in []int) { MPI_GROUP_TRANSLATE_RANKS(all, 3, []int{0, 1, MPI_PROC_NULL, 9}, last, in, e.ok()) }, MPI_UNDEFINED, 0, MPI_PROC_NULL)
	MPI_GROUP_INTERSECTION(first, last, &result, e.ok())
	Equal(t, result, MPI_GROUP_EMPTY)
	for _, group := range []*int{&all, &first, &last, &result} {
		MPI_GROUP_FREE(group, e.ok())
		Equal(t, *group, MPI_GROUP_NULL)
	}
	MPI_GROUP_SIZE(all, &size, e.is(MPI_ERR_GROUP))
}

func fortranCommunicators(t *testing.T, world mpi.Comm) {
	e, r := newIerror(t), world.Rank()
	var none, late, request, inter, merged, group, created, size, rank, length int
	MPI_COMM_SPLIT(worldF, MPI_UNDEFINED, 0, &none, e.ok())
	MPI_COMM_IDUP(worldF, &late, &request, e.ok())
	MPI_WAIT(&request, MPI_STATUS_IGNORE, e.ok())
	MPI_INTERCOMM_CREATE(MPI_COMM_SELF, 0, late, 1-r, 0, &inter, e.ok())
	MPI_COMM_REMOTE_SIZE(inter, &size, e.ok())
	MPI_INTERCOMM_MERGE(inter, r == 0, &merged, e.ok())
	MPI_COMM_GROUP(merged, &group, e.ok())
	MPI_COMM_CREATE(worldF, group, &created, e.ok())
	MPI_COMM_RANK(created, &rank, e.ok())
	Equal(t, []int{none, size, rank}, []int{MPI_COMM_NULL, 1, 1 - r})

	var name string
	MPI_COMM_SET_NAME(late, "late   ", e.ok())
	MPI_COMM_GET_NAME(late, &name, &length, e.ok())
	Equal(t, name == "late" && length == 4, true)
	for _, comm := range []*int{&late, &inter, &merged, &created} {
		MPI_COMM_FREE(comm, e.ok())
		Equal(t, *comm, MPI_COMM_NULL)
	}

	var local, remote int
	MPI_GROUP_INCL(group, 1, []int{rank}, &local, e.ok())
	MPI_GROUP_EXCL(group, 1, []int{rank}, &remote, e.ok())
	defer func() {
		for _, group := range []*int{&group, &local, &remote} {
			MPI_GROUP_FREE(group, e.ok())
		}
	}()
	MPI_INTERCOMM_CREATE_FROM_GROUPS(local, 0, remote, 0, "sides", MPI_INFO_NULL, MPI_ERRORS_RETURN, &inter, e.ok())
	e.skipIfUnsupported()
	fills(t, func(in []int) { MPI_ALLGATHER(&r, 1, MPI_INTEGER8, in, 1, MPI_INTEGER8, inter, e.ok()) }, 1-r)
	MPI_COMM_FREE(&inter, e.ok())
}

func fortranGrids(t *testing.T, world mpi.Comm) {
	e, r := newIerror(t), world.Rank()
	dims, periods := []int{0, 0, blank}, []bool{false, true, true}
	var grid, line, rank, source, dest, ndims, mapped int
	MPI_DIMS_CREATE(2, 2, dims, e.ok())
	Equal(t, dims, []int{2, 1, blank})
	MPI_CART_CREATE(worldF, 2, dims, periods, false, &grid, e.ok())
	gotDims, gotPeriods, coords := blanks(3), make([]bool, 3), blanks(3)
	MPI_CART_GET(grid, 3, gotDims, gotPeriods, coords, e.ok())
	Equal(t, [][]int{gotDims, coords}, [][]int{dims, {r, 0, blank}})
	Equal(t, gotPeriods, []bool{false, true, false})
	fills(t, func(in []int) { MPI_CART_COORDS(grid, 1, 2, in, e.ok()) }, 1, 0)
	MPI_CART_COORDS(grid, 1, 2, blanks(1), e.is(MPI_ERR_ARG))
	MPI_CART_RANK(grid, []int{1, 5, blank}, &rank, e.ok())
	MPI_CART_SHIFT(grid, 0, 1, &source, &dest, e.ok()) // directions count from 0 in Fortran too
	MPI_CART_SUB(grid, periods, &line, e.ok())
	MPI_CARTDIM_GET(line, &ndims, e.ok())
	MPI_CART_MAP(worldF, 1, dims[1:], periods, &mapped, e.ok())
	Equal(t, []int{rank, ndims, source, dest, mapped}, [][]int{{1, 1, MPI_PROC_NULL, 1, 0}, {1, 1, 0, MPI_PROC_NULL, MPI_UNDEFINED}}[r])
	MPI_COMM_FREE(&grid, e.ok())
	MPI_COMM_FREE(&line, e.ok())
}

func fortranGraphs(t *testing.T, world mpi.Comm) {
	e, r := newIerror(t), world.Rank()
	var graph, kind, nodes, edges, mapped int
	index, links := []int{1, 2, blank}, []int{1, 0, blank}
	MPI_GRAPH_CREATE(worldF, 2, index, links, false, &graph, e.ok())
	MPI_GRAPH_MAP(worldF, 2, index, links, &mapped, e.ok())
	MPI_TOPO_TEST(graph, &kind, e.ok())
	MPI_GRAPHDIMS_GET(graph, &nodes, &edges, e.ok())
	Equal(t, []int{kind, nodes, edges, mapped}, []int{MPI_GRAPH, 2, 2, r})
	fills(t, func(in []int) { MPI_GRAPH_GET(graph, 3, 3, in, in[3:], e.ok()) }, 1, 2, blank, 1, 0)
	fills(t, func(in []int) { MPI_GRAPH_GET(graph, 1, 1, in, in[3:], e.ok()) }, 1, blank, blank, 1)
	fills(t, func(in []int) { MPI_GRAPH_NEIGHBORS(graph, 0, 7, in, e.ok()) }, 1)
	MPI_COMM_FREE(&graph, e.ok())

	SkipOn(t, workaround.DistGraphHangs)
	weights := [][]int{{8}, MPI_WEIGHTS_EMPTY}[r]
	MPI_DIST_GRAPH_CREATE(worldF, 1-r, []int{0}, []int{1}, []int{1}, weights, MPI_INFO_NULL, false, &graph, e.ok())
	var in, out int
	var weighted bool
	MPI_DIST_GRAPH_NEIGHBORS_COUNT(graph, &in, &out, &weighted, e.ok())
	Equal(t, in == r && out == 1-r && weighted, true)
	fills(t, func(got []int) { MPI_DIST_GRAPH_NEIGHBORS(graph, 1, got, got[1:], 1, got[2:], got[3:], e.ok()) }, [][]int{{blank, blank, 1, 8}, {0, 8}}[r]...)
	fills(t, func(got []int) {
		MPI_DIST_GRAPH_NEIGHBORS(graph, 0, got, MPI_UNWEIGHTED, 0, got, MPI_UNWEIGHTED, e.ok())
	})
	MPI_COMM_FREE(&graph, e.ok())
}
