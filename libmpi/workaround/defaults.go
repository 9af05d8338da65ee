package workaround

// The faults that an environment variable mends. The loader applies them, so no code names these rows.
var (
	_ = add(Row{
		Name:  "ucx-signals",
		Fault: "UCX takes Go's signals as it loads, and another goroutine could fault before they are given back.",
		If:    Probe{"unless UCX is already loaded", func(l Library) bool { return !l.Has("ucs_global_opts") }},
		Set:   []Setting{{Name: "UCX_ERROR_SIGNALS"}, {Name: "UCX_DEBUG_SIGNO", Value: "0"}}, BeforeLoad: true,
		Test: "tests/jobs TestFaultsAreRecoveredWhileMPIStarts",
	})
	_ = add(Row{
		Name:  "registration-caches",
		Fault: "A registration cache does not see Go release memory, and goes on using the old pages.",
		Set: []Setting{
			{Name: "UCX_RCACHE_ENABLE", Value: "n"},
			{Name: "FI_MR_CACHE_MAX_COUNT", Value: "0"},
			{Name: "OMPI_MCA_mpi_leave_pinned", Value: "0", Synonym: "OMPI_MCA_opal_leave_pinned"},
		},
		Test: "tests/jobs TestDefaults",
	})
	_ = add(Row{
		Name:  "single-copy-overruns",
		Fault: "With a single copy, all of a message is written although it is too long for its receive.",
		In:    in(openMPI),
		Set: []Setting{
			{Name: "OMPI_MCA_pml_ob1_max_rdma_per_request", Value: "0"},
			// With two copies a poll moves only so many fragments, and three are too few for a poller that sleeps.
			{Name: "OMPI_MCA_pml_ob1_send_pipeline_depth", Value: "16"},
		},
		Test: "tests/messaging TestPointToPoint",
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
