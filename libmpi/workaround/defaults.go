package workaround

import (
	"slices"
)

// The faults that an environment variable mends. The loader applies them, so no code names these rows.
var (
	_ = add(Row{
		Name:  "ucx-signals",
		Fault: "UCX takes Go's signals as it loads, and another goroutine could fault before they are given back.",
		If:    Probe{"unless UCX is already loaded", func(l Library) bool { return !l.Loaded("libucs.so.0") }},
		Set:   []Setting{{Name: "UCX_ERROR_SIGNALS"}, {Name: "UCX_DEBUG_SIGNO", Value: "0"}}, BeforeLoad: true,
		Test: "tests/jobs TestFaultsAreRecoveredWhileMPIStarts",
	})
	_ = add(Row{
		Name:  "single-copy-overruns",
		Fault: "With a single copy, all of a message is written although it is too long for its receive.",
		In:    in(openMPI),
		// The setting would turn off copies between GPUs too. Shared memory is still safe, by single-copy-from-others.
		If: Probe{"unless CUDA or HIP is loaded", func(l Library) bool { return !slices.ContainsFunc(gpuRunTimes, l.Loaded) }},
		Set: []Setting{
			{Name: "OMPI_MCA_pml_ob1_max_rdma_per_request", Value: "0"},
			// With two copies a poll moves only so many fragments, and three are too few for a poller that sleeps.
			{Name: "OMPI_MCA_pml_ob1_send_pipeline_depth", Value: "16"},
		},
		Test: "tests/jobs TestTooLongAMessageOverTCP",
	})
	_ = add(Row{
		Name:  "avx-saturates",
		Fault: "Vector code saturates sums of 8- and 16-bit integers, but only in long buffers.",
		In:    in(openMPI.from(4, 1)),
		Set:   []Setting{{Name: "OMPI_MCA_op", Value: "^avx"}},
		Test:  "tests/messaging TestReductions//numbersOfEachType",
	})
	_ = add(Row{
		Name:  "yaksa-unsigned",
		Fault: "The minimum and maximum of unsigned integers are taken as signed.",
		In:    in(mpich.from(4, 0).before(4, 1)),
		Set:   []Setting{{Name: "MPIR_CVAR_ENABLE_YAKSA_REDUCTION", Value: "0"}},
		Test:  "tests/messaging TestReductions//numbersOfEachType",
	})
	_ = add(Row{
		Name:  "errors-without-a-world",
		Fault: "With sessions alone there is no `CommSelf`, and an error that belongs to no object ends the job.",
		In:    in(openMPI.from(5, 0)),
		Set:   []Setting{{Name: "OMPI_MCA_mpi_initial_errhandler", Value: "mpi_errors_return"}},
		Test:  "tests/objects TestSessionsWithoutAWorld",
	})
)

var gpuRunTimes = []string{"libcuda.so.1", "libcudart.so.11.0", "libcudart.so.12", "libcudart.so.13", "libhsa-runtime64.so.1"}
