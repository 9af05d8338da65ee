package messaging_test

import (
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	. "github.com/mpigen/mpigen/generated/mpif08"
	. "github.com/mpigen/mpigen/tests/internal/expect"
)

// These calls have no ierror, so a failure panics.

func f08Messages(t *testing.T, world mpi.Comm) {
	rank, peer, _ := ring(world)
	requests, statuses, in := make([]MPI_Request, 3), make([]MPI_Status, 3), blanks(3)
	for tag := range requests {
		MPI_Irecv(in[tag:], 1, MPI_INTEGER8, 0, tag, MPI_COMM_SELF, &requests[tag])
	}
	var index, count int
	indices := make([]int, 3)
	sendToSelf(t, 2, 7)
	MPI_Waitany(3, requests, &index, &statuses[0])
	Equal(t, []int{index, statuses[0].MPI_SOURCE, statuses[0].MPI_TAG}, []int{3, 0, 2})
	sendToSelf(t, 0, 5)
	MPI_Testsome(3, requests, &count, indices, MPI_STATUSES_IGNORE)
	Equal(t, indices[:count], []int{1})
	sendToSelf(t, 1, 6)
	MPI_Waitall(3, requests, statuses)
	MPI_Get_count(&statuses[1], MPI_BYTE, &count)
	Equal(t, append(in, count), []int{5, 6, 7, 8})
	Equal(t, requests, []MPI_Request{MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL})

	var message MPI_Message
	MPI_Send_init(&rank, 1, MPI_INTEGER8, peer, 0, MPI_COMM_WORLD, &requests[0])
	MPI_Startall(1, requests)
	MPI_Mprobe(peer, 0, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE)
	MPI_Mrecv(in, 1, MPI_INTEGER8, &message, MPI_STATUS_IGNORE)
	MPI_Wait(&requests[0], MPI_STATUS_IGNORE)
	MPI_Request_free(&requests[0])
	Equal(t, in[0] == peer && message == MPI_MESSAGE_NULL && requests[0] == MPI_REQUEST_NULL, true)

	MPI_Grequest_start(func(state Aint, s *MPI_Status, _ *int) { s.MPI_TAG = state }, nil, nil, 42, &requests[0])
	MPI_Grequest_complete(requests[0])
	MPI_Wait(&requests[0], &statuses[0])
	Equal(t, statuses[0].MPI_TAG, 42)
}

func f08Collectives(t *testing.T, world mpi.Comm) {
	r, i8, comm := world.Rank(), MPI_INTEGER8, MPI_COMM_WORLD
	out, ones, types := sequence(10*r, 7), []int{1, 1}, []MPI_Datatype{i8, i8}
	fills(t, func(in []int) { MPI_Alltoall(out, 2, i8, in, 2, i8, comm) }, 2*r, 2*r+1, 10+2*r, 11+2*r)
	fills(t, func(in []int) { in[r] = r + 5; MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 1, i8, comm) }, 5, 6)
	fills(t, func(in []int) { MPI_Reduce_scatter(out, in, ones, i8, MPI_SUM, comm) }, 10+2*r)
	var request MPI_Request
	fills(t, func(in []int) {
		MPI_Ialltoallw(out, ones, []int{0, 8}, types, in, ones, []int{8, 0}, types, comm, &request)
		MPI_Wait(&request, MPI_STATUS_IGNORE)
	}, 10+r, r)

	var op MPI_Op
	MPI_Op_create(func(in, inout []int, length int, datatype MPI_Datatype) {
		Equal(t, datatype, i8)
		for k := range length {
			inout[k] = in[k] - inout[k]
		}
	}, false, &op)
	fills(t, func(in []int) { MPI_Allreduce(out, in, 2, i8, op, comm) }, -10, -10)
	MPI_Op_free(&op)
	Equal(t, op, MPI_OP_NULL)
}

func f08Datatypes(t *testing.T, world mpi.Comm) {
	var record MPI_Datatype
	fields := []MPI_Datatype{MPI_INT8_T, MPI_DOUBLE_PRECISION}
	MPI_Type_create_struct(2, []int{1, 3}, []Aint{0, 8}, fields, &record)
	MPI_Type_commit(&record)
	p := sample(world.Rank())
	MPI_Bcast(&p, 1, record, 1, MPI_COMM_WORLD)
	want := sample(world.Rank())
	want.Kind, want.Position = sample(1).Kind, sample(1).Position
	Equal(t, p, want)
	got := make([]MPI_Datatype, 2)
	MPI_Type_get_contents(record, 3, 2, 2, make([]int, 3), make([]Aint, 2), got)
	Equal(t, got, fields)
	MPI_Type_free(&record)
	Equal(t, record, MPI_DATATYPE_NULL)
}

func f08Communicators(t *testing.T, world mpi.Comm) {
	var all, last MPI_Group
	var comm MPI_Comm
	MPI_Comm_group(MPI_COMM_WORLD, &all)
	MPI_Group_incl(all, 1, []int{1}, &last)
	MPI_Comm_create(MPI_COMM_WORLD, last, &comm)
	if Equal(t, comm == MPI_COMM_NULL, world.Rank() == 0); comm != MPI_COMM_NULL {
		MPI_Comm_free(&comm)
	}
	MPI_Group_free(&all)
	MPI_Group_free(&last)
	MPI_Cart_create(MPI_COMM_WORLD, 1, []int{2}, []bool{true}, false, &comm)
	fills(t, func(in []int) {
		MPI_Neighbor_allgather([]int{world.Rank()}, 1, MPI_INTEGER8, in, 1, MPI_INTEGER8, comm)
	}, 1-world.Rank(), 1-world.Rank())
	MPI_Comm_free(&comm)
	Equal(t, comm == MPI_COMM_NULL && all == MPI_GROUP_NULL, true)
}

func f08Errors(t *testing.T, world mpi.Comm) {
	_, peer, _ := ring(world)
	requests, statuses := make([]MPI_Request, 1), make([]MPI_Status, 1)
	var code, class int
	MPI_Irecv(blanks(1), 1, MPI_INTEGER8, peer, 0, MPI_COMM_WORLD, &requests[0])
	MPI_Send(blanks(2), 2, MPI_INTEGER8, peer, 0, MPI_COMM_WORLD)
	MPI_Waitall(1, requests, statuses, &code)
	MPI_Error_class(code, &class)
	Equal(t, []int{class, statuses[0].MPI_ERROR}, []int{MPI_ERR_IN_STATUS, MPI_ERR_TRUNCATE})
	Equal(t, requests[0], MPI_REQUEST_NULL)

	defer func() { Is(t, errorOf(recover()), mpi.ErrBuffer) }()
	MPI_Send(blanks(1), 2, MPI_INTEGER8, peer, 0, MPI_COMM_WORLD)
}

func f08AllocatesNothing(t *testing.T, world mpi.Comm) {
	_, peer, _ := ring(world)
	out, in, i8 := blanks(2), blanks(2), MPI_INTEGER8
	requests := make([]MPI_Request, 2)
	MPI_Recv_init(in, 2, i8, peer, 0, MPI_COMM_WORLD, &requests[0])
	MPI_Send_init(out, 2, i8, peer, 0, MPI_COMM_WORLD, &requests[1])
	defer MPI_Request_free(&requests[0])
	defer MPI_Request_free(&requests[1])
	allocatesNothing(t, map[string]func(){
		"persistent":    func() { MPI_Startall(2, requests); MPI_Waitall(2, requests, MPI_STATUSES_IGNORE) },
		"MPI_Allreduce": func() { MPI_Allreduce(out, in, 2, i8, MPI_MAX, MPI_COMM_WORLD) },
		"with ierror": func() {
			var code int
			var status MPI_Status
			MPI_Sendrecv_replace(in, 2, i8, peer, 1, peer, 1, MPI_COMM_WORLD, &status, &code)
		},
	})
}
