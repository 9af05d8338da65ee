package jobs

import (
	"fmt"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
)

func TestRanksShareTheCores(t *testing.T) {
	for name, setting := range map[string]string{"by default": "", "unless told": fmt.Sprint(runtime.NumCPU())} {
		t.Run(name, func(t *testing.T) {
			mpitest.Job{Ranks: 2, Env: []string{"GOMAXPROCS=" + setting}}.Run(t, func(t *testing.T, _ mpi.Comm) {
				got, want := runtime.GOMAXPROCS(0), runtime.NumCPU()
				if setting == "" && wholeHost {
					want = (want + 1) / 2
				} else if setting == "" {
					t.Skip("something else limits the cores")
				}
				if got != want {
					t.Errorf("got %d processors, want %d", got, want)
				}
			})
		})
	}
}

// wholeHost says that the process began with a processor for each core of the host.
var wholeHost = func() bool {
	cores, _ := filepath.Glob("/sys/devices/system/cpu/cpu[0-9]*")
	return len(cores) == runtime.GOMAXPROCS(0)
}()
