package plain

import (
	"errors"
	"math"

	"github.com/mpigen/mpigen/generated/mpi"
)

// intLimit is the greatest count or displacement of a v collective in a library without
// large counts. Tests lower it.
var intLimit = math.MaxInt32

// A share says which elements go to a rank, or come from it.
type share func(rank int) (count, offset int)

func each(counts, offsets []int) share {
	return func(rank int) (int, int) {
		if len(counts) == 0 {
			return 0, 0
		}
		return counts[rank], offsets[rank]
	}
}

func toAll(count int) share { return func(int) (int, int) { return count, 0 } }

func only(root, count int) share {
	return func(rank int) (int, int) {
		if rank != root {
			return 0, 0
		}
		return count, 0
	}
}

// moveWide is any v collective past intLimit. It is MPI_Alltoallw, with each count and
// offset inside a datatype, where they have 64 bits in every library.
func moveWide[T any](c *call, sent []T, to share, got []T, from share) (err error) {
	element, err := mpi.TypeOf[T]()
	var made []mpi.Datatype
	keep := func(t mpi.Datatype, failure error) mpi.Datatype {
		if err = errors.Join(err, failure); failure == nil {
			made = append(made, t)
		}
		return t
	}
	describe := func(s share) (counts []int, types []mpi.Datatype) {
		counts, types = make([]int, c.size), make([]mpi.Datatype, c.size)
		for rank := range types {
			types[rank] = element
			if count, offset := s(rank); count > 0 && err == nil {
				run := keep(element.Contiguous(count))
				counts[rank], types[rank] = 1, keep(mpi.Committed(run.CreateHindexed([]int{1}, []int{offset * c.width})))
			}
		}
		return counts, types
	}
	sendCounts, sendTypes := describe(to)
	recvCounts, recvTypes := describe(from)
	if zeros := make([]int, c.size); err == nil {
		err = c.comm.Alltoallw(mpi.Slice(sent), sendCounts, zeros, sendTypes, mpi.Slice(got), recvCounts, zeros, recvTypes)
	}
	for _, t := range made {
		err = errors.Join(err, t.Free())
	}
	return err
}
