package workaround

// The faults of libraries that derive from MPICH, and that it does not have itself.
var (
	DistGraphHangs = add(Row{
		Name:   "dist-graph-hangs",
		Fault:  "`DistGraphCreate` never returns.",
		In:     in(mvapich.from(4, 0)),
		Hide:   []string{"MPI_Dist_graph_create"},
		Remedy: "It gives `errors.ErrUnsupported`; use `DistGraphCreateAdjacent`.",
		Test:   "tests/messaging TestTopologies//distributedGraphs",
	})
	SessionCountsAsInit = add(Row{
		Name:   "session-counts-as-init",
		Fault:  "`Initialized` is true once a session has started, although there is no world.",
		In:     in(intelMPI),
		Remedy: "It is not taken for a sign that C code has called `MPI_Init`.",
		Test:   "tests/objects TestSessionsWithoutAWorld",
	})
)
