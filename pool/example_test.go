package pool_test

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/pool"
)

func square(_ context.Context, x int) (int, error) { return x * x, nil }

func ExampleMap() {
	mpi.Main(func(world mpi.Comm) error {
		squares, err := pool.Map(context.Background(), world, []int{1, 2, 3}, square)
		if world.Rank() == 0 {
			fmt.Println(squares)
		}
		return err
	})
}

func ExampleStream() {
	mpi.Main(func(world mpi.Comm) error {
		inputs, done := []int{1, 2, 3}, 0
		// Every rank runs the loop, but only rank 0 gets results.
		for result, err := range pool.Stream(context.Background(), world, inputs, square) {
			if err != nil {
				return err
			}
			done++
			fmt.Printf("%d/%d: rank %d squared %d to %d\n", done, len(inputs), result.Rank, inputs[result.Index], result.Value)
		}
		return nil
	})
}

func ExampleRun() {
	mpi.Main(func(world mpi.Comm) error {
		options := pool.Options{Retries: 1, Journal: "squares.journal", Progress: os.Stderr}
		// Only rank 0 calls the last argument.
		return pool.Run(context.Background(), world, square, options, func(e *pool.Executor[int, int]) error {
			for future := range e.Feed(slices.Values([]int{2, 3})) {
				y, err := future.Wait()
				if fmt.Println(future.Input, y, err); err == nil && y < 1000 {
					e.Submit(y)
				}
			}
			return nil
		})
	})
}
