package workaround

import "slices"

// The faults in messages, requests and collectives.
var (
	SingleCopyOverruns = add(Row{
		Name:   "single-copy-overruns",
		Fault:  "Shared memory copies all of a long message although it is too long for its receive.",
		In:     in(openMPI),
		Remedy: "The single copy is declined unless the message is known to fit, and the message then comes in pieces.",
		Test:   "tests/jobs TestTooLongAMessage//shared_memory",
	})
	EarlyMessagesLost = add(Row{
		Name:   "early-messages-lost",
		Fault:  "`CommCreateFromGroup` and `IntercommCreateFromGroups` now and then hang if another thread polls meanwhile.",
		In:     in(openMPI.from(5, 0)),
		Remedy: "Checking does not poll during such a call, and waits with a context do not for two seconds. Keep other goroutines out of MPI meanwhile.",
		Test:   "tests/messaging TestCommunicatorsFromGroupsBesideAWait",
	})
	NetworkWritesOverrun = add(Row{
		Name:  "network-writes-overrun",
		Fault: "A sender writes all of a long message across the network although it is too long for its receive.",
		In:    in(openMPI),
		// The remedy would turn off copies between GPUs too.
		If:     Probe{"unless CUDA or HIP is loaded", func(l Library) bool { return !slices.ContainsFunc(gpuRunTimes, l.Loaded) }},
		Remedy: "Every long message comes in pieces, unless `Init` finds all ranks in shared memory, and until the first intercommunicator.",
		// A poll moves only so many pieces, and three are too few for a poller that sleeps.
		Set:  []Setting{{Name: "OMPI_MCA_pml_ob1_send_pipeline_depth", Value: "16"}},
		Test: "tests/jobs TestTooLongAMessage//TCP",
	})
	WaitallHangs = add(Row{
		Name:   "waitall-hangs",
		Fault:  "`Waitall` never returns if a request has failed already, and `Testall` reports success although a persistent one has.",
		In:     in(openMPI.before(5, 0)),
		Remedy: "`Waitall` polls briefly and then waits for each request, and both read the statuses.",
		Test:   "tests/messaging TestRequests",
	})
	StaleBufferedSend = add(Row{
		Name:   "stale-buffered-send",
		Fault:  "A long persistent buffered send that is started again sends what its buffer happens to hold.",
		In:     in(openMPI.before(5, 0)),
		Remedy: "Each start makes a new request.",
		Test:   "tests/messaging TestPointToPoint",
	})
	CollectivesDropDatatypes = add(Row{
		Name:   "collectives-drop-datatypes",
		Fault:  "A persistent collective holds no reference to its datatypes.",
		In:     in(openMPI),
		Remedy: "The request keeps a datatype that is made of each.",
		Test:   "tests/messaging TestCollectives",
	})
	CollectivesDropComm = add(Row{
		Name:   "collectives-drop-communicator",
		Fault:  "The request of a collective holds no reference to its communicator.",
		In:     in(openMPI),
		Remedy: "A receive that is never started keeps a freed communicator until they have ended.",
		Test:   "tests/messaging TestCollectives",
	})
	NullReceiveStatus = add(Row{
		Name:   "null-receive-status",
		Fault:  "The status of a nonblocking receive from `ProcNull` names rank 0, until a `Sendrecv` has received from it.",
		In:     in(mpich),
		Remedy: "One such `Sendrecv` comes first.",
		Test:   "tests/messaging TestPointToPoint//nullProcess",
	})
	BrokenIsendrecv = add(Row{
		Name:   "broken-isendrecv",
		Fault:  "`Isendrecv` leaves its status unset, and garbles or crashes on derived datatypes.",
		In:     in(mpich),
		Remedy: "A copy of the data is sent in the background, and the request is that of the receive.",
		Test:   "tests/messaging TestPointToPoint//sendReceiveNonblocking",
	})
	NullPartnerCrashes = add(Row{
		Name:   "null-partner-crashes",
		Fault:  "A partitioned send or receive with `ProcNull` crashes.",
		In:     in(mpich),
		Remedy: "A persistent send to `ProcNull` stands in.",
		Test:   "tests/messaging TestMemoryAndResults//nullPartitions",
	})
	SwappedNeighbors = add(Row{
		Name:   "swapped-neighbors",
		Fault:  "Along a periodic dimension of one or two processes, some forms of `NeighborAlltoall` swap the two blocks.",
		Remedy: "Each form is tried once on the calling process alone, and if it swaps, the blocks are received the other way round.",
		Test:   "tests/messaging TestTopologies",
	})
	SameAddressIsInPlace = add(Row{
		Name:   "same-address-is-in-place",
		Fault:  "A nonblocking collective whose two buffers have one address takes that for `InPlace`, although their data lies apart.",
		In:     in(openMPI),
		Remedy: "The send buffer begins earlier, and its datatype or displacements reach further.",
		Test:   "tests/messaging TestMemoryAndResults//inEachForm/partsOfOneArray",
	})
	NullPeerLingers = add(Row{
		Name:   "null-peer-lingers",
		Fault:  "A persistent collective never starts if it reuses the memory of a persistent request with `ProcNull`.",
		In:     in(mpich.from(4, 0).before(4, 1), intelMPI),
		Remedy: "After a persistent request is freed, another is made in its place and freed.",
		Test:   "tests/messaging TestMemoryAndResults",
	})
	WildcardDropsTruncation = add(Row{
		Name:   "wildcard-drops-truncation",
		Fault:  "A receive from `AnySource` gives no error for a message that is too long and has arrived already.",
		In:     in(mpich.from(4, 1)),
		Remedy: "The count in its status is compared with the buffer.",
		Test:   "tests/messaging TestAnArrivedMessageThatIsTooLongIsAnError",
	})
	SmallTopologyKeepsGroup = add(Row{
		Name:   "small-topology-keeps-group",
		Fault:  "A grid or graph that leaves processes out has the group of its parent.",
		In:     in(mpich.from(5, 0)),
		Remedy: "It is made on a communicator of just its members, if all ranks are Go's.",
		Test:   "tests/messaging TestTopologies//fewerNodes",
	})
	NeighborCountsMixed = add(Row{
		Name:   "neighbor-counts-mixed",
		Fault:  "`NeighborAlltoallw` mixes up the numbers of sources and destinations.",
		In:     in(mpich.before(4, 1)),
		Remedy: "Its large-count form is called.",
		Test:   "tests/messaging TestTopologies",
	})
)

var gpuRunTimes = []string{"libcuda.so.1", "libcudart.so.11.0", "libcudart.so.12", "libcudart.so.13", "libhsa-runtime64.so.1"}
