package workaround

import (
	"os"
)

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
		Fault:  "`Reduce` and `Allreduce` write to the wrong place if a datatype's data does not begin at the buffer's address, and `Reduce` also if it has padding.",
		In:     in(intelMPI),
		Remedy: "The nonblocking form stands in. Beside a C rank, the call is refused.",
		Test:   "tests/messaging TestMemoryAndResults//inEachForm/operationsOnLayouts",
	})
	_ = add(Row{
		Name:   "ports-need-a-fabric",
		Fault:  "`OpenPort` crashes if shared memory is the only fabric.",
		In:     in(intelMPI),
		If:     Probe{"with `I_MPI_FABRICS=shm`", func(Library) bool { return os.Getenv("I_MPI_FABRICS") == "shm" }},
		Hide:   []string{"MPI_Open_port"},
		Remedy: "It gives `errors.ErrUnsupported`.",
		Test:   "tests/misuse TestEdges//port",
	})
	_ = add(Row{
		Name:   "huge-unit-aborts",
		Fault:  "A window whose displacement unit is 2^31 or more ends the job.",
		In:     in(mvapich.from(4, 0)),
		Advice: "A smaller unit",
	})
	OneSidedRequestCrashes = add(Row{
		Name:   "one-sided-request-crashes",
		Fault:  "The request of `Rget` and its kin crashes if it reuses the memory of a persistent collective.",
		In:     in(intelMPI),
		Advice: "`Get` and `Flush`, or free persistent collectives last",
	})
	IndexedFlatCrashes = add(Row{
		Name:   "indexed-flat-crashes",
		Fault:  "Data of an `Indexed` datatype whose elements have no extent now and then crashes the library.",
		In:     in(intelMPI),
		Remedy: "It is refused; `Contiguous` describes the same data.",
		Test:   "tests/messaging TestTypeMaps//randomDatatypes",
	})
	PolledAllgathervHangs = add(Row{
		Name:   "polled-allgatherv-hangs",
		Fault:  "An `Iallgatherv` of long, unequal blocks completes in `Wait`, but never in `Test` or `WaitContext`.",
		In:     in(intelMPI),
		If:     Probe{"with MPI 4", func(l Library) bool { return l.Has("PMPI_Ialltoallv_c") }},
		Remedy: "`Ialltoallv` stands in, unless some rank is not ours.",
		Test:   "tests/jobs TestPollingAnUnevenAllgather",
	})
	SessionCountsAsInit = add(Row{
		Name:   "session-counts-as-init",
		Fault:  "`Initialized` is true once a session has started, although there is no world.",
		In:     in(intelMPI),
		Remedy: "It is not taken for a sign that C code has called `MPI_Init`.",
		Test:   "tests/objects TestSessionsWithoutAWorld",
	})
)
