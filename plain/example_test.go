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

func ExampleAlltoall() {
	// Odd numbers go to rank 1, and the rest to rank 0.
	numbers, counts := []int{2, 4, 6, 1}, []int{3, 1}
	mine, err := plain.Alltoall(world, numbers, counts, nil)
	check(err)
	most, err := plain.Allreduce(world, len(mine.Data), mpi.Max)
	check(err)
	fmt.Println(mine.Ranks, most)
	// Output: [0 1] 6
}

func ExampleExchange() {
	next := (world.Rank() + 1) % world.Size()
	got, err := plain.Exchange(world, map[int][]float64{next: {1.5, 2.5}}, nil)
	check(err)
	fmt.Println(len(got.Ranks), got.Data)
	// Output: 1 [1.5 2.5]
}

func ExampleBlock() {
	fmt.Println(plain.Block(10, 3, 1))
	fmt.Println(plain.Owner(10, 3, 7))
	// Output:
	// 4 7
	// 2
}
