package workaround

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
