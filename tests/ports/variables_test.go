package ports

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	f "github.com/mpigen/mpigen/generated/mpif"
	f08 "github.com/mpigen/mpigen/generated/mpif08"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

const (
	world   = f.MPI_COMM_WORLD
	integer = f.MPI_INTEGER
	// garbage does not fit an INTEGER, and its lower half is a value that the tests receive.
	garbage = 1<<40 + 1
)

// Where ierror is nil, an error panics.
func TestPlainVariables(t *testing.T) {
	mpitest.Run(t, 2, func(t *testing.T, comm mpi.Comm) {
		for _, test := range []struct {
			name string
			run  func(t *testing.T, rank, other int)
		}{
			{"blocking", blocking}, {"varying", varying}, {"requests", requests}, {"operations", operations}, {"text", text},
			{"rows", rows}, {"window", window}, {"file", file}, {"refusals", refusals},
		} {
			t.Run(test.name, func(t *testing.T) { test.run(t, comm.Rank(), 1-comm.Rank()) })
		}
	})
}

func blocking(t *testing.T, rank, other int) {
	got := []int{garbage, garbage, garbage}
	f.MPI_SENDRECV([]int{-5 - rank, 1, garbage}, 2, integer, other, 0, got, 3, integer, other, 0, world, nil, nil)
	expect.Equal(t, got, []int{-5 - other, 1, garbage})

	n, done := -3*rank, rank == 1
	f08.MPI_Allreduce(f08.MPI_IN_PLACE, &n, 1, f08.MPI_INTEGER, f08.MPI_SUM, f08.MPI_COMM_WORLD)
	f08.MPI_Allreduce(f08.MPI_IN_PLACE, &done, 1, f08.MPI_LOGICAL, f08.MPI_LOR, f08.MPI_COMM_WORLD)
	expect.Equal(t, []any{n, done}, []any{-3, true})

	best := [2]int{}
	f.MPI_ALLREDUCE([2]int{10 * rank, rank}, &best, 1, f.MPI_2INTEGER, f.MPI_MAXLOC, world, nil)
	expect.Equal(t, best, [2]int{10, 1})

	var odd int
	f.MPI_TYPE_VECTOR(2, 1, 2, integer, &odd, nil)
	f.MPI_TYPE_COMMIT(&odd, nil)
	a := []int{rank, 7 + rank, 2 + rank, 9}
	f.MPI_BCAST(a, 1, odd, 1, world, nil)
	f.MPI_TYPE_FREE(&odd, nil)
	expect.Equal(t, a, []int{1, 7 + rank, 3, 9})
}

func varying(t *testing.T, rank, _ int) {
	all := make([]int, 4)
	f.MPI_ALLGATHERV([]int{-1, -2}, rank+1, integer, all, []int{1, 2}, []int{0, 2}, integer, world, nil)
	expect.Equal(t, all, []int{-1, 0, -1, -2})

	got, ones, bytes, types := make([]int, 2), []int{1, 1}, []int{0, 4}, []int{integer, integer}
	f.MPI_ALLTOALLW([]int{-rank, -10 - rank}, ones, bytes, types, got, ones, bytes, types, world, nil)
	expect.Equal(t, got, []int{-10 * rank, -10*rank - 1})
}

func requests(t *testing.T, rank, other int) {
	// Two receives share an array, and the program writes between their parts meanwhile.
	got, pending := make([]int, 3), make([]int, 2)
	f.MPI_IRECV(got, 1, integer, other, 0, world, &pending[0], nil)
	f.MPI_IRECV(got[2:], 1, integer, other, 1, world, &pending[1], nil)
	got[1] = 5
	f.MPI_SEND([]int{-1}, 1, integer, other, 0, world, nil)
	f.MPI_SEND([]int{-2}, 1, integer, other, 1, world, nil)
	f.MPI_WAITALL(2, pending, nil, nil)
	expect.Equal(t, got, []int{-1, 5, -2})

	var sent, received, ierror int
	f.MPI_SEND_INIT(&sent, 1, integer, other, 0, world, &pending[0], nil)
	f.MPI_RECV_INIT(&received, 1, integer, other, 0, world, &pending[1], nil)
	for _, factor := range []int{-1, 0, -1} {
		sent, received = factor*(rank+1), 99
		f.MPI_STARTALL(2, pending, nil)
		expect.Must(f.ToRequest(pending[1]).Wait())(t)
		f.MPI_WAIT(&pending[0], nil, nil)
		expect.Equal(t, received, factor*(other+1))
	}
	sent = garbage
	f.MPI_START(&pending[0], &ierror)
	expect.Equal(t, ierror, f.MPI_ERR_ARG)
	f.MPI_REQUEST_FREE(&pending[0], nil)
	f.MPI_REQUEST_FREE(&pending[1], nil)
}

func operations(t *testing.T, rank, _ int) {
	var subtract, differ int
	f.MPI_OP_CREATE(func(in, inout []int, n, _ int) {
		for i := range n {
			inout[i] = in[i] - inout[i]
		}
	}, false, &subtract, nil)
	for _, datatype := range []int{integer, f.MPI_INTEGER8} {
		got := make([]int, 3)
		f.MPI_ALLREDUCE([]int{rank, 5 * rank, -rank}, got, 3, datatype, subtract, world, nil)
		expect.Equal(t, got, []int{-1, -5, 1})
	}
	f.MPI_OP_CREATE(func(in, inout []bool, n, _ int) {
		for i := range n {
			inout[i] = in[i] != inout[i]
		}
	}, true, &differ, nil)
	for _, datatype := range []int{f.MPI_LOGICAL, f.MPI_C_BOOL} {
		got := make([]bool, 2)
		f.MPI_ALLREDUCE([]bool{true, rank == 0}, got, 2, datatype, differ, world, nil)
		expect.Equal(t, got, []bool{false, true})
	}
	f.MPI_OP_FREE(&subtract, nil)
	f.MPI_OP_FREE(&differ, nil)
}

func text(t *testing.T, rank, other int) {
	title := []string{"heat", "a longer title"}[rank]
	f.MPI_BCAST(&title, 80, f.MPI_CHARACTER, 0, world, nil)
	expect.Equal(t, title, "heat")

	padded := make([]byte, 4)
	f.MPI_SENDRECV("ab", 4, f.MPI_CHARACTER, other, 0, padded, 4, f.MPI_CHARACTER, other, 0, world, nil, nil)
	expect.Equal(t, string(padded), "ab  ")
}

func rows(t *testing.T, rank, _ int) {
	grid, array, counts := [][]float64{{0, 0}, {0, 0}, {9, 9}}, [2][2]float64{}, [][]int{{rank}, {2 * rank, -3}}
	if rank == 0 {
		grid, array = [][]float64{{1, 2}, {3, 4}, {9, 9}}, [2][2]float64{{1, 2}, {3, 4}}
	}
	f.MPI_BCAST(grid, 4, f.MPI_DOUBLE_PRECISION, 0, world, nil)
	f.MPI_BCAST(&array, 4, f.MPI_DOUBLE_PRECISION, 0, world, nil)
	f.MPI_ALLREDUCE(f.MPI_IN_PLACE, counts, 3, integer, f.MPI_SUM, world, nil)
	expect.Equal(t, []any{grid, array, counts}, []any{[][]float64{{1, 2}, {3, 4}, {9, 9}}, [2][2]float64{{1, 2}, {3, 4}}, [][]int{{1}, {2, -6}}})
}

func window(t *testing.T, rank, other int) {
	var win, got, ierror int
	f.MPI_WIN_CREATE(make([]int, 2), 8, 4, f.MPI_INFO_NULL, f.MPI_COMM_SELF, &win, &ierror)
	expect.Equal(t, ierror, f.MPI_ERR_TYPE)

	cells := []int32{int32(-1 - rank), 0, 0, 0}
	f.MPI_WIN_CREATE(cells, 16, 4, f.MPI_INFO_NULL, world, &win, nil)
	f.MPI_WIN_FENCE(0, win, nil)
	f.MPI_GET(&got, 1, integer, other, 0, 1, integer, win, nil)
	f.MPI_PUT([]int{-7}, 1, integer, other, 1, 1, integer, win, nil)
	f.MPI_WIN_FENCE(0, win, nil)
	expect.Equal(t, []int{got, int(cells[1])}, []int{-1 - other, -7})
	f.MPI_WIN_FREE(&win, nil)
}

func file(t *testing.T, rank, _ int) {
	var fh int
	var size f.Offset
	f.MPI_FILE_OPEN(f.MPI_COMM_SELF, filepath.Join(t.TempDir(), "integers"), f.MPI_MODE_CREATE|f.MPI_MODE_RDWR, f.MPI_INFO_NULL, &fh, nil)
	f.MPI_FILE_WRITE_AT(fh, 0, []int{-1, rank}, 2, integer, nil, nil)
	f.MPI_FILE_GET_SIZE(fh, &size, nil)
	got := make([]int, 2)
	f.MPI_FILE_READ_AT_ALL_BEGIN(fh, 0, got, 2, integer, nil)
	f.MPI_FILE_READ_AT_ALL_END(fh, got, nil, nil)
	f.MPI_FILE_CLOSE(&fh, nil)
	expect.Equal(t, []any{size, got}, []any{f.Offset(8), []int{-1, rank}})
}

func refusals(t *testing.T, _, _ int) {
	var ierror, length, request int
	var message string
	f.MPI_SEND([]int{math.MaxInt32 + 1}, 1, integer, f.MPI_PROC_NULL, 0, world, &ierror)
	expect.Equal(t, ierror, f.MPI_ERR_ARG)
	if f.MPI_ERROR_STRING(ierror, &message, &length, nil); !strings.Contains(message, "MPI_Send: 2147483648 does not fit an INTEGER") || length != len(message) {
		t.Errorf("got %q, of length %d", message, length)
	}
	for want, call := range map[int]func(){
		f.MPI_ERR_ARG: func() {
			f.MPI_ALLREDUCE(f.MPI_IN_PLACE, []int{garbage}, 1, integer, f.MPI_SUM, f.MPI_COMM_SELF, &ierror)
		},
		f.MPI_ERR_BUFFER: func() { f.MPI_RECV("constant", 8, f.MPI_CHARACTER, f.MPI_PROC_NULL, 0, world, nil, &ierror) },
		f.MPI_ERR_COUNT:  func() { f.MPI_SEND([]int{1}, -1, integer, f.MPI_PROC_NULL, 0, world, &ierror) },
	} {
		call()
		expect.Equal(t, ierror, want)
	}
	f.MPI_IRECV([][]int{{1}, {2}}, 3, integer, f.MPI_PROC_NULL, 0, world, &request, &ierror)
	expect.Equal(t, ierror, f.MPI_ERR_BUFFER)
}
