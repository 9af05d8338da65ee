package messaging_test

import (
	"slices"
	"testing"
	"unsafe"

	"github.com/mpigen/mpigen/generated/mpi"
	. "github.com/mpigen/mpigen/generated/mpif"
	. "github.com/mpigen/mpigen/tests/internal/expect"
)

// The Fortran-style packages call the typed API, so these tests are of what they convert.
// Package mpif gets one call for each rule, and mpif08 what differs there.
func TestFortranStyle(t *testing.T) {
	run(t, 2, fortranMessages, fortranCompletion, fortranInspection, fortranPersistent, fortranProbes, fortranPartitions, fortranBuffers,
		fortranGeneralized, fortranCollectives, fortranNeighbours, fortranReductions, fortranDatatypes, fortranPacking, fortranGroups,
		fortranCommunicators, fortranGrids, fortranGraphs, fortranGuards,
		f08Messages, f08Collectives, f08Datatypes, f08Communicators, f08Errors)
}

const worldF = MPI_COMM_WORLD

// An ierror checks the outcome of each call when it is asked for the next, and at the end of the test.
type ierror struct {
	t          *testing.T
	code, want int
}

func newIerror(t *testing.T) *ierror {
	e := &ierror{t: t}
	t.Cleanup(e.check)
	return e
}

func (e *ierror) check() {
	e.t.Helper()
	if e.code != e.want {
		e.t.Errorf("the call before this gave %v, want %v", mpi.ErrorCode(e.code), mpi.ErrorCode(e.want))
	}
}

func (e *ierror) ok() *int { e.t.Helper(); return e.is(MPI_SUCCESS) }

func (e *ierror) is(class int) *int {
	e.t.Helper()
	e.check()
	e.code, e.want = blank, class
	return &e.code
}

// skipIfUnsupported is for after the first call of a procedure that not all libraries have.
func (e *ierror) skipIfUnsupported() {
	if e.code == MPI_ERR_UNSUPPORTED_OPERATION {
		e.code = e.want
		e.t.Skip("the library lacks the procedure")
	}
}

func fortranMessages(t *testing.T, world mpi.Comm) {
	e := newIerror(t)
	rank, peer, _ := ring(world)
	var status Status
	var count, request int
	in := []int32{blank, blank, blank}
	MPI_SENDRECV([]int32{int32(rank), 5, 6}, 2, MPI_INTEGER, peer, 4, in, 3, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, worldF, &status, e.ok())
	MPI_GET_COUNT(&status, MPI_INTEGER, &count, e.ok())
	Equal(t, []int{status[MPI_SOURCE], status[MPI_TAG], count}, []int{peer, 4, 2})
	Equal(t, in, []int32{int32(peer), 5, blank})

	// A buffer is a pointer, an array, raw memory, or any of those in an interface.
	var matrix [2][1]float64
	for k, choice := range []any{&matrix[0][0], &matrix, matrix[:], unsafe.Pointer(&matrix)} {
		MPI_IRECV(choice, 1, MPI_DOUBLE_PRECISION, peer, 0, worldF, &request, e.ok())
		MPI_SEND(new(float64(k+1)), 1, MPI_DOUBLE_PRECISION, peer, 0, worldF, e.ok())
		MPI_WAIT(&request, MPI_STATUS_IGNORE, e.ok())
		Equal(t, matrix[0][0], float64(k+1))
		Equal(t, request, MPI_REQUEST_NULL)
	}
	MPI_RECV(in, 3, MPI_INTEGER, MPI_PROC_NULL, 0, worldF, &status, e.ok())
	Equal(t, []int{status[MPI_SOURCE], status[MPI_TAG]}, []int{MPI_PROC_NULL, MPI_ANY_TAG})
}

func (e *ierror) receives(n int) []int {
	requests := make([]int, n)
	for tag := range requests {
		MPI_IRECV(new(int), 1, MPI_INTEGER8, 0, tag, MPI_COMM_SELF, &requests[tag], e.ok())
	}
	return requests
}

func fortranCompletion(t *testing.T, _ mpi.Comm) {
	e := newIerror(t)
	requests, indices, statuses := e.receives(6), make([]int, 6), make([]Status, 6)
	var index, count int
	var flag bool
	MPI_TESTANY(6, requests, &index, &flag, MPI_STATUS_IGNORE, e.ok())
	Equal(t, !flag && index == MPI_UNDEFINED, true)
	MPI_TESTSOME(6, requests, &count, indices, statuses, e.ok())
	Equal(t, count, 0)

	sendToSelf(t, 0, 0)
	MPI_WAITANY(6, requests, &index, &statuses[0], e.ok())
	Equal(t, []int{index, requests[0], statuses[0][MPI_TAG]}, []int{1, MPI_REQUEST_NULL, 0})
	sendToSelf(t, 1, 0)
	sendToSelf(t, 3, 0)
	MPI_WAITSOME(6, requests, &count, indices, statuses, e.ok())
	Equal(t, append(indices[:count:count], requests[3], statuses[1][MPI_TAG]), []int{2, 4, MPI_REQUEST_NULL, 3})

	sendToSelf(t, 2, 0)
	MPI_TESTALL(3, requests, &flag, statuses, e.ok()) // the count leaves out the two that are pending
	Equal(t, flag && requests[2] == MPI_REQUEST_NULL && statuses[2][MPI_TAG] == 2, true)
	MPI_CANCEL(&requests[4], e.ok())
	sendToSelf(t, 5, 0)
	MPI_WAITALL(6, requests, statuses, e.ok())
	MPI_TEST_CANCELLED(&statuses[4], &flag, e.ok())
	Equal(t, flag, true)
	Equal(t, requests, slices.Repeat([]int{MPI_REQUEST_NULL}, 6))

	MPI_WAITANY(6, requests, &index, MPI_STATUS_IGNORE, e.ok())
	MPI_WAITSOME(6, requests, &count, indices, MPI_STATUSES_IGNORE, e.ok())
	Equal(t, []int{index, count}, []int{MPI_UNDEFINED, MPI_UNDEFINED})
}

func fortranInspection(t *testing.T, _ mpi.Comm) {
	e := newIerror(t)
	requests, indices, statuses := e.receives(2), make([]int, 2), make([]Status, 2)
	var index, count int
	var flag bool
	defer func() { sendToSelf(t, 0, 0); MPI_WAITALL(2, requests, MPI_STATUSES_IGNORE, e.ok()) }()
	sendToSelf(t, 1, 0)
	MPI_REQUEST_GET_STATUS(requests[1], &flag, &statuses[0], e.ok())
	Equal(t, flag && statuses[0][MPI_TAG] == 1, true)
	MPI_REQUEST_GET_STATUS_ALL(2, requests, &flag, statuses, e.ok())
	e.skipIfUnsupported()
	Equal(t, flag, false)
	MPI_REQUEST_GET_STATUS_ANY(2, requests, &index, &flag, MPI_STATUS_IGNORE, e.ok())
	MPI_REQUEST_GET_STATUS_SOME(2, requests, &count, indices, statuses, e.ok())
	Equal(t, []int{index, count, indices[0]}, []int{2, 1, 2})

	MPI_STATUS_SET_SOURCE(&statuses[0], MPI_PROC_NULL, e.ok())
	MPI_STATUS_SET_TAG(&statuses[0], MPI_ANY_TAG, e.ok())
	Equal(t, []int{statuses[0][MPI_SOURCE], statuses[0][MPI_TAG]}, []int{MPI_PROC_NULL, MPI_ANY_TAG})
}

func fortranPersistent(t *testing.T, world mpi.Comm) {
	e := newIerror(t)
	rank, peer, _ := ring(world)
	requests, got := make([]int, 2), blank
	MPI_RECV_INIT(&got, 1, MPI_INTEGER8, peer, 0, worldF, &requests[0], e.ok())
	MPI_BSEND_INIT(&rank, 1, MPI_INTEGER8, MPI_PROC_NULL, 0, worldF, &requests[1], e.ok())
	MPI_REQUEST_FREE(&requests[1], e.ok())
	MPI_SEND_INIT(&rank, 1, MPI_INTEGER8, peer, 0, worldF, &requests[1], e.ok())
	made := slices.Clone(requests)
	MPI_STARTALL(1, requests, e.ok())
	MPI_START(&requests[1], e.ok())
	MPI_WAITALL(2, requests, MPI_STATUSES_IGNORE, e.ok())
	Equal(t, requests, made)
	Equal(t, got, peer)
	for k := range requests {
		MPI_REQUEST_FREE(&requests[k], e.ok())
		Equal(t, requests[k], MPI_REQUEST_NULL)
		MPI_START(&made[k], e.is(MPI_ERR_REQUEST))
	}
}

func fortranProbes(t *testing.T, world mpi.Comm) {
	e := newIerror(t)
	rank, peer, _ := ring(world)
	var message, request, got int
	var status Status
	MPI_ISEND(&rank, 1, MPI_INTEGER8, peer, 3, worldF, &request, e.ok())
	MPI_REQUEST_FREE(&request, e.ok())
	MPI_MPROBE(peer, MPI_ANY_TAG, worldF, &message, &status, e.ok())
	MPI_MRECV(&got, 1, MPI_INTEGER8, &message, &status, e.ok())
	Equal(t, []int{got, status[MPI_TAG], message, request}, []int{peer, 3, MPI_MESSAGE_NULL, MPI_REQUEST_NULL})
	MPI_MPROBE(MPI_PROC_NULL, 0, worldF, &message, MPI_STATUS_IGNORE, e.ok())
	Equal(t, message, MPI_MESSAGE_NO_PROC)
	MPI_IMRECV(&got, 1, MPI_INTEGER8, &message, &request, e.ok())
	MPI_WAIT(&request, &status, e.ok())
	Equal(t, []int{message, status[MPI_SOURCE]}, []int{MPI_MESSAGE_NULL, MPI_PROC_NULL})

	MPI_ISENDRECV_REPLACE(&got, 1, MPI_INTEGER8, peer, 0, peer, 0, worldF, &request, e.ok())
	e.skipIfUnsupported()
	MPI_WAIT(&request, &status, e.ok())
	Equal(t, []int{got, status[MPI_SOURCE]}, []int{rank, peer})
}

func fortranPartitions(t *testing.T, world mpi.Comm) {
	e := newIerror(t)
	rank, peer, _ := ring(world)
	requests, in := make([]int, 2), blanks(7)
	MPI_PRECV_INIT(in, 3, 2, MPI_INTEGER8, peer, 0, worldF, MPI_INFO_NULL, &requests[0], e.ok())
	e.skipIfUnsupported()
	MPI_PSEND_INIT(sequence(rank, 7), 3, 2, MPI_INTEGER8, peer, 0, worldF, MPI_INFO_NULL, &requests[1], e.ok())
	MPI_STARTALL(2, requests, e.ok())
	MPI_PREADY(0, requests[1], e.ok()) // partitions count from 0 in Fortran too
	MPI_PREADY_RANGE(1, 1, requests[1], e.ok())
	MPI_PREADY_LIST(1, []int{2, 9}, requests[1], e.ok())
	until(t, func() (arrived bool) { MPI_PARRIVED(requests[0], 2, &arrived, e.ok()); return arrived })
	MPI_WAITALL(2, requests, MPI_STATUSES_IGNORE, e.ok())
	Equal(t, in, append(sequence(peer, 6), blank))
	MPI_REQUEST_FREE(&requests[0], e.ok())
	MPI_REQUEST_FREE(&requests[1], e.ok())
}

func fortranBuffers(t *testing.T, world mpi.Comm) {
	e := newIerror(t)
	room := make([]int32, 20_000)
	MPI_BUFFER_ATTACH(room, 80_001, e.is(MPI_ERR_BUFFER))
	MPI_BUFFER_ATTACH(room, 50_000, e.ok())
	attachment{comm: world}.pass(t)
	var address unsafe.Pointer
	var size int
	MPI_BUFFER_DETACH(&address, &size, e.ok())
	Equal(t, address == unsafe.Pointer(&room[0]) && size == 50_000, true)
}

func fortranGeneralized(t *testing.T, _ mpi.Comm) {
	e := newIerror(t)
	var states []int
	var request, count int
	var status Status
	start := func() {
		MPI_GREQUEST_START(
			func(state Aint, s *Status, ierror *int) {
				s[MPI_TAG] = state
				MPI_STATUS_SET_ELEMENTS(s, MPI_INTEGER, 3, ierror)
			},
			func(state Aint, _ *int) { states = append(states, state) },
			func(state Aint, _ bool, _ *int) { states = append(states, -state) }, 42, &request, e.ok())
	}
	start()
	MPI_CANCEL(&request, e.ok())
	MPI_GREQUEST_COMPLETE(request, e.ok())
	MPI_WAIT(&request, &status, e.ok())
	MPI_GET_ELEMENTS(&status, MPI_INTEGER, &count, e.ok())
	Equal(t, append(states, status[MPI_TAG], count), []int{-42, 42, 42, 3})

	start()
	kept := request
	MPI_REQUEST_FREE(&request, e.ok())
	MPI_GREQUEST_COMPLETE(kept, e.ok())
	Equal(t, append(states, request), []int{-42, 42, 42, MPI_REQUEST_NULL})
}

// fills checks what a call leaves in a buffer, which has room to spare.
func fills(t *testing.T, call func(in []int), want ...int) {
	t.Helper()
	in := blanks(7)
	call(in)
	Equal(t, in, append(want, blanks(7-len(want))...))
}

func fortranCollectives(t *testing.T, world mpi.Comm) {
	const i8 = MPI_INTEGER8
	e, r := newIerror(t), world.Rank()
	out, counts, places, types := sequence(10*r, 7), []int{1, 2}, []int{3, 0}, []int{i8, i8}
	onRoot := func(want ...int) []int { return [][]int{want, nil}[r] }
	fills(t, func(in []int) { in[0], in[1] = r, r; MPI_BCAST(in, 1, i8, 1, worldF, e.ok()) }, 1, r)
	fills(t, func(in []int) { MPI_GATHER(out, 2, i8, in, 2, i8, 0, worldF, e.ok()) }, onRoot(0, 1, 10, 11)...)
	fills(t, func(in []int) { MPI_GATHERV(out, r+1, i8, in, counts, places, i8, 0, worldF, e.ok()) }, onRoot(10, 11, blank, 0)...)
	fills(t, func(in []int) { MPI_SCATTER(out, 2, i8, in, 2, i8, 0, worldF, e.ok()) }, 2*r, 2*r+1)
	fills(t, func(in []int) { MPI_SCATTERV(out, counts, places, i8, in, r+1, i8, 0, worldF, e.ok()) }, [][]int{{3}, {0, 1}}[r]...)
	fills(t, func(in []int) { MPI_ALLGATHER(out, 2, i8, in, 2, i8, worldF, e.ok()) }, 0, 1, 10, 11)
	fills(t, func(in []int) { MPI_ALLGATHERV(out, r+1, i8, in, counts, places, i8, worldF, e.ok()) }, 10, 11, blank, 0)
	fills(t, func(in []int) { MPI_ALLTOALL(out, 2, i8, in, 2, i8, worldF, e.ok()) }, 2*r, 2*r+1, 10+2*r, 11+2*r)
	ones := []int{1, 1}
	fills(t, func(in []int) { MPI_ALLTOALLV(out, ones, []int{0, 1}, i8, in, ones, places, i8, worldF, e.ok()) }, 10+r, blank, blank, r)
	fills(t, func(in []int) {
		MPI_ALLTOALLW(out, ones, []int{0, 8}, types, in, ones, []int{8, 0}, types, worldF, e.ok())
	}, 10+r, r)

	// What counts only at the root, or not at all in place, may be anything.
	const null = MPI_DATATYPE_NULL
	fills(t, func(in []int) { in[r] = r + 5; MPI_ALLGATHER(MPI_IN_PLACE, -1, null, in, 1, i8, worldF, e.ok()) }, 5, 6)
	fills(t, func(in []int) {
		in[0], in[1] = 2*r, 2*r+1
		MPI_ALLTOALLW(MPI_IN_PLACE, nil, nil, nil, in, ones, []int{0, 8}, types, worldF, e.ok())
	}, r, 2+r)
	fills(t, func(in []int) {
		if r == 0 {
			MPI_GATHER(MPI_IN_PLACE, 0, null, in, 1, i8, 0, worldF, e.ok())
		} else {
			MPI_GATHER(out, 1, i8, 0, -1, null, 0, worldF, e.ok())
		}
	}, onRoot(blank, 10)...)
}

func fortranNeighbours(t *testing.T, world mpi.Comm) {
	const i8 = MPI_INTEGER8
	e, r := newIerror(t), world.Rank()
	// Rank 0 sends to both ranks, and rank 1 to none.
	var fan int
	MPI_DIST_GRAPH_CREATE_ADJACENT(worldF, 1, []int{0, 9}, MPI_UNWEIGHTED, 2-2*r, []int{0, 1}, MPI_UNWEIGHTED, MPI_INFO_NULL, false, &fan, e.ok())
	out, ones, types := sequence(10, 7), []int{1, 1}, []int{i8, i8}
	fills(t, func(in []int) { MPI_NEIGHBOR_ALLGATHER(out, 2, i8, in, 2, i8, fan, e.ok()) }, 10, 11)
	fills(t, func(in []int) { MPI_NEIGHBOR_ALLGATHERV(out, 1, i8, in, ones, ones, i8, fan, e.ok()) }, blank, 10)
	fills(t, func(in []int) { MPI_NEIGHBOR_ALLTOALL(out, 2, i8, in, 2, i8, fan, e.ok()) }, 10+2*r, 11+2*r)
	fills(t, func(in []int) { MPI_NEIGHBOR_ALLTOALLV(out, ones, []int{0, 3}, i8, in, ones, ones, i8, fan, e.ok()) }, blank, 10+3*r)
	fills(t, func(in []int) {
		MPI_NEIGHBOR_ALLTOALLW(out, ones, []int{0, 8}, types, in, ones, []int{8}, types, fan, e.ok())
	}, blank, 10+r)
	MPI_COMM_FREE(&fan, e.ok())
}

func fortranReductions(t *testing.T, world mpi.Comm) {
	const i8 = MPI_INTEGER8
	e, r := newIerror(t), world.Rank()
	out, counts := sequence(10*r, 7), []int{1, 2, 9}
	fills(t, func(in []int) { MPI_REDUCE(out, in, 2, i8, MPI_SUM, 1, worldF, e.ok()) }, [][]int{nil, {10, 12}}[r]...)
	fills(t, func(in []int) { in[0] = r; MPI_ALLREDUCE(MPI_IN_PLACE, in, 1, i8, MPI_MAX, worldF, e.ok()) }, 1)
	fills(t, func(in []int) { MPI_SCAN(out[1:], in, 1, i8, MPI_SUM, worldF, e.ok()) }, 1+11*r)
	fills(t, func(in []int) { MPI_REDUCE_LOCAL([]int{5, 6}, in, 1, i8, MPI_SUM, e.ok()) }, 4)
	fills(t, func(in []int) { MPI_REDUCE_SCATTER_BLOCK(out, in, 2, i8, MPI_SUM, worldF, e.ok()) }, 10+4*r, 12+4*r)
	fills(t, func(in []int) { MPI_REDUCE_SCATTER(out, in, counts, i8, MPI_SUM, worldF, e.ok()) }, [][]int{{10}, {12, 14}}[r]...)
	block, varied := slices.Clone(out), slices.Clone(out)
	MPI_REDUCE_SCATTER_BLOCK(MPI_IN_PLACE, block, 2, i8, MPI_SUM, worldF, e.ok())
	MPI_REDUCE_SCATTER(MPI_IN_PLACE, varied, counts, i8, MPI_SUM, worldF, e.ok())
	Equal(t, []int{block[1], varied[r]}, []int{12 + 4*r, 10 + 4*r})

	best := []float64{float64(5 - r), float64(r)}
	MPI_ALLREDUCE(MPI_IN_PLACE, best, 1, MPI_2DOUBLE_PRECISION, MPI_MINLOC, worldF, e.ok())
	Equal(t, best, []float64{4, 1})

	var op, pair int
	MPI_TYPE_CONTIGUOUS(2, i8, &pair, e.ok())
	MPI_TYPE_COMMIT(&pair, e.ok())
	MPI_OP_CREATE(func(in, inout []int, length, datatype int) {
		Equal(t, []int{len(in), datatype}, []int{2 * length, pair})
		for k := range in {
			inout[k] = in[k] - inout[k]
		}
	}, false, &op, e.ok())
	fills(t, func(in []int) { MPI_ALLREDUCE(out, in, 2, pair, op, worldF, e.ok()) }, -10, -10, -10, -10)
	MPI_OP_FREE(&op, e.ok())
	MPI_TYPE_FREE(&pair, e.ok())
	Equal(t, []int{op, pair}, []int{MPI_OP_NULL, MPI_DATATYPE_NULL})
}

func fortranGuards(t *testing.T, _ mpi.Comm) {
	const i8 = MPI_INTEGER8
	e, two, made := newIerror(t), blanks(2), 0
	MPI_SEND(two, 3, i8, 0, 0, worldF, e.is(MPI_ERR_BUFFER))
	MPI_SEND(two, -1, i8, 0, 0, worldF, e.is(MPI_ERR_COUNT))
	MPI_SEND([]int64{1, 2}, 1, MPI_INTEGER, 0, 0, worldF, e.is(MPI_ERR_TYPE))
	MPI_SEND(5, 1, i8, 0, 0, worldF, e.is(MPI_ERR_BUFFER))
	MPI_SEND([]string{"x"}, 1, MPI_BYTE, 0, 0, worldF, e.is(MPI_ERR_TYPE))
	MPI_SEND(two, 1, worldF, 0, 0, worldF, e.is(MPI_ERR_TYPE))
	MPI_SEND(two, 1, i8, 0, 0, 123456, e.is(MPI_ERR_COMM))
	MPI_ALLGATHER(blanks(2), 2, i8, blanks(3), 2, i8, worldF, e.is(MPI_ERR_BUFFER))
	MPI_ALLGATHER(blanks(2), 2, i8, blanks(4), 1, i8, worldF, e.is(MPI_ERR_BUFFER))
	MPI_ALLTOALL(two, 1<<62, i8, blanks(2), 1<<62, i8, worldF, e.is(MPI_ERR_BUFFER))
	MPI_ALLTOALLW(two, []int{1, 1}, []int{0, 9}, []int{i8, i8}, blanks(2), []int{1, 1}, []int{0, 8}, []int{i8, i8}, worldF, e.is(MPI_ERR_BUFFER))
	MPI_REDUCE_SCATTER(two, blanks(2), []int{2, 1}, i8, MPI_SUM, worldF, e.is(MPI_ERR_BUFFER))
	MPI_WAITALL(3, make([]int, 2), MPI_STATUSES_IGNORE, e.is(MPI_ERR_ARG))
	MPI_WAITALL(-1, nil, MPI_STATUSES_IGNORE, e.is(MPI_ERR_COUNT))
	MPI_WAITSOME(2, make([]int, 2), &made, make([]int, 1), MPI_STATUSES_IGNORE, e.is(MPI_ERR_ARG))
	MPI_TYPE_INDEXED(2, two[:1], two, i8, &made, e.is(MPI_ERR_ARG))
	MPI_PACK(two, 1, i8, make([]byte, 8), 9, &made, worldF, e.is(MPI_ERR_ARG))
}

func fortranAllocatesNothing(t *testing.T, world mpi.Comm) {
	const i8 = MPI_INTEGER8
	_, peer, _ := ring(world)
	e, out, in, ones, types := newIerror(t), blanks(2), blanks(4), []int{1, 1}, []int{i8, i8}
	places := []int{0, 8}
	var status Status
	allocatesNothing(t, map[string]func(){
		"MPI_SENDRECV":  func() { MPI_SENDRECV(&out[0], 1, i8, peer, 0, in, 2, i8, peer, 0, worldF, &status, e.ok()) },
		"MPI_ALLGATHER": func() { MPI_ALLGATHER(out, 2, i8, in, 2, i8, worldF, e.ok()) },
		"MPI_ALLTOALLW": func() { MPI_ALLTOALLW(out, ones, places, types, in, ones, places, types, worldF, e.ok()) },
		"MPI_ALLREDUCE": func() { MPI_ALLREDUCE(MPI_IN_PLACE, in, 4, i8, MPI_MAX, worldF, e.ok()) },
	})
}
