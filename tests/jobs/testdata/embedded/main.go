// Embedded links the library, and starts and ends MPI from C.
package main

/*
// Position-dependent code makes the linker copy Open MPI's handles into the executable.
#cgo amd64 CFLAGS: -fno-pic
#include <mpi.h>
#include <stdint.h>
static int start(void) { return MPI_Init(0, 0); }
static uintptr_t world(void) { return (uintptr_t)MPI_COMM_WORLD; }
static int end(void) { return MPI_Barrier(MPI_COMM_WORLD) || MPI_Finalize(); }
*/
import "C"

import (
	"fmt"
	"log"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
)

func main() {
	if C.start() != 0 {
		log.Fatal("MPI_Init failed")
	}
	rank := 0
	mpi.Main(func(world mpi.Comm) error {
		rank = world.Rank()
		if raw, err := world.ToC(); err != nil || raw != uintptr(C.world()) {
			return fmt.Errorf("the world is %#x, %v; C has %#x", raw, err, C.world())
		}
		sum := []int{1}
		if err := world.Allreduce(mpi.InPlace, mpi.Slice(sum), mpi.Sum); err != nil || sum[0] != 2 {
			return fmt.Errorf("the sum is %d, %v", sum[0], err)
		}
		return nil
	})
	if C.end() != 0 {
		log.Fatal("Main did not leave C's world running")
	}
	if mpi.CommWorld.Barrier() == nil {
		log.Fatal("a call after C's MPI_Finalize succeeded")
	}
	if rank == 0 {
		time.Sleep(300 * time.Millisecond) // the other rank's exit must not end this one
	}
	fmt.Println("done")
}
