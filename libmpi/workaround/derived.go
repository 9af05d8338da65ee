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
	OffsetReductionsStray = add(Row{
		Name:   "offset-reductions-stray",
		Fault:  "`Reduce` and `Allreduce` write to the wrong place if a datatype's data does not begin at the buffer's address.",
		In:     in(intelMPI),
		Remedy: "The nonblocking form stands in. Beside a C rank, the call is refused.",
		Test:   "tests/messaging TestMemoryAndResults//inEachForm/operationsOnLayouts",
	})
	SessionCountsAsInit = add(Row{
		Name:   "session-counts-as-init",
		Fault:  "`Initialized` is true once a session has started, although there is no world.",
		In:     in(intelMPI),
		Remedy: "It is not taken for a sign that C code has called `MPI_Init`.",
		Test:   "tests/objects TestSessionsWithoutAWorld",
	})
)
