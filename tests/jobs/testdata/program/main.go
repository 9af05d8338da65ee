// Program prints the size of its world. With "fail", rank 1 then fails.
// With "ignore-an-error", it makes a call that fails, and goes on.
package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/mpigen/mpigen/generated/mpi"
)

func main() {
	mpi.Main(func(world mpi.Comm) error {
		fmt.Println("my world has", world.Size())
		if world.Rank() == 1 && slices.Contains(os.Args, "fail") {
			return errors.New("the disk is full")
		}
		if slices.Contains(os.Args, "ignore-an-error") {
			fmt.Println("it went on after", world.Send(mpi.Slice([]int{1}), 99, 0))
		}
		return world.Barrier()
	})
}
