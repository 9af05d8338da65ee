// Extension uses MPICH's streams, a type of handle that the standard lacks. Their bindings, in
// generated/mpix, come from the man page in pages. The side pages in side bind the vendors' own pages.
//
//	go generate ./examples/extension && go build ./examples/extension
//	MPIR_CVAR_CH4_RESERVE_VCIS=1 mpiexec -n 2 ./extension
package main

//go:generate go run github.com/mpigen/mpigen/cmd/mpigen -strict -specs pages -out generated

import (
	"errors"
	"fmt"

	"github.com/mpigen/mpigen/examples/extension/generated/mpix"
	"github.com/mpigen/mpigen/generated/mpi"
)

func main() { mpi.Main(run) }

func run(world mpi.Comm) error {
	stream, err := mpix.StreamCreate(mpi.InfoNull)
	if errors.Is(err, errors.ErrUnsupported) {
		fmt.Println("this library has no streams")
		return nil
	}
	if err != nil {
		return err
	}
	comm, err := mpix.StreamCommCreate(world, stream)
	if err != nil {
		return err
	}
	sum := comm.Rank() + 1
	if err := comm.Allreduce(mpi.InPlace, mpi.Ptr(&sum), mpi.Sum); err != nil {
		return err
	}
	found, err := mpix.CommGetStream(comm, 0)
	if err != nil {
		return err
	}
	fmt.Println("the sum is", sum, "on our own stream:", found == stream)
	return errors.Join(comm.Free(), mpix.StreamFree(stream))
}
