// Attributes uses package ring, a library that keeps its state on the communicators
// that it is given.
//
//	go build ./examples/attributes && mpiexec -n 2 ./attributes
package main

import (
	"fmt"

	"github.com/mpigen/mpigen/examples/attributes/ring"
	"github.com/mpigen/mpigen/generated/mpi"
)

func main() { mpi.Main(run) }

func run(world mpi.Comm) error {
	for team := range 2 {
		comm, err := world.Dup()
		if err != nil {
			return err
		}
		token := comm.Rank()
		for range 2 {
			shifts, err := ring.Shift(comm, mpi.Ptr(&token))
			if err != nil {
				return err
			}
			report(world, "team %d, shift %d: token %d", team, shifts, token)
		}
		if err := comm.Free(); err != nil {
			return err
		}
		report(world, "team %d is freed", team)
	}
	return nil
}

func report(world mpi.Comm, format string, args ...any) {
	if world.Rank() == 0 {
		fmt.Printf("%s; states: %d\n", fmt.Sprintf(format, args...), ring.Live())
	}
}
