// Solver is the program of docs/debugging.md. It has a wrong tag, and divides its rows unevenly.
package main

import (
	"flag"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
)

var tag = flag.Int("tag", 18, "the tag to receive; 17 is right")

func main() {
	flag.Parse()
	mpi.Main(solve)
}

func solve(world mpi.Comm) error {
	rank, size := world.Rank(), world.Size()
	edge, halo, residual := make([]float64, 4096), make([]float64, 4096), 0.0
	for range 50 {
		sent, err := world.Isend(mpi.Slice(edge), (rank+1)%size, 17)
		if err != nil {
			return err
		}
		if _, err := world.Recv(mpi.Slice(halo), (rank+size-1)%size, *tag); err != nil {
			return err
		}
		if _, err := sent.Wait(); err != nil {
			return err
		}
		relax(rank)
		if err := world.Allreduce(mpi.InPlace, mpi.Ptr(&residual), mpi.Sum); err != nil {
			return err
		}
	}
	return nil
}

// relax stands for the work on a rank's rows.
func relax(rank int) {
	rows := 10
	if rank == 2 {
		rows = 30
	}
	time.Sleep(time.Duration(rows) * time.Millisecond)
}
