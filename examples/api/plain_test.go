package api_test

import (
	"fmt"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/plain"
)

// Package plain works out the counts and makes room.
func Example_slicesOfAnyLength() {
	mine := []int{7, 8, 9}[world.Rank():]
	all, err := plain.Allgather(world, mine, nil)
	check(err)
	total, err := plain.Allreduce(world, len(mine), mpi.Sum)
	check(err)
	fmt.Println(all.Data, all.Of(1), total)
	// Output: [7 8 9 8 9] [8 9] 5
}
