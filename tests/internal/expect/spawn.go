package expect

import (
	"bytes"
	"os"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/workaround"
	"github.com/mpigen/mpigen/mpitest"
)

// RunConnecting is mpitest.Run for a test that spawns or connects, over TCP on loopback.
// Open MPI needs that between jobs, and over UCX, MPICH 5 now and then fails to reach the other side.
func RunConnecting(t *testing.T, ranks int, f func(t *testing.T, world mpi.Comm)) {
	t.Helper()
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		job := mpitest.Job{Ranks: ranks, Env: []string{"OMPI_MCA_btl=self,tcp", "FI_PROVIDER=tcp", "I_MPI_FABRICS=shm:ofi"}}
		if Affects(t, workaround.LaterSpawnsHang, lib) {
			job.Env = append(job.Env, "EVENT_NOEPOLL=1")
		}
		// A library that is built for UCX alone aborts if it is asked for libfabric.
		if file, _ := os.ReadFile(lib.Path); bytes.Contains(file, []byte("libfabric.so")) {
			job.Env = append(job.Env, "MPIR_CVAR_CH4_NETMOD=ofi")
		}
		lib.Run(t, job, f)
	})
}
