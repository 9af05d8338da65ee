package libmpi

import (
	"os"

	"github.com/mpigen/mpigen/libmpi/abi"
)

// openMPIDefaults are the settings that suit one major release only, and so wait until the library is known.
var openMPIDefaults = []struct {
	major       int
	name, value string
}{
	// On one host, the rdma component crashes in MPI_Compare_and_swap on an allocated
	// window. This ranks it just below the shared-memory one, which serves only such windows.
	{4, "OMPI_MCA_osc_rdma_priority", "99"},
	// Without a world there is no MPI_COMM_SELF, and an error with no object would end the job.
	{5, "OMPI_MCA_mpi_initial_errhandler", "mpi_errors_return"},
}

// configureRelease applies the defaults that the user has not set.
func configureRelease() {
	for _, d := range openMPIDefaults {
		if Library.Family == abi.OpenMPI && Library.Major == d.major && os.Getenv(d.name) == "" {
			_ = os.Setenv(d.name, d.value) // the name is valid
		}
	}
}
