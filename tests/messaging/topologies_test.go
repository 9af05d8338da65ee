package messaging_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/workaround"
	. "github.com/mpigen/mpigen/tests/internal/expect"
)

func TestTopologies(t *testing.T) {
	run(t, 4, dimensions, grids, smallGrids, fewerNodes, graphs, distributedGraphs, neighbourhoods, topologyGuards)
}

func dimensions(t *testing.T, _ mpi.Comm) {
	open := []int{0, 0}
	Equal(t, Must(mpi.DimsCreate(12, open))(t), []int{4, 3})
	Equal(t, open, []int{0, 0})
	Equal(t, Must(mpi.DimsCreate(12, []int{0, 3, 0}))(t), []int{2, 3, 2})
	Equal(t, Must(mpi.DimsCreate(1, nil))(t), nil)
	for _, dims := range [][]int{{5, 0}, {-1, 0}, {2, 3}, nil} {
		Is(t, errorOf(mpi.DimsCreate(12, dims)), mpi.ErrDims)
	}
	Is(t, errorOf(mpi.DimsCreate(0, open)), mpi.ErrDims)
}

func grids(t *testing.T, world mpi.Comm) {
	r := world.Rank()
	row, column := r/2, r%2
	grid := own(world.CartCreate([]int{2, 2}, []bool{false, true}, false))(t)
	Equal(t, Must(grid.TopoTest())(t), mpi.Cart)
	Equal(t, Must(world.TopoTest())(t), mpi.Undefined)
	Equal(t, Must(grid.CartdimGet())(t), 2)
	dims, periods, coords := Must3(own(grid.Dup())(t).CartGet())(t)
	Equal(t, dims, []int{2, 2})
	Equal(t, periods, []bool{false, true})
	Equal(t, coords, []int{row, column})
	Equal(t, Must(grid.CartCoords(2))(t), []int{1, 0})
	Equal(t, Must(grid.CartRank([]int{1, -1}))(t), 3)
	source, dest := Must2(grid.CartShift(0, 1))(t)
	Equal(t, []int{source, dest}, [][]int{{mpi.ProcNull, r + 2}, {r - 2, mpi.ProcNull}}[row])
	source, dest = Must2(grid.CartShift(1, -1))(t)
	Equal(t, []int{source, dest}, []int{r ^ 1, r ^ 1})
	carries(t, own(grid.CartSub([]bool{true, false}))(t), column, column+2)

	Is(t, errorOf(grid.CartCoords(4)), mpi.ErrRank)
	Is(t, errorOf(grid.CartRank([]int{1})), mpi.ErrDims)
	Is(t, errorOf(grid.CartRank([]int{2, 0})), mpi.ErrArg)
	Is(t, errorOf(grid.CartSub([]bool{true})), mpi.ErrDims)
	Is(t, errorOf(grid.CartShift(2, 1)), mpi.ErrDims)
	Is(t, errorOf(grid.GraphGet()), mpi.ErrTopology)
}

func smallGrids(t *testing.T, world mpi.Comm) {
	r := world.Rank()
	Equal(t, Must(world.CartMap([]int{3}, []bool{false}))(t), []int{0, 1, 2, mpi.Undefined}[r])
	Equal(t, own(world.CartCreate([]int{3}, []bool{false}, false))(t) == mpi.CommNull, r == 3)
	point := own(mpi.CommSelf.CartCreate(nil, nil, false))(t)
	Equal(t, Must(point.CartdimGet())(t), 0)
	Equal(t, Must(point.CartCoords(0))(t), nil)
}

func fewerNodes(t *testing.T, world mpi.Comm) {
	for _, small := range []mpi.Comm{
		own(world.CartCreate([]int{2}, []bool{false}, false))(t),
		own(world.GraphCreate([]int{1, 2}, []int{1, 0}, true))(t),
	} {
		if small != mpi.CommNull {
			group := Must(small.Group())(t)
			Equal(t, []int{small.Size(), group.Size()}, []int{2, 2})
			OK(t, group.Free())
		}
	}
}

// The graph of a star, with node 0 in its middle.
var starIndex, starEdges = []int{3, 4, 5, 6}, []int{1, 2, 3, 0, 0, 0}

func graphs(t *testing.T, world mpi.Comm) {
	star := own(world.GraphCreate(starIndex, starEdges, false))(t)
	Equal(t, Must(star.TopoTest())(t), mpi.Graph)
	nodes, links := Must2(star.GraphdimsGet())(t)
	Equal(t, []int{nodes, links}, []int{4, 6})
	index, edges := Must2(star.GraphGet())(t)
	Equal(t, index, starIndex)
	Equal(t, edges, starEdges)
	for node, want := range [][]int{{1, 2, 3}, {0}, {0}, {0}} {
		Equal(t, Must(star.GraphNeighbors(node))(t), want)
		Equal(t, Must(star.GraphNeighborsCount(node))(t), len(want))
	}
	Equal(t, Must(world.GraphMap([]int{1, 2}, []int{1, 0}))(t), []int{0, 1, mpi.Undefined, mpi.Undefined}[world.Rank()])
	Is(t, errorOf(star.GraphNeighbors(4)), mpi.ErrRank)
}

// downhill has an edge from each rank to each higher one, so no rank has as many in as out.
func downhill(world mpi.Comm) (sources, destinations []int) {
	return sequence(0, world.Rank()), sequence(world.Rank()+1, world.Size()-world.Rank()-1)
}

func distributedGraphs(t *testing.T, world mpi.Comm) {
	r, left, right := ring(world)
	has := func(comm mpi.Comm, weighted bool, want ...[]int) {
		t.Helper()
		Equal(t, Must(comm.TopoTest())(t), mpi.DistGraph)
		in, out, gotWeighted := Must3(comm.DistGraphNeighborsCount())(t)
		Equal(t, []int{in, out}, []int{len(want[0]), len(want[2])})
		Equal(t, gotWeighted, weighted)
		sources, sourceWeights, destinations, destinationWeights, err := comm.DistGraphNeighbors()
		OK(t, err)
		for k, got := range [][]int{sources, sourceWeights, destinations, destinationWeights} {
			Equal(t, got, want[k])
		}
	}
	sources, destinations := downhill(world)
	has(own(world.DistGraphCreateAdjacent(sources, nil, destinations, nil, mpi.InfoNull, false))(t), false, sources, nil, destinations, nil)
	// An edge weighs the sum of its ends. A side without edges may leave its weights nil.
	in, out := append([]int(nil), sequence(r, r)...), append([]int(nil), sequence(2*r+1, len(destinations))...)
	has(own(world.DistGraphCreateAdjacent(sources, in, destinations, out, mpi.InfoNull, false))(t), true, sources, in, destinations, out)

	has(own(world.DistGraphCreate([]int{r}, []int{1}, []int{right}, nil, mpi.InfoNull, false))(t), false, []int{left}, nil, []int{right}, nil)
	nodes, degrees, targets, weights := []int{}, []int{}, []int{}, []int{}
	if r == 0 {
		nodes, degrees, targets, weights = sequence(0, 4), []int{1, 1, 1, 1}, []int{1, 2, 3, 0}, sequence(10, 4)
	}
	has(own(world.DistGraphCreate(nodes, degrees, targets, weights, mpi.InfoNull, false))(t), true, []int{left}, []int{10 + left}, []int{right}, []int{10 + r})
}

// A neighbourhood says, for each block that a rank receives, which rank sends it and as which of its own.
type neighbourhood struct {
	sources, blocks []int
	out             int
}

func neighbourhoods(t *testing.T, world mpi.Comm) {
	r := world.Rank()
	t.Run("line", func(t *testing.T) {
		ends := []int{mpi.ProcNull, 0, 1, 2, 3, mpi.ProcNull}
		n := neighbourhood{[]int{ends[r], ends[r+2]}, []int{1, 0}, 2}
		inEachForm(n.exchange, neighbourhoodGuards)(t, own(world.CartCreate([]int{4}, []bool{false}, false))(t))
	})
	// In a ring of one or two, both neighbours are the same rank, and only the direction tells their blocks apart.
	for _, size := range []int{1, 2} {
		t.Run(fmt.Sprint("ring of ", size), func(t *testing.T) {
			ring := own(own(world.Split(r/size, 0))(t).CartCreate([]int{size}, []bool{true}, false))(t)
			other := size - 1 - ring.Rank()
			inEachForm(neighbourhood{[]int{other, other}, []int{1, 0}, 2}.exchange)(t, ring)
		})
	}
	t.Run("torus", func(t *testing.T) {
		torus, in := own(world.CartCreate([]int{2, 2}, []bool{true, true}, false))(t), blanks(8)
		wait(t, Must(torus.IneighborAlltoall(mpi.Slice(sequence(10*r, 8)), mpi.Slice(in)))(t))
		above, beside := 10*(r^2), 10*(r^1)
		Equal(t, in, slices.Concat(sequence(above+2, 2), sequence(above, 2), sequence(beside+6, 2), sequence(beside+4, 2)))
	})
	t.Run("star", func(t *testing.T) {
		n := neighbourhood{[]int{0}, []int{r - 1}, 1}
		if r == 0 {
			n = neighbourhood{[]int{1, 2, 3}, []int{0, 0, 0}, 3}
		}
		inEachForm(n.exchange)(t, own(world.GraphCreate(starIndex, starEdges, false))(t))
	})
	t.Run("downhill", func(t *testing.T) {
		sources, destinations := downhill(world)
		n := neighbourhood{sources, sequence(0, r), len(destinations)}
		slices.Reverse(n.blocks)
		inEachForm(n.exchange)(t, own(world.DistGraphCreateAdjacent(sources, nil, destinations, nil, mpi.InfoNull, false))(t))
	})
}

// expected is what arrives in blocks that start a stride apart. Block k of rank r holds 10r+k.
func (n neighbourhood) expected(stride int, personal bool) []int {
	want := blanks(stride * len(n.sources))
	for k, source := range n.sources {
		if source != mpi.ProcNull {
			if want[stride*k] = 10 * source; personal {
				want[stride*k] += n.blocks[k]
			}
		}
	}
	return want
}

func (n neighbourhood) exchange(t *testing.T, f form) {
	mine, out := mpi.Slice([]int{10 * f.Rank()}), mpi.Slice(sequence(10*f.Rank(), n.out))
	ones, types := []int{1, 1, 1}, slices.Repeat([]mpi.Datatype{mpi.Int64T}, 3)
	gives := func(stride int, personal bool, call func(recv mpi.Buffer)) {
		t.Helper()
		in := blanks(stride * len(n.sources))
		call(mpi.Slice(in))
		Equal(t, in, n.expected(stride, personal))
	}
	gives(1, false, func(in mpi.Buffer) { f.do("NeighborAllgather", mine, in) })
	gives(1, false, func(in mpi.Buffer) { f.do("NeighborAllgatherv", mine, in, ones, packed) })
	gives(2, false, func(in mpi.Buffer) { f.do("NeighborAllgatherv", mine, in, ones, []int{0, 2, 4}) })
	gives(1, true, func(in mpi.Buffer) { f.do("NeighborAlltoall", out, in) })
	gives(2, true, func(in mpi.Buffer) { f.do("NeighborAlltoallv", out, ones, packed, in, ones, []int{0, 2, 4}) })
	gives(2, true, func(in mpi.Buffer) {
		f.do("NeighborAlltoallw", out, ones, packed, types, in, ones, []int{0, 16, 32}, types)
	})
}

func neighbourhoodGuards(t *testing.T, f form) {
	ints := func(n int) mpi.Buffer { return mpi.Slice(blanks(n)) }
	ones, types := []int{1, 1}, []mpi.Datatype{mpi.Int64T, mpi.Int64T}
	Is(t, f.on(mpi.CommWorld).try("NeighborAllgather", ints(1), ints(2)), mpi.ErrTopology)
	Is(t, f.try("NeighborAllgather", mpi.InPlace, ints(2)), mpi.ErrBuffer)
	Is(t, f.try("NeighborAllgather", ints(1), ints(1)), mpi.ErrBuffer)
	Is(t, f.try("NeighborAlltoall", ints(3), ints(2)), mpi.ErrBuffer)
	Is(t, f.try("NeighborAllgatherv", ints(1), ints(2), ones[:1], packed), mpi.ErrArg)
	Is(t, f.try("NeighborAlltoallv", ints(2), ones, packed, ints(2), ones, []int{0, 2}), mpi.ErrBuffer)
	Is(t, f.try("NeighborAlltoallw", ints(2), ones, []int{0, 9}, types, ints(2), ones, packed, types), mpi.ErrBuffer)
}

func topologyGuards(t *testing.T, world mpi.Comm) {
	for _, dims := range [][]int{{5, 1}, {0, 1}, {-2, -2}, {1 << 32, 1 << 32}} {
		Is(t, errorOf(world.CartCreate(dims, make([]bool, 2), false)), mpi.ErrDims)
		Is(t, errorOf(world.CartMap(dims, make([]bool, 2))), mpi.ErrDims)
	}
	Is(t, errorOf(world.CartCreate([]int{4}, nil, false)), mpi.ErrArg)
	Is(t, errorOf(world.GraphCreate(make([]int, 5), nil, false)), mpi.ErrTopology)
	Is(t, errorOf(world.GraphCreate([]int{2, 1}, []int{1, 0}, false)), mpi.ErrArg)
	Is(t, errorOf(world.GraphCreate([]int{1, 2}, []int{1}, false)), mpi.ErrArg)
	Is(t, errorOf(world.GraphMap([]int{1, 2}, []int{1, 2})), mpi.ErrRank)
	one := []int{1}
	if !workaround.DistGraphHangs.On() {
		Is(t, errorOf(world.DistGraphCreate(one, []int{2}, one, nil, mpi.InfoNull, false)), mpi.ErrArg)
		Is(t, errorOf(world.DistGraphCreate(one, one, []int{4}, nil, mpi.InfoNull, false)), mpi.ErrRank)
		Is(t, errorOf(world.DistGraphCreate(one, one, one, []int{}, mpi.InfoNull, false)), mpi.ErrArg)
	}
	Is(t, errorOf(world.DistGraphCreateAdjacent(one, one, one, nil, mpi.InfoNull, false)), mpi.ErrArg)
	Is(t, errorOf(world.DistGraphCreateAdjacent(one, []int{-1}, one, one, mpi.InfoNull, false)), mpi.ErrArg)
	for _, err := range []error{
		errorOf(world.CartGet()), errorOf(world.CartdimGet()), errorOf(world.CartCoords(0)), errorOf(world.CartRank(one)),
		errorOf(world.CartShift(0, 1)), errorOf(world.CartSub(nil)), errorOf(world.GraphdimsGet()), errorOf(world.GraphNeighbors(0)),
		errorOf(world.GraphNeighborsCount(0)), errorOf(world.DistGraphNeighbors()), errorOf(world.DistGraphNeighborsCount()),
	} {
		Is(t, err, mpi.ErrTopology)
	}
}
