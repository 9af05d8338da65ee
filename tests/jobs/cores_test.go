package jobs

import (
	"path/filepath"
	"runtime"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

// firstProcessors is what the process began with, before MPI was loaded.
var firstProcessors = runtime.GOMAXPROCS(0)

func TestRanksShareTheCores(t *testing.T) {
	mpitest.Job{Ranks: 2, Env: []string{"GOMAXPROCS="}}.Run(t, func(t *testing.T, _ mpi.Comm) {
		want := firstProcessors // a rank that is bound, or in a container with a limit, keeps its own
		if cores := expect.Must(filepath.Glob("/sys/devices/system/cpu/cpu[0-9]*"))(t); len(cores) == want {
			want = (want + 1) / 2
		}
		expect.Equal(t, runtime.GOMAXPROCS(0), want)
	})
}

func TestRanksKeepTheProcessorsThatTheyAreGiven(t *testing.T) {
	// mpitest gives them the test's, which is all of the host's by default.
	mpitest.Run(t, 2, func(t *testing.T, _ mpi.Comm) { expect.Equal(t, runtime.GOMAXPROCS(0), firstProcessors) })
}
