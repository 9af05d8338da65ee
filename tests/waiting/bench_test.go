package waiting

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/mpitest"
)

// measure runs one measurement of testdata/measure on two ranks of each library.
// The program times itself, so the launch is not counted.
func measure(b *testing.B, name string) {
	program := mpitest.Build(b, "./testdata/measure")
	for _, lib := range mpitest.Libraries(b) {
		b.Run(lib.Name, func(b *testing.B) {
			var result mpitest.Result
			for b.Loop() {
				result = lib.Exec(b, mpitest.Job{Ranks: 2}, program, name)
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
