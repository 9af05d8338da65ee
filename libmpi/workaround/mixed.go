package workaround

import (
	"github.com/mpigen/mpigen/libmpi/abi"
)

// The faults whose remedy has to reckon with ranks that are not written in Go, and lack our defaults.
var (
	PartitionsOverrun = add(Row{
		Name:   "partitions-overrun",
		Fault:  "All of a partitioned message is written although it is too long for its receive, and there is no error.",
		In:     in(openMPI.from(5, 0)),
		If:     Probe{"on its own ABI", func(l Library) bool { return l.ABI == abi.OpenMPI }},
		Remedy: "The partitions that do not fit are dropped, and the receive fails with `ErrTruncate`.",
		Test:   "tests/jobs TestTooManyPartitions",
	})
	PartitionsIgnoreGaps = add(Row{
		Name:   "partitions-ignore-gaps",
		Fault:  "Partitions are misplaced if their datatype has gaps, as a struct with padding has.",
		In:     in(openMPI.from(5, 0)),
		Remedy: "Such data goes through a packed copy.",
		Test:   "tests/objects TestDatatypesInEachTransfer//PsendInit",
	})
	RDMACompareAndSwap = add(Row{
		Name:   "rdma-compare-and-swap",
		Fault:  "On one host, the rdma component crashes in `CompareAndSwap` on an allocated window.",
		In:     in(openMPI.before(5, 0)),
		Remedy: "The shared-memory component serves such windows, unless some rank is not ours and would choose the other.",
		Test:   "tests/objects TestOneSided",
	})
	ThreadLevelsDiffer = add(Row{
		Name:   "thread-levels-differ",
		Fault:  "Ranks on one host choose different algorithms, and hang after a few collectives, if only some run at `ThreadMultiple`.",
		In:     in(mpich.from(4, 1)),
		If:     onLinux,
		Remedy: "Beside a C rank at a lower level, Go ranks drop to `ThreadSerialized`.",
		Test:   "tests/jobs TestBesideC//collectives",
	})
	PMIxStartedEarly = add(Row{
		Name:   "pmix-started-early",
		Fault:  "`Init` fails if PMIx has been started already, which mpigen does to learn whether all ranks are its own.",
		In:     in(openMPI.from(5, 0)),
		Remedy: "The library is told the name of its process.",
		Test:   "tests/jobs TestBesideC//alone",
	})
)
