package api_test

import (
	"errors"
	"fmt"

	"github.com/mpigen/mpigen/generated/mpi"
	f "github.com/mpigen/mpigen/generated/mpif"
	f08 "github.com/mpigen/mpigen/generated/mpif08"
)

// Package mpif has integer handles, and every call ends with ierror.
func Example_mpif() {
	var rank, count, ierror int
	var status f.Status
	f.MPI_COMM_RANK(f.MPI_COMM_WORLD, &rank, &ierror)
	sent, got := []int32{1, 2, 3}, make([]int32, 5)
	f.MPI_SENDRECV(sent, 3, f.MPI_INTEGER, 1-rank, 7,
		got, 5, f.MPI_INTEGER, 1-rank, f.MPI_ANY_TAG, f.MPI_COMM_WORLD, &status, &ierror)
	f.MPI_GET_COUNT(&status, f.MPI_INTEGER, &count, &ierror)
	fmt.Println(got[:count], status[f.MPI_TAG], ierror == f.MPI_SUCCESS)
	// Output: [1 2 3] 7 true
}

// A callback has Fortran's arguments, and an attribute is an address-sized integer.
func Example_mpifAttributes() {
	var comm, key, ierror int
	onDelete := func(_, _ int, value, extraState f.Aint, ierror *int) {
		fmt.Println("dropping", value, extraState)
		*ierror = f.MPI_SUCCESS
	}
	f.MPI_COMM_CREATE_KEYVAL(f.MPI_COMM_NULL_COPY_FN, onDelete, &key, 5, &ierror)
	f.MPI_COMM_DUP(f.MPI_COMM_WORLD, &comm, &ierror)
	f.MPI_COMM_SET_ATTR(comm, key, 1<<40, &ierror)
	f.MPI_COMM_FREE(&comm, &ierror)
	f.MPI_COMM_FREE_KEYVAL(&key, &ierror)
	// Output: dropping 1099511627776 5
}

// Package mpif08 has typed handles, and ierror is optional.
func Example_mpif08() {
	var comm f08.MPI_Comm
	f08.MPI_Comm_dup(f08.MPI_COMM_WORLD, &comm)
	total := 1.5
	f08.MPI_Allreduce(f08.MPI_IN_PLACE, &total, 1, f08.MPI_DOUBLE_PRECISION, f08.MPI_SUM, comm)
	f08.MPI_Comm_free(&comm)
	fmt.Println(total, comm == f08.MPI_COMM_NULL)
	// Output: 3 true
}

// Without ierror, an error panics.
func Example_mpif08Errors() {
	var ierror, class int
	f08.MPI_Barrier(f08.MPI_COMM_NULL, &ierror)
	f08.MPI_Error_class(ierror, &class)
	fmt.Println(class == f08.MPI_ERR_COMM)

	defer func() {
		err, _ := recover().(error)
		fmt.Println(errors.Is(err, mpi.ErrComm))
	}()
	f08.MPI_Barrier(f08.MPI_COMM_NULL)
	// Output:
	// true
	// true
}
