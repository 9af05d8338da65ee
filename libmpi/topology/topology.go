package topology

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/enums"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/std"
)

var noTopology libmpi.TopologyInfo

// Of returns the topology of the call's communicator, which must be of the
// given kind or, for zero, of any.
func Of(c *libmpi.Call, kind int) *libmpi.TopologyInfo {
	m := c.SubjectComm()
	if m == nil {
		return &noTopology
	}
	t := m.Topology.Load()
	if t == nil {
		t = askTopology(c, m)
	}
	switch {
	case t.Kind == libmpi.Undefined:
		c.Fail(errs.ErrTopology, "the communicator has no topology")
	case kind != 0 && t.Kind != kind:
		c.Fail(errs.ErrTopology, "the communicator's topology is %s, not %s", enums.Topology.Format(t.Kind), enums.Topology.Format(kind))
	}
	return t
}

func askTopology(c *libmpi.Call, m *libmpi.Comm) *libmpi.TopologyInfo {
	t := &libmpi.TopologyInfo{Kind: enums.Topology.ToStandard(c.Ask(&std.TopoTest, 1, m.Raw)[0].Int())}
	switch t.Kind {
	case std.Cart:
		t.NumDims = c.Ask(&std.CartdimGet, 1, m.Raw)[0].Int()
		t.In, t.Out = 2*t.NumDims, 2*t.NumDims
		t.ShortRings = shortRings(c, m, t.NumDims)
	case std.Graph:
		t.In = c.Ask(&std.GraphNeighborsCount, 1, m.Raw, uintptr(m.Rank))[0].Int()
		t.Out = t.In
	case std.DistGraph:
		got := c.Ask(&std.DistGraphNeighborsCount, 3, m.Raw)
		t.In, t.Out, t.Weighted = got[0].Int(), got[1].Int(), got[2].Int() != 0
	}
	if c.Err == nil {
		m.Topology.Store(t)
	}
	return t
}

// Dimensions returns the number of dimensions of the call's Cartesian communicator.
func Dimensions(c *libmpi.Call) int { return Of(c, std.Cart).NumDims }

// HasGraph refuses a communicator without a graph topology.
func HasGraph(c *libmpi.Call) { Of(c, std.Graph) }

// HasDistGraph refuses a communicator without a distributed graph topology.
func HasDistGraph(c *libmpi.Call) { Of(c, std.DistGraph) }

// OutPerDimension passes the number of dimensions, then that many ints for each of some arrays.
func OutPerDimension(c *libmpi.Call, i, arrays int) {
	n := Dimensions(c)
	c.Word(i, n)
	for k := range arrays {
		c.OutInts(i+1+k, n)
	}
}

// PerDimension refuses a slice that does not have one element for each dimension.
func PerDimension(c *libmpi.Call, length int) {
	if n := Dimensions(c); length < n {
		c.Fail(errs.ErrDims, "the grid has %d dimensions, and the slice %d elements", n, length)
	}
}

// Grid passes the number of dimensions, their sizes and whether each is periodic.
func Grid(c *libmpi.Call, i int, dims []int, periods []bool) {
	c.Intra()
	c.Length(i, len(dims), len(periods))
	cells := 1
	for _, size := range dims {
		if size <= 0 || size > c.NumPeers/cells {
			c.Fail(errs.ErrDims, "a grid of %v does not fit %d processes", dims, c.NumPeers)
			return
		}
		cells *= size
	}
	c.Ints(i+1, dims)
	c.Bools(i+2, periods)
	leaveOutFirst(c, cells)
}

// GotMapped reads the caller's rank in a topology that has the product of sizes as its
// number of nodes. Open MPI gives ranks to the processes that are left over, too.
func GotMapped(c *libmpi.Call, i int, sizes ...int) int {
	rank, nodes := c.GotRank(i), 1
	for _, size := range sizes {
		nodes *= size
	}
	if rank >= nodes {
		return libmpi.Undefined
	}
	return rank
}

// Factors passes a number of nodes, a number of dimensions, and their sizes with zeros to fill.
func Factors(c *libmpi.Call, i, nodes int, dims []int) {
	c.Int(i, nodes)
	left, open := nodes, false
	for _, size := range dims {
		open = open || size == 0
		if size < 0 || size > 0 && left%size != 0 {
			left = 0
		} else if size > 0 {
			left /= size
		}
	}
	if left <= 0 || left > 1 && !open {
		c.Fail(errs.ErrDims, "%d nodes cannot form a grid of %v", nodes, dims)
	}
	c.Length(i+1, len(dims))
	c.Ints(i+2, dims)
	c.Cell[i+2] = libmpi.Cell(len(dims))
}

// Graph passes the number of nodes, the running total of their degrees, and their edges.
func Graph(c *libmpi.Call, i int, index, edges []int) {
	c.Intra()
	c.Below(i, len(index), c.NumPeers+1, errs.ErrTopology)
	total := 0
	for _, end := range index {
		if end < total {
			c.Fail(errs.ErrArg, "the index falls from %d to %d", total, end)
		}
		total = end
	}
	if !c.Enough("edges", len(edges), total) {
		return
	}
	for _, node := range edges[:total] {
		c.Below(i+1, node, len(index), errs.ErrRank)
	}
	c.Ints(i+1, index)
	c.Ints(i+2, edges[:total])
	leaveOutFirst(c, len(index))
}

// OutGraph passes the two sizes and the two arrays of the call's graph.
func OutGraph(c *libmpi.Call, i int) {
	HasGraph(c)
	if c.Err == nil {
		sizes := c.Ask(&std.GraphdimsGet, 2, c.Subject.Raw)
		for k := range 2 {
			c.Word(i+k, sizes[k].Int())
			c.OutInts(i+2+k, sizes[k].Int())
		}
	}
}

// OutGraphNeighbors passes a rank, the number of its neighbours and an array for them.
func OutGraphNeighbors(c *libmpi.Call, i, rank int) {
	HasGraph(c)
	c.Member(i, rank, errs.ErrRank)
	if c.Err == nil {
		n := c.Ask(&std.GraphNeighborsCount, 1, c.Subject.Raw, uintptr(rank))[0].Int()
		c.Word(i+1, n)
		c.OutInts(i+2, n)
	}
}

// Edges passes a count, that many ranks and their weights.
func Edges(c *libmpi.Call, i int, ranks, weights []int) {
	c.Intra()
	c.Length(i, len(ranks))
	c.Members(i+1, ranks)
	passWeights(c, i+2, weights, len(ranks))
}

// SameWeighting refuses weights for only one direction of edges. No edges need no weights.
func SameWeighting(c *libmpi.Call, i, j int) {
	if c.Err != nil {
		return
	}
	unweighted := uintptr(libmpi.Constant("MPI_UNWEIGHTED"))
	for _, side := range [][2]int{{i, j}, {j, i}} {
		if c.Arg[side[0]] == unweighted && c.Arg[side[1]] != unweighted {
			passWeights(c, side[0], []int{}, int(c.Arg[side[0]-2]))
		}
	}
}

// Adjacency passes a count, that many sources, their degrees, the destinations and their weights.
func Adjacency(c *libmpi.Call, i int, sources, degrees, destinations, weights []int) {
	c.Intra()
	c.Length(i, len(sources), len(degrees))
	c.Members(i+1, sources)
	c.NotNegative(errs.ErrArg, degrees...)
	c.Ints(i+2, degrees)
	total := 0
	for _, degree := range degrees {
		total += degree
	}
	if c.Enough("destinations", len(destinations), total) {
		c.Members(i+3, destinations[:total])
		passWeights(c, i+4, weights, total)
	}
}

func passWeights(c *libmpi.Call, i int, weights []int, edges int) {
	switch {
	case c.Err != nil:
	case weights == nil:
		c.Word(i, libmpi.Constant("MPI_UNWEIGHTED"))
	case edges == 0:
		c.Word(i, libmpi.Constant("MPI_WEIGHTS_EMPTY"))
	case c.Enough("weights", len(weights), edges):
		c.NotNegative(errs.ErrArg, weights[:edges]...)
		c.Ints(i, weights[:edges])
	}
}

// OutNeighbors passes a count, ranks and weights for the edges that come in, then for those that go out.
func OutNeighbors(c *libmpi.Call, i int) {
	t := Of(c, std.DistGraph)
	for k, degree := range []int{t.In, t.Out} {
		c.Word(i+3*k, degree)
		c.OutInts(i+3*k+1, degree)
		c.OutInts(i+3*k+2, degree)
		if !t.Weighted {
			c.Cell[i+3*k+2] = 0
		}
	}
}

// OfComm returns a communicator's topology, which has no neighbours if the library does not say.
func OfComm(m *libmpi.Comm) *libmpi.TopologyInfo {
	t := m.Topology.Load()
	if t == nil {
		c := libmpi.BeginInternal(&std.TopoTest)
		t = askTopology(c, m)
		_ = c.EndInternal()
	}
	return t
}
