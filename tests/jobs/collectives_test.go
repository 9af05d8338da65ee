package jobs

import (
	"slices"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

// With four ranks, some block passes through a rank that is neither its sender nor its receiver.
func TestPersistentCollectivesOnFourRanks(t *testing.T) {
	mpitest.Run(t, 4, func(t *testing.T, world mpi.Comm) {
		const root = 1
		rank := world.Rank()
		own, gathered, everywhere, inPlace, scattered := make([]int, 2), make([]int, 8), make([]int, 8), make([]int, 8), make([]int, 2)
		requests := []mpi.Request{
			expect.MustIfSupported(world.GatherInit(mpi.Slice(own), mpi.Slice(gathered), root, mpi.InfoNull))(t),
			expect.Must(world.AllgatherInit(mpi.Slice(own), mpi.Slice(everywhere), mpi.InfoNull))(t),
			expect.Must(world.AllgatherInit(mpi.InPlace, mpi.Slice(inPlace), mpi.InfoNull))(t),
			expect.Must(world.ScatterInit(mpi.Slice(gathered), mpi.Slice(scattered), root, mpi.InfoNull))(t),
		}
		for round := 10; round <= 20; round += 10 {
			want := make([]int, 8)
			for i := range want {
				want[i] = round + i
			}
			copy(own, want[2*rank:])
			copy(inPlace[2*rank:], own)
			for _, request := range requests {
				must(t, request.Start())
				expect.Must(request.Wait())(t)
			}
			expect.Equal(t, [][]int{everywhere, inPlace, scattered}, [][]int{want, want, own})
			expect.Equal(t, slices.Equal(gathered, want), rank == root)
		}
		for _, request := range requests {
			must(t, request.Free())
		}
	})
}

func TestPollingAnUnevenAllgather(t *testing.T) {
	mpitest.Run(t, 3, func(t *testing.T, world mpi.Comm) {
		const long = 1 << 14
		counts, rank := []int{0, long, long + 1}, world.Rank()
		own, want := slices.Repeat([]int{rank}, counts[rank]), append(slices.Repeat([]int{1}, long), slices.Repeat([]int{2}, long+1)...)
		for _, send := range []mpi.Buffer{mpi.Slice(own), mpi.InPlace} {
			all := make([]int, len(want))
			if send == mpi.InPlace {
				copy(all[rank/2*long:], own)
			}
			expect.Must(expect.Must(world.Iallgatherv(send, mpi.Slice(all), counts, nil))(t).WaitContext(t.Context()))(t)
			expect.Equal(t, slices.Equal(all, want), true)
		}
	})
}
