package subject

import (
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
)

func BenchmarkLoop(b *testing.B) {
	mpitest.Benchmark(b, 2, func(b *testing.B, world mpi.Comm) {
		b.ReportAllocs()
		for b.Loop() {
			if err := world.Barrier(); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkSizes(b *testing.B) {
	mpitest.Benchmark(b, 2, func(b *testing.B, world mpi.Comm) {
		for _, name := range []string{"size-1", "size-2", "other"} {
			b.Run(name, func(b *testing.B) {
				b.ReportMetric(float64(100+world.Rank()), "ns/op")
				b.ReportMetric(float64(b.N), "rounds")
			})
		}
	})
}

func BenchmarkFails(b *testing.B) {
	mpitest.Benchmark(b, 2, func(b *testing.B, world mpi.Comm) {
		if world.Rank() == 1 {
			b.Fatal("no way on")
		}
		_ = world.Barrier()
	})
}
