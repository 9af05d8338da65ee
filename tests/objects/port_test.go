package objects

import (
	"cmp"
	"fmt"
	"regexp"
	"testing"
	"unsafe"

	f "github.com/mpigen/mpigen/generated/mpif"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

func TestFortranProgramAndItsPortAgree(t *testing.T) {
	printed := regexp.MustCompile(`> .*`)
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		job := mpitest.Job{Ranks: 1}
		port := lib.Call(t, job, portedProgram)
		original := lib.Exec(t, job, lib.Fortran(t).Build(t, "-J", t.TempDir(), "-fallow-argument-mismatch", "testdata/attributes.f90"))
		want := printed.FindAllString(original.Output, -1)
		if len(want) != 16 || original.ExitCode != 0 || port.ExitCode != 0 {
			t.Fatalf("Fortran gave %+v\nGo gave %+v", original, port)
		}
		expect.Equal(t, printed.FindAllString(port.Output, -1), want)
	})
}

func scale(_, _, factor, valueIn int, valueOut *int, flag *bool, ierror *int) {
	*valueOut, *flag, *ierror = factor*valueIn, true, f.MPI_SUCCESS
}

func forget(_, _, value, extra int, ierror *int) {
	show("deleted", value+extra, true)
	*ierror = f.MPI_SUCCESS
}

func show(what string, value int, flag bool) {
	fmt.Println(">", what, map[bool]any{true: value, false: "unset"}[flag])
}

func showClass(what string, code int) {
	var class, ierror int
	f.MPI_ERROR_CLASS(code, &class, &ierror)
	fmt.Println(">", what, cmp.Or(map[int]string{f.MPI_SUCCESS: "success", f.MPI_ERR_RANK: "rank", f.MPI_ERR_TAG: "tag",
		f.MPI_ERR_COUNT: "count", f.MPI_ERR_COMM: "comm", f.MPI_ERR_TYPE: "type"}[class], "other"))
}

// portedProgram is testdata/attributes.f90, line by line.
func portedProgram() {
	var ierror, key, comm, dup, pair, twin, win, handler, value int
	const factor, none, big, bytes = 3, 0, 5000000000, 48
	var flag bool
	var base unsafe.Pointer
	data := make([]int32, 1)

	f.MPI_INIT(&ierror)
	f.MPI_COMM_SET_ERRHANDLER(f.MPI_COMM_WORLD, f.MPI_ERRORS_RETURN, &ierror)
	f.MPI_COMM_SET_ERRHANDLER(f.MPI_COMM_SELF, f.MPI_ERRORS_RETURN, &ierror)
	f.MPI_COMM_GET_ATTR(f.MPI_COMM_WORLD, f.MPI_TAG_UB, &value, &flag, &ierror)
	show("tag_ub", value, flag)

	f.MPI_COMM_CREATE_KEYVAL(scale, forget, &key, factor, &ierror)
	f.MPI_COMM_DUP(f.MPI_COMM_WORLD, &comm, &ierror)
	f.MPI_COMM_GET_ATTR(comm, key, &value, &flag, &ierror)
	show("comm", value, flag)
	f.MPI_COMM_SET_ATTR(comm, key, big, &ierror)
	f.MPI_COMM_DUP(comm, &dup, &ierror)
	f.MPI_COMM_GET_ATTR(dup, key, &value, &flag, &ierror)
	show("dup", value, flag)
	f.MPI_COMM_DELETE_ATTR(comm, key, &ierror)
	f.MPI_COMM_FREE(&dup, &ierror)
	f.MPI_COMM_FREE_KEYVAL(&key, &ierror)

	f.MPI_TYPE_CREATE_KEYVAL(f.MPI_TYPE_DUP_FN, f.MPI_TYPE_NULL_DELETE_FN, &key, none, &ierror)
	f.MPI_TYPE_CONTIGUOUS(2, f.MPI_INTEGER, &pair, &ierror)
	f.MPI_TYPE_SET_ATTR(pair, key, -big, &ierror)
	f.MPI_TYPE_DUP(pair, &twin, &ierror)
	f.MPI_TYPE_GET_ATTR(twin, key, &value, &flag, &ierror)
	show("type", value, flag)

	f.MPI_WIN_ALLOCATE(bytes, 4, f.MPI_INFO_NULL, comm, &base, &win, &ierror)
	f.MPI_WIN_GET_ATTR(win, f.MPI_WIN_SIZE, &value, &flag, &ierror)
	show("win_size", value, flag)
	f.MPI_WIN_GET_ATTR(win, f.MPI_WIN_DISP_UNIT, &value, &flag, &ierror)
	show("disp_unit", value, flag)
	f.MPI_WIN_CREATE_KEYVAL(f.MPI_WIN_NULL_COPY_FN, forget, &key, none, &ierror)
	f.MPI_WIN_SET_ATTR(win, key, bytes, &ierror)
	f.MPI_WIN_DELETE_ATTR(win, key, &ierror)
	f.MPI_WIN_GET_ATTR(win, key, &value, &flag, &ierror)
	show("win", value, flag)
	f.MPI_WIN_FREE(&win, &ierror)
	showClass("free", ierror)

	f.MPI_SEND(data, 1, f.MPI_INTEGER, 0, -7, comm, &ierror)
	showClass("send", ierror)
	f.MPI_SEND(data, -1, f.MPI_INTEGER, 0, 0, comm, &ierror)
	showClass("send", ierror)
	f.MPI_SEND(data, 1, f.MPI_DATATYPE_NULL, 0, 0, comm, &ierror)
	showClass("send", ierror)
	f.MPI_BARRIER(f.MPI_COMM_NULL, &ierror)
	showClass("barrier", ierror)
	f.MPI_COMM_CREATE_ERRHANDLER(func(_, code int) { showClass("handler", code) }, &handler, &ierror)
	f.MPI_COMM_SET_ERRHANDLER(comm, handler, &ierror)
	f.MPI_SEND(data, 1, f.MPI_INTEGER, 99, 0, comm, &ierror)
	f.MPI_FINALIZE(&ierror)
}
