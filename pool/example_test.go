package pool_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/internal/exampletest"
	"github.com/mpigen/mpigen/pool"
)

func TestMain(m *testing.M) { exampletest.Main(m) }

func TestExamples(t *testing.T) { exampletest.Run(t) }

// check stands for a program's own handling of errors.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

// These examples run on one rank, so that each prints all the results. On mpi.CommWorld
// they are the same, and only rank 0 gets results.
var comm = mpi.CommSelf

func square(_ context.Context, x int) (int, error) { return x * x, nil }

func ExampleMap() {
	squares, err := pool.Map(context.Background(), comm, []int{1, 2, 3}, square)
	check(err)
	fmt.Println(squares)
	// Output: [1 4 9]
}

func ExampleStream() {
	inputs := []int{1, 2, 3}
	// Every rank runs the loop, but only rank 0 gets results.
	for result, err := range pool.Stream(context.Background(), comm, inputs, square) {
		check(err)
		fmt.Println(inputs[result.Index], "squared is", result.Value)
	}
	// Unordered output:
	// 1 squared is 1
	// 2 squared is 4
	// 3 squared is 9
}

func ExampleRun() {
	// Only rank 0 calls the last argument.
	check(pool.Run(context.Background(), comm, square, pool.Options{Retries: 1}, func(e *pool.Executor[int, int]) error {
		for future := range e.Feed(slices.Values([]int{2, 10})) {
			y, err := future.Wait()
			if fmt.Println(future.Input, y, err); err == nil && y < 10 {
				e.Submit(y)
			}
		}
		return nil
	}))
	// Unordered output:
	// 2 4 <nil>
	// 10 100 <nil>
	// 4 16 <nil>
}
