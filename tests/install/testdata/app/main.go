// App is a user's program: it calls the published bindings, and some of its own.
package main

import (
	"context"
	"fmt"

	"example.com/app/generated/mpix"
	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/generated/mpif"
	"github.com/mpigen/mpigen/pool"
)

func main() {
	mpi.Main(func(world mpi.Comm) error {
		squares, err := pool.Map(context.Background(), world, []int{1, 2, 3}, func(_ context.Context, x int) (int, error) {
			return x * x, nil
		})
		if err != nil {
			return err
		}
		var size, ierror int
		mpif.MPI_COMM_SIZE(mpif.MPI_COMM_WORLD, &size, &ierror)
		// No library has this extension.
		missing := mpix.CommGreet(world)
		if world.Rank() == 0 {
			fmt.Printf("%d ranks; squares %v; %v\n", size, squares, missing)
		}
		return nil
	})
}
