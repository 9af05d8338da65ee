//go:build !race

package plain_test

import (
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/plain"
)

// The race detector makes pools drop what they are given.
func TestReuseAllocatesNothing(t *testing.T) {
	mpitest.Job{Ranks: 2, Unchecked: true, Env: []string{"GOGC=100"}}.Run(t, func(t *testing.T, world mpi.Comm) {
		var (
			data, counts = make([]float64, 100), []int{30, 70}
			parts        *plain.Parts[float64]
			got          []float64
		)
		equal(t, testing.AllocsPerRun(10, func() {
			parts = must(plain.Alltoall(world, data, counts, parts))
			parts = must(plain.Allgather(world, data, parts))
			parts = must(plain.Gather(world, data, 1, parts))
			got = must(plain.Scatter(world, data, counts, 0, got))
			got = must(plain.Bcast(world, got, 0))
			must(plain.Exscan(world, must(plain.Allreduce(world, 1.5, mpi.Sum)), mpi.Sum))
			must(plain.Reduce(world, 1, mpi.Sum, 0))
		}), 0)
	})
}
