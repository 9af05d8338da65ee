package pool_test

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/mpigen/mpigen/mpitest"
)

func TestWorkersDie(t *testing.T) {
	program := mpitest.Build(t, "./testdata/mortal")
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		version, _ := exec.CommandContext(t.Context(), lib.Launcher, "--version").Output()
		if !strings.Contains(string(version), "(Open MPI) 5") {
			t.Skip("only Open MPI 5 lets a job outlive a rank")
		}
		for range 8 { // how the job ends depends on timing
			result := lib.Exec(t, mpitest.Job{Timeout: 20 * time.Second}, "--with-ft", "ulfm", "-n", "4", program)
			if result.ExitCode != 0 || !strings.Contains(result.Output, "rank 0 has 3998000 and <nil>") || !strings.Contains(result.Output, "rank 3 has 0 and <nil>") {
				t.Fatalf("exit status %d\n%s", result.ExitCode, result.Output)
			}
		}
	})
}
