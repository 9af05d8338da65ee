package main

import (
	"cmp"
	"slices"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/plain"
)

// sort returns this rank's share of all the ranks' keys, in order. No key of a rank is
// greater than one of the next.
func sort[T cmp.Ordered](comm mpi.Comm, keys []T) ([]T, error) {
	slices.Sort(keys)
	ranks := comm.Size()
	var samples []T
	for k := range min(ranks, len(keys)) {
		samples = append(samples, keys[k*len(keys)/min(ranks, len(keys))])
	}
	all, err := plain.Allgather(comm, samples, nil)
	if err != nil || len(all.Data) == 0 {
		return nil, err
	}
	slices.Sort(all.Data)

	counts, dealt := make([]int, ranks), 0
	for rank := range ranks - 1 {
		counts[rank], _ = slices.BinarySearch(keys[dealt:], all.Data[(rank+1)*len(all.Data)/ranks])
		dealt += counts[rank]
	}
	counts[ranks-1] = len(keys) - dealt
	mine, err := plain.Alltoall(comm, keys, counts, nil)
	if err != nil {
		return nil, err
	}
	slices.Sort(mine.Data)
	return mine.Data, nil
}
