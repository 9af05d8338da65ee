// Command peer is rank 0 of a job whose rank 1 is peer.c. It prints what it gets.
package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/mpigen/mpigen/generated/mpi"
)

type particle struct {
	Kind     int8
	Position [3]float64
	ID       int32
	Alive    bool
}

func main() {
	mpi.Main(func(world mpi.Comm) error {
		comm, err := world.Dup()
		return errors.Join(err, messages(comm), structs(comm), collectives(comm), comm.Free())
	})
}

func messages(comm mpi.Comm) error {
	text := make([]byte, 6)
	status, err := comm.Sendrecv(mpi.Slice([]int{-1, math.MaxInt}), 1, 7, mpi.Slice(text), mpi.AnySource, mpi.AnyTag)
	fmt.Printf("message: %s %d %d\n", text, status.Source, status.Tag)
	return err
}

func structs(comm mpi.Comm) error {
	particles := []particle{{1, [3]float64{1, 2, 3}, -10, false}, {2, [3]float64{0, 0.5, 0.25}, -20, true}}
	err := errors.Join(comm.Send(mpi.Slice(particles), 1, 0), comm.Bcast(mpi.Slice(particles), 1))
	fmt.Println("structs:", particles)
	return err
}

func collectives(comm mpi.Comm) error {
	vector, all, difference := [3]float64{1, 2, 3}, make([]int32, 3), 10
	best := struct {
		Value float64
		Index int32
	}{4.5, 0}
	subtract, opErr := mpi.OpCreate(func(in, inout []int) { inout[0] = in[0] - inout[0] }, false)
	request, err := comm.Iallreduce(mpi.InPlace, mpi.Ptr(&vector), mpi.Sum)
	err = errors.Join(opErr, err, mpi.Waitall([]mpi.Request{request}, nil),
		comm.Allreduce(mpi.InPlace, mpi.Ptr(&best), mpi.Maxloc),
		comm.Allgatherv(mpi.Slice([]int32{4}), mpi.Slice(all), []int{1, 2}, nil),
		comm.Allreduce(mpi.InPlace, mpi.Ptr(&difference), subtract),
		subtract.Free())
	fmt.Println("collectives:", vector, best, all, difference)
	return err
}
