package loader

import (
	"os"

	"github.com/mpigen/mpigen/internal/launcher"
)

// defaults are set before the library loads, unless the user has set them.
var defaults = []struct{ name, synonym, value string }{
	// Registration caches watch libc for memory that is given back. Go gives it
	// back with raw system calls, so a cache would keep using the old pages.
	{name: "UCX_RCACHE_ENABLE", value: "n"},
	{name: "FI_MR_CACHE_MAX_COUNT", value: "0"},
	{name: "OMPI_MCA_mpi_leave_pinned", synonym: "OMPI_MCA_opal_leave_pinned", value: "0"},

	// UCX takes signals as it loads. KeepSignals gives them back, but another
	// goroutine could fault before it does.
	{name: "UCX_ERROR_SIGNALS", value: ""},
	{name: "UCX_DEBUG_SIGNO", value: "0"},

	// With a single copy, Open MPI writes all of a message that is too long for its receive.
	{name: "OMPI_MCA_pml_ob1_max_rdma_per_request", value: "0"},
	// With two copies a poll moves only so many fragments, and three are too few for a poller that sleeps.
	{name: "OMPI_MCA_pml_ob1_send_pipeline_depth", value: "16"},
	// Its vector code saturates sums of 8- and 16-bit integers, but only in long buffers.
	{name: "OMPI_MCA_op", value: "^avx"},
	// In MPICH 4.0, yaksa compares unsigned integers as signed.
	{name: "MPIR_CVAR_ENABLE_YAKSA_REDUCTION", value: "0"},
}

func prepareEnvironment(launch launcher.Launch) error {
	for _, d := range defaults {
		if _, set := os.LookupEnv(d.name); set || os.Getenv(d.synonym) != "" {
			continue
		}
		if err := os.Setenv(d.name, d.value); err != nil {
			return err
		}
	}
	if launch.Inherited {
		// Otherwise MPI_Init would claim the parent's rank, and break the job.
		return launcher.LeaveJob()
	}
	return nil
}
