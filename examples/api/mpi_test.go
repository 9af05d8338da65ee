package api_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
)

var world = mpi.CommWorld

// A slice of structs is a buffer too, and a receive may have room to spare.
func Example_sendAndReceive() {
	type particle struct {
		Position [3]float64
		Charge   int8
	}
	other := 1 - world.Rank()
	sent, room := []particle{{Charge: 1}, {Charge: -1}}, make([]particle, 10)
	status, err := world.Sendrecv(mpi.Slice(sent), other, 0, mpi.Slice(room), mpi.AnySource, 0)
	check(err)
	n, err := mpi.CountOf[particle](status)
	check(err)
	fmt.Println(room[:n], status.Source == other)
	// Output: [{[0 0 0] 1} {[0 0 0] -1}] true
}

// A datatype picks a column out of a matrix, with no copy.
func Example_datatype() {
	matrix := []float64{1, 2, 3, 4, 5, 6} // two rows of three
	column, err := mpi.Committed(mpi.Double.Vector(2, 1, 3))
	check(err)
	other, got := 1-world.Rank(), make([]float64, 2)
	_, err = world.Sendrecv(mpi.SliceAs(matrix[1:], 1, column), other, 0, mpi.Slice(got), other, 0)
	check(err)
	check(column.Free())
	fmt.Println(got)
	// Output: [2 5]
}

func Example_errors() {
	err := world.Send(mpi.Slice([]int{1}), 99, 0)
	fmt.Println(errors.Is(err, mpi.ErrRank))
	if failure, ok := errors.AsType[*mpi.Error](err); ok {
		fmt.Println(failure.Procedure)
	}
	// Output:
	// true
	// MPI_Send
}

func Example_errorHandler() {
	comm, err := world.Dup()
	check(err)
	failures := 0
	counter, err := mpi.CommCreateErrhandler(func(mpi.Comm, error) { failures++ })
	check(err)
	check(comm.SetErrhandler(counter))
	check(counter.Free()) // comm keeps it alive

	err = comm.Send(mpi.Slice([]int{1}), 99, 0)
	fmt.Println(failures, errors.Is(err, mpi.ErrRank))
	check(comm.Free())
	// Output: 1 true
}

func Example_requests() {
	other, got := 1-world.Rank(), make([]int, 3)
	receiving, err := world.Irecv(mpi.Slice(got), other, 0)
	check(err)
	sending, err := world.Isend(mpi.Slice([]int{1, 2, 3}), other, 0)
	check(err)
	check(mpi.Waitall([]mpi.Request{receiving, sending}, nil))
	fmt.Println(got)
	// Output: [1 2 3]
}

// Nobody sends this message, so the wait times out.
func Example_context() {
	var answer int
	request, err := world.Irecv(mpi.Ptr(&answer), mpi.AnySource, 42)
	check(err)
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Millisecond)
	defer cancel()
	if _, err := request.WaitContext(ctx); errors.Is(err, context.DeadlineExceeded) {
		check(request.Cancel())
		status, err := request.Wait()
		check(err)
		fmt.Println(status.TestCancelled()) // false if the message came after all
	}
	// Output: true <nil>
}

func Example_select() {
	request, err := world.Ibarrier()
	check(err)
	select {
	case <-request.Done():
		fmt.Println("everyone is here")
	case <-time.After(time.Minute):
		fmt.Println("still waiting")
	}
	_, err = request.Wait()
	check(err)
	// Output: everyone is here
}

func Example_collectives() {
	sums := []int{1, world.Rank()}
	check(world.Allreduce(mpi.InPlace, mpi.Slice(sums), mpi.Sum))

	var all []int // only the root needs room
	if world.Rank() == 0 {
		all = make([]int, world.Size())
	}
	square := (world.Rank() + 2) * (world.Rank() + 2)
	check(world.Gather(mpi.Ptr(&square), mpi.Slice(all), 0))

	shared := make([]int, world.Size())
	copy(shared, all)
	check(world.Bcast(mpi.Slice(shared), 0))
	fmt.Println(sums, shared)
	// Output: [2 1] [4 9]
}

func Example_reduction() {
	type span struct{ Low, High float64 }
	cover, err := mpi.OpCreate(func(in, inout []span) {
		for i, s := range in {
			inout[i] = span{min(s.Low, inout[i].Low), max(s.High, inout[i].High)}
		}
	}, true)
	check(err)
	s := span{float64(world.Rank()), float64(world.Rank()) + 0.5}
	check(world.Allreduce(mpi.InPlace, mpi.Ptr(&s), cover))
	check(cover.Free())
	fmt.Println(s)
	// Output: {0 1.5}
}

// Each rank writes into its own slot on every rank.
func Example_window() {
	slots := make([]float64, world.Size())
	win, err := world.WinCreate(mpi.Slice(slots), mpi.InfoNull)
	check(err)
	check(win.Fence(0))
	mine := 10 + float64(world.Rank())
	for target := range world.Size() {
		check(win.Put(mpi.Ptr(&mine), target, world.Rank(), 1, mpi.Double))
	}
	check(win.Fence(0))
	check(win.Free())
	fmt.Println(slots)
	// Output: [10 11]
}

func Example_attributes() {
	key, err := mpi.CommCreateKeyval(nil, func(_ mpi.Comm, _ mpi.CommKeyval, value any) error {
		fmt.Println("dropping", value)
		return nil
	})
	check(err)
	comm, err := world.Dup()
	check(err)
	check(comm.SetAttr(key, map[string]int{"level": 3}))
	fmt.Println(comm.GetAttr(key))
	check(comm.Free())
	check(key.Free())
	// Output:
	// map[level:3] true <nil>
	// dropping map[level:3]
}

// C code casts the handle to MPI_Comm, and Fortran takes the integer as it is.
func Example_foreignHandles() {
	handle, err := world.ToC()
	check(err)
	fromC, err := mpi.CommFromC(handle)
	check(err)
	integer, err := world.C2f()
	check(err)
	fromFortran, err := mpi.CommF2c(integer)
	check(err)
	fmt.Println(fromC == world, fromFortran == world)
	// Output: true true
}
