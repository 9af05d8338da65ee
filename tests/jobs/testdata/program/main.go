// Program prints the size of its world. With "fail", rank 1 then fails.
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
		return world.Barrier()
	})
}
