// Package wrong has each mistake beside the right programs that look most like it.
package wrong

import (
	"context"
	"errors"
	"fmt"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/generated/mpif"
	"github.com/mpigen/mpigen/value"
)

func dropped(world mpi.Comm, data []int) error {
	world.Isend(mpi.Slice(data), 1, 0)           // want "request of Isend is dropped"
	_, err := world.Irecv(mpi.Slice(data), 1, 0) // want "request of Irecv is dropped"
	request, err := world.Ibarrier()
	request, err = world.Ibarrier() // want "request of Ibarrier at line 17 is overwritten"
	_, err = request.Wait()
	return err
}

func written(world mpi.Comm, data, other []int) error {
	request, err := world.Isend(mpi.Slice(data), 1, 0)
	if err != nil {
		return err
	}
	other[0] = data[0]
	for i := range data {
		data[i]++ // want "data is written while the Isend at line 24"
	}
	_, err = request.Wait()
	return err
}

func writtenAmongSeveral(world mpi.Comm, data []int) (err error) {
	var count int
	requests := make([]mpi.Request, 2)
	requests[0], err = world.Irecv(mpi.Ptr(&count), 1, 0)
	requests[1], err = world.Isend(mpi.Slice(data), 1, 0)
	count = 1            // want "count is written"
	copy(data[1:], data) // want "data is written"
	return mpi.Waitall(requests, nil)
}

func writtenAfterAppend(world mpi.Comm, data []int, requests []mpi.Request) error {
	request, _ := world.Isend(mpi.Slice(data), 1, 0)
	requests = append(requests, request)
	clear(data) // want "data is written"
	return mpi.Waitall(requests, nil)
}

func rightlyWritten(world mpi.Comm, data, spare []int) {
	part, _ := world.Isend(mpi.Slice(data[:2]), 1, 0)
	data[2] = 1
	_, _ = part.Wait()

	swapped, _ := world.Isend(mpi.Slice(data), 1, 0)
	data, spare = spare, data
	data[0] = 1
	_, _ = swapped.Wait()

	var request mpi.Request
	finish := func() { _, _ = request.Wait() }
	request, _ = world.Isend(mpi.Slice(data), 1, 0)
	finish()
	data[0] = 2

	persistent, _ := world.SendInit(mpi.Slice(data), 1, 0)
	data[0] = 3
	_ = persistent.Start()
}

func oneSide(world mpi.Comm, data []int) error {
	if world.Rank() == 0 {
		fmt.Println("sending")
		return world.Bcast(mpi.Slice(data), 0) // want "Bcast is reached by only some ranks of world"
	}
	return nil
}

func earlyReturn(ctx context.Context, world mpi.Comm) error {
	isRoot := world.Rank() == 0
	if !isRoot {
		return nil
	}
	_, err := value.Gather(ctx, world, 1, 0) // want "value.Gather is reached by only some ranks"
	return err
}

func differentCases(world mpi.Comm, data []int) (err error) {
	switch rank := world.Rank(); rank {
	case 0:
		err = world.Bcast(mpi.Slice(data), 0) // want "Bcast is reached"
	default:
		err = world.Barrier() // want "Barrier is reached"
	}
	return err
}

func fortranStyle() {
	var rank, ierror int
	mpif.MPI_COMM_RANK(mpif.MPI_COMM_WORLD, &rank, &ierror)
	if rank > 0 {
		mpif.MPI_BARRIER(mpif.MPI_COMM_WORLD, &ierror) // want "MPI_BARRIER is reached"
	}
}

func bothSides(world, half mpi.Comm, data []int) (err error) {
	rank := world.Rank()
	if rank > 100 {
		return errors.New("too many ranks")
	}
	if rank%2 == 0 {
		err = half.Barrier()
	}
	if rank == 0 {
		return world.Reduce(mpi.InPlace, mpi.Slice(data), mpi.Sum, 0)
	}
	return world.Reduce(mpi.Slice(data), mpi.Buffer{}, mpi.Sum, 0)
}

func inTurn(world mpi.Comm) (err error) {
	if world.Rank() == 0 {
		err = world.Barrier()
	}
	if world.Rank() != 0 {
		err = world.Barrier()
	}
	return err
}

func inAHelper(world mpi.Comm) error {
	if world.Rank() == 0 {
		return world.Barrier()
	}
	return inTurn(world)
}

func deferred() {
	defer mpi.Finalize() // want "a deferred Finalize"
	defer func() {
		if err := mpi.Finalize(); err != nil { // want "a deferred Finalize"
			panic(err)
		}
	}()
	defer func() {
		if recover() != nil {
			_ = mpi.CommWorld.Abort(1)
		}
		mpi.Finalize()
	}()
}

func ignored(world mpi.Comm) {
	world.Barrier()              // want "error of the collective Barrier is ignored"
	half, _ := world.Split(0, 0) // want "error of the collective Split is ignored"
	defer half.Free()
	_ = half.Barrier()
	world.Send(mpi.Buffer{}, 1, 0)
}
