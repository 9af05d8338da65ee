package workaround

import "os"

var _ = add(Row{
	Name:  "finalize-awaits-the-dead",
	Fault: "After a rank has died under fault tolerance, `Finalize` sometimes waits for it for ever.",
	In:    in(openMPI.from(5, 0)),
	// The ranks still agree with each other before they end. Those of another program would wait for the step that this skips.
	If: Probe{"in a job of one program, started `--with-ft`", func(Library) bool {
		return os.Getenv("OMPI_MCA_mpi_ft_enable") == "1" && os.Getenv("OMPI_NUM_APP_CTX") == "1"
	}},
	Set:  []Setting{{Name: "OMPI_MCA_async_mpi_finalize", Value: "1"}},
	Test: "pool TestWorkersDie",
})
