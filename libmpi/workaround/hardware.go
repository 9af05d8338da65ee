package workaround

import (
	"os"
	"runtime"
)

// The faults that concern networks and GPUs.
var (
	ReleasesUnseen = add(Row{
		Name:   "releases-unseen",
		Fault:  "A registration cache does not see Go release memory, and would go on using the old pages.",
		If:     onLinux,
		Remedy: "Go is made to [release memory through libc](libraries.md#registration-caches).", BeforeLoad: true,
		Test: "tests/jobs TestCachesSeeGoReleaseMemory",
	})
	_ = add(Row{
		Name:  "caches-off",
		Fault: "A registration cache cannot be made to see Go release memory.",
		If:    Probe{"where `releases-unseen` did not take", func(l Library) bool { return runtime.GOOS == "linux" && !l.ReleasesSeen }},
		Set: []Setting{
			{Name: "UCX_RCACHE_ENABLE", Value: "n"},
			{Name: "FI_MR_CACHE_MAX_COUNT", Value: "0"},
			{Name: "OMPI_MCA_mpi_leave_pinned", Value: "0", Synonym: "OMPI_MCA_opal_leave_pinned"},
		},
		Test: "libmpi/loader TestCachesAreOffOnlyWhereReleasesAreUnseen",
	})
	WindowsLackThreads = add(Row{
		Name:   "windows-lack-threads",
		Fault:  "The pt2pt component, which serves windows over TCP, fails at `ThreadMultiple`.",
		In:     in(openMPI.before(5, 0)),
		Remedy: "The error names the thread level and `MainSerialized`.",
		Test:   "tests/jobs TestWindowsOverPt2pt",
	})
	CrayGTL = add(Row{
		Name:   "cray-gtl",
		Fault:  "Cray MPICH aborts if GPU support is asked for, and the program was not linked with its GPU transport library.",
		If:     Probe{"with `MPICH_GPU_SUPPORT_ENABLED=1`", func(Library) bool { return os.Getenv("MPICH_GPU_SUPPORT_ENABLED") == "1" }},
		Remedy: "That library is loaded first.", BeforeLoad: true,
		Test: "libmpi/loader TestCrayMPICH",
	})
)
