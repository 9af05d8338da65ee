package value_test

import (
	"context"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/value"
)

// The communicator is freed while its first collective, and a receive, are still under way.
func TestFreeDuringCalls(t *testing.T) {
	mpitest.Run(t, 2, func(t *testing.T, world mpi.Comm) {
		for range 10 {
			comm, err := world.Dup()
			ok(t, err)
			received := make(chan error)
			go func() { _, err := recv[int](comm, mpi.AnySource, 0); received <- err }()
			time.Sleep(time.Duration(world.Rank()) * 30 * time.Millisecond)
			_, _ = value.Allgather(soon(t), comm, 1)
			ok(t, comm.Free())
			is(t, <-received, mpi.ErrComm)
		}
	})
}

// The sender has long been in Finalize when the receiver asks. Over TCP nothing arrives unless it goes on sending.
func TestInFlightOutlastsTheSender(t *testing.T) {
	loopback := []string{"OMPI_MCA_btl=self,tcp", "MPIR_CVAR_NOLOCAL=1", "UCX_TLS=self,tcp", "UCX_NET_DEVICES=lo", "FI_PROVIDER=tcp"}
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		job := mpitest.Job{Ranks: 2, Env: loopback}
		if version, _ := exec.CommandContext(t.Context(), lib.Launcher, "--version").Output(); regexp.MustCompile(`Version:\s+4\.0`).Match(version) {
			job.Env = nil // over TCP, the Finalize of MPICH 4.0 hangs by itself
		}
		result := lib.Call(t, job, func() {
			mpi.Main(func(world mpi.Comm) error {
				numbers := ramp(16 * large)
				ctx, cancel := context.WithTimeout(background, []time.Duration{300 * time.Millisecond, 10 * time.Second}[world.Rank()])
				defer cancel()
				if world.Rank() == 0 {
					is(t, value.Send(ctx, world, numbers, 1, 0), value.ErrInFlight)
					return nil
				}
				time.Sleep(3 * time.Second)
				got, _, err := value.Recv[[]int32](ctx, world, 0, 0)
				gives(t, numbers)(got, err)
				return nil
			})
		})
		if result.ExitCode != 0 {
			t.Fatal(result.Output)
		}
	})
}
