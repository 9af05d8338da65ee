package libmpi

// The kinds of topology, by the standard's values.
const (
	cartesian = 211
	graph     = 212
	distGraph = 213
)

// A topology is what the checks need to know of a communicator's topology.
type topology struct {
	kind     int
	ndims    int
	in, out  int // neighbours of the calling process
	weighted bool
	// shortRings are the periodic dimensions of one or two processes.
	shortRings []int
}

var (
	procTopoTest       = Proc{Name: "MPI_Topo_test"}
	procCartdimGet     = Proc{Name: "MPI_Cartdim_get"}
	procGraphdimsGet   = Proc{Name: "MPI_Graphdims_get"}
	procGraphCount     = Proc{Name: "MPI_Graph_neighbors_count"}
	procDistGraphCount = Proc{Name: "MPI_Dist_graph_neighbors_count"}
)

var noTopology topology

// topology returns the topology of the call's communicator, which must be of the
// given kind or, for zero, of any.
func (c *Call) topology(kind int) *topology {
	m := c.comm()
	if m == nil {
		return &noTopology
	}
	t := m.topology.Load()
	if t == nil {
		t = c.askTopology(m)
	}
	switch {
	case t.kind == Undefined:
		c.Fail(ErrTopology, "the communicator has no topology")
	case kind != 0 && t.kind != kind:
		c.Fail(ErrTopology, "the communicator's topology is %s, not %s", TopologyEnum.Format(t.kind), TopologyEnum.Format(kind))
	}
	return t
}

func (c *Call) askTopology(m *comm) *topology {
	t := &topology{kind: TopologyEnum.toStandard(c.ask(&procTopoTest, 1, m.raw)[0].int())}
	switch t.kind {
	case cartesian:
		t.ndims = c.ask(&procCartdimGet, 1, m.raw)[0].int()
		t.in, t.out = 2*t.ndims, 2*t.ndims
		t.shortRings = c.shortRings(m, t.ndims)
	case graph:
		t.in = c.ask(&procGraphCount, 1, m.raw, uintptr(m.rank))[0].int()
		t.out = t.in
	case distGraph:
		got := c.ask(&procDistGraphCount, 3, m.raw)
		t.in, t.out, t.weighted = got[0].int(), got[1].int(), got[2].int() != 0
	}
	if c.err == nil {
		m.topology.Store(t)
	}
	return t
}

// Dimensions returns the number of dimensions of the call's Cartesian communicator.
func (c *Call) Dimensions() int { return c.topology(cartesian).ndims }

// HasGraph refuses a communicator without a graph topology.
func (c *Call) HasGraph() { c.topology(graph) }

// HasDistGraph refuses a communicator without a distributed graph topology.
func (c *Call) HasDistGraph() { c.topology(distGraph) }

// OutPerDimension passes the number of dimensions, then that many ints for each of some arrays.
func (c *Call) OutPerDimension(i, arrays int) {
	n := c.Dimensions()
	c.Word(i, n)
	for k := range arrays {
		c.OutInts(i+1+k, n)
	}
}

// PerDimension refuses a slice that does not have one element for each dimension.
func (c *Call) PerDimension(length int) {
	if n := c.Dimensions(); length < n {
		c.Fail(ErrDims, "the grid has %d dimensions, and the slice %d elements", n, length)
	}
}

// Grid passes the number of dimensions, their sizes and whether each is periodic.
func (c *Call) Grid(i int, dims []int, periods []bool) {
	c.Intra()
	c.Length(i, len(dims), len(periods))
	cells := 1
	for _, size := range dims {
		if size <= 0 || size > c.peers/cells {
			c.Fail(ErrDims, "a grid of %v does not fit %d processes", dims, c.peers)
			return
		}
		cells *= size
	}
	c.Ints(i+1, dims)
	c.Bools(i+2, periods)
}

// GotMapped reads the caller's rank in a topology that has the product of sizes as its
// number of nodes. Open MPI gives ranks to the processes that are left over, too.
func (c *Call) GotMapped(i int, sizes ...int) int {
	rank, nodes := c.GotRank(i), 1
	for _, size := range sizes {
		nodes *= size
	}
	if rank >= nodes {
		return Undefined
	}
	return rank
}

// Factors passes a number of nodes, a number of dimensions, and their sizes with zeros to fill.
func (c *Call) Factors(i, nodes int, dims []int) {
	c.Int(i, nodes)
	left, open := nodes, false
	for _, size := range dims {
		if open = open || size == 0; size < 0 || size > 0 && left%size != 0 {
			left = 0
		} else if size > 0 {
			left /= size
		}
	}
	if left <= 0 || left > 1 && !open {
		c.Fail(ErrDims, "%d nodes cannot form a grid of %v", nodes, dims)
	}
	c.Length(i+1, len(dims))
	c.Ints(i+2, dims)
	c.cell[i+2] = cell(len(dims))
}

// Graph passes the number of nodes, the running total of their degrees, and their edges.
func (c *Call) Graph(i int, index, edges []int) {
	c.Intra()
	c.Below(i, len(index), c.peers+1, ErrTopology)
	total := 0
	for _, end := range index {
		if end < total {
			c.Fail(ErrArg, "the index falls from %d to %d", total, end)
		}
		total = end
	}
	if !c.Enough("edges", len(edges), total) {
		return
	}
	for _, node := range edges[:total] {
		c.Below(i+1, node, len(index), ErrRank)
	}
	c.Ints(i+1, index)
	c.Ints(i+2, edges[:total])
}

// OutGraph passes the two sizes and the two arrays of the call's graph.
func (c *Call) OutGraph(i int) {
	if c.HasGraph(); c.err == nil {
		sizes := c.ask(&procGraphdimsGet, 2, c.on.raw)
		for k := range 2 {
			c.Word(i+k, sizes[k].int())
			c.OutInts(i+2+k, sizes[k].int())
		}
	}
}

// OutGraphNeighbors passes a rank, the number of its neighbours and an array for them.
func (c *Call) OutGraphNeighbors(i, rank int) {
	c.HasGraph()
	if c.Member(i, rank, ErrRank); c.err == nil {
		n := c.ask(&procGraphCount, 1, c.on.raw, uintptr(rank))[0].int()
		c.Word(i+1, n)
		c.OutInts(i+2, n)
	}
}

// Edges passes a count, that many ranks and their weights.
func (c *Call) Edges(i int, ranks, weights []int) {
	c.Intra()
	c.Length(i, len(ranks))
	c.Members(i+1, ranks)
	c.weights(i+2, weights, len(ranks))
}

// SameWeighting refuses weights for only one direction of edges. No edges need no weights.
func (c *Call) SameWeighting(i, j int) {
	if c.err != nil {
		return
	}
	unweighted := uintptr(constant("MPI_UNWEIGHTED"))
	for _, side := range [][2]int{{i, j}, {j, i}} {
		if c.arg[side[0]] == unweighted && c.arg[side[1]] != unweighted {
			c.weights(side[0], []int{}, int(c.arg[side[0]-2]))
		}
	}
}

// Adjacency passes a count, that many sources, their degrees, the destinations and their weights.
func (c *Call) Adjacency(i int, sources, degrees, destinations, weights []int) {
	c.Intra()
	c.Length(i, len(sources), len(degrees))
	c.Members(i+1, sources)
	c.NotNegative(ErrArg, degrees...)
	c.Ints(i+2, degrees)
	total := 0
	for _, degree := range degrees {
		total += degree
	}
	if c.Enough("destinations", len(destinations), total) {
		c.Members(i+3, destinations[:total])
		c.weights(i+4, weights, total)
	}
}

func (c *Call) weights(i int, weights []int, edges int) {
	switch {
	case c.err != nil:
	case weights == nil:
		c.Word(i, constant("MPI_UNWEIGHTED"))
	case edges == 0:
		c.Word(i, constant("MPI_WEIGHTS_EMPTY"))
	case c.Enough("weights", len(weights), edges):
		c.NotNegative(ErrArg, weights[:edges]...)
		c.Ints(i, weights[:edges])
	}
}

// OutNeighbors passes a count, ranks and weights for the edges that come in, then for those that go out.
func (c *Call) OutNeighbors(i int) {
	t := c.topology(distGraph)
	for k, degree := range []int{t.in, t.out} {
		c.Word(i+3*k, degree)
		c.OutInts(i+3*k+1, degree)
		if c.OutInts(i+3*k+2, degree); !t.weighted {
			c.cell[i+3*k+2] = 0
		}
	}
}
