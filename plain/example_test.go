package plain_test

import (
	"fmt"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/internal/exampletest"
	"github.com/mpigen/mpigen/plain"
)

func TestMain(m *testing.M) { exampletest.Main(m) }

func TestExamples(t *testing.T) { exampletest.Run(t) }

var world = mpi.CommWorld

// check stands for a program's own handling of errors.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

// Package plain works out the counts and makes room.
func ExampleAllgather() {
	mine := []int{7, 8, 9}[world.Rank():]
	all, err := plain.Allgather(world, mine, nil)
	check(err)
	total, err := plain.Allreduce(world, len(mine), mpi.Sum)
	check(err)
	fmt.Println(all.Data, all.Of(1), total)
	// Output: [7 8 9 8 9] [8 9] 5
}
