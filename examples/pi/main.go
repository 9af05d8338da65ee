// Pi integrates 4/(1+x²) from 0 to 1. Each rank takes its share of the strips, and a
// reduction adds the shares.
//
//	go build ./examples/pi && mpiexec -n 2 ./pi
package main

import (
	"fmt"

	"github.com/mpigen/mpigen/generated/mpi"
)

const strips = 1_000_000

func main() { mpi.Main(run) }

func run(world mpi.Comm) error {
	var share, pi float64
	for i := world.Rank(); i < strips; i += world.Size() {
		x := (float64(i) + 0.5) / strips
		share += 4 / (1 + x*x) / strips
	}
	if err := world.Reduce(mpi.Ptr(&share), mpi.Ptr(&pi), mpi.Sum, 0); err != nil {
		return err
	}
	if world.Rank() == 0 {
		fmt.Printf("pi is %.10f, from %d ranks\n", pi, world.Size())
	}
	return nil
}
