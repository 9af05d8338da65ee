// Extension calls procedures that are no part of the standard. Their bindings, in
// generated/mpix, come from the man pages in pages.
//
//	go generate ./examples/extension && go build ./examples/extension && mpiexec -n 2 ./extension
package main

//go:generate go run github.com/mpigen/mpigen/cmd/mpigen -specs pages -out generated

import (
	"errors"
	"fmt"

	"github.com/mpigen/mpigen/examples/extension/generated/mpix"
	"github.com/mpigen/mpigen/generated/mpi"
)

func main() { mpi.Main(run) }

func run(world mpi.Comm) error {
	for _, ask := range []func(mpi.Comm) (string, error){cuda, runs, revoke} {
		answer, err := ask(world)
		// Each library has its own extensions, so any of them may be missing.
		if failure, ok := errors.AsType[*mpi.Error](err); ok && errors.Is(err, errors.ErrUnsupported) {
			answer = "this library lacks " + failure.Procedure
		} else if err != nil {
			return err
		}
		if world.Rank() == 0 {
			fmt.Println(answer)
		}
	}
	return nil
}

func cuda(mpi.Comm) (string, error) {
	answer, err := mpix.QueryCudaSupport()
	return fmt.Sprint("buffers may lie in CUDA memory: ", answer == 1), err
}

func runs(mpi.Comm) (string, error) {
	column, err := mpi.Committed(mpi.Double.Vector(5, 1, 10))
	if err != nil {
		return "", err
	}
	count, bytes, err := mpix.TypeIovLen(column, 1000)
	return fmt.Sprintf("a column has %d bytes in %d runs", bytes, count), errors.Join(err, column.Free())
}

func revoke(world mpi.Comm) (string, error) {
	// MPICH lacks this one, and its MPIX_Comm_revoke can abort the job.
	before, err := mpix.CommIsRevoked(world)
	if err != nil {
		return "", err
	}
	comm, err := mpi.CommSelf.Dup()
	if err != nil {
		return "", err
	}
	if err := mpix.CommRevoke(comm); err != nil {
		return "", err
	}
	after, err := mpix.CommIsRevoked(comm)
	return fmt.Sprintf("revoked: the world %t, our own communicator %t", before, after), errors.Join(err, comm.Free())
}
