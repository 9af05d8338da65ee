package waiting

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mpigen/mpigen/mpitest"
)

// measure runs one measurement of testdata/measure on two ranks of each library.
// The program times itself, so the launch is not counted.
func measure(b *testing.B, name string) {
	program := mpitest.Build(b, "./testdata/measure")
	// Tests have the libraries yield as they poll, which jobs with a core for each rank do not.
	job := mpitest.Job{Ranks: 2, Env: []string{"OMPI_MCA_mpi_yield_when_idle=0", "MPIR_CVAR_CH4_PROGRESS_THROTTLE=0"}, Timeout: 5 * time.Minute}
	for _, lib := range mpitest.Libraries(b) {
		b.Run(lib.Name, func(b *testing.B) {
			var result mpitest.Result
			for b.Loop() {
				result = lib.Exec(b, job, program, name)
			}
			if result.ExitCode != 0 {
				b.Fatal(result.Output)
			}
			b.ReportMetric(0, "ns/op")
			for line := range strings.Lines(result.Output) {
				var (
					figure float64
					unit   string
				)
				if _, err := fmt.Sscanf(line, "figure %g %s", &figure, &unit); err == nil {
					b.ReportMetric(figure, unit)
				}
			}
		})
	}
}

func BenchmarkLongWait(b *testing.B)     { measure(b, "long") }
func BenchmarkPromptReply(b *testing.B)  { measure(b, "prompt") }
func BenchmarkLateTransfer(b *testing.B) { measure(b, "late") }
func BenchmarkValue(b *testing.B)        { measure(b, "value") }
func BenchmarkPool(b *testing.B)         { measure(b, "pool") }
