package workaround

// The faults in the vendors' extensions.
var (
	_ = add(Row{
		Name:   "agree-crashes",
		Fault:  "`MPIX_Comm_agree` and `MPIX_Comm_shrink` crash.",
		In:     in(mpich),
		Hide:   []string{"MPIX_Comm_agree", "MPIX_Comm_shrink"},
		Remedy: "They give `errors.ErrUnsupported`.",
		Test:   "tests/extensions TestFaultToleranceWithoutAFault",
	})
	_ = add(Row{
		Name:   "revoke-aborts",
		Fault:  "`MPIX_Comm_revoke` and the acknowledgement of failures end the job.",
		In:     in(mpich.before(4, 1), mvapich),
		Hide:   []string{"MPIX_Comm_revoke", "MPIX_Comm_failure_ack", "MPIX_Comm_failure_get_acked"},
		Remedy: "They give `errors.ErrUnsupported`.",
		Test:   "tests/extensions TestFaultToleranceWithoutAFault",
	})
)
