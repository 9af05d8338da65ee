package objects

import (
	"os"
	"testing"
	"unsafe"

	"github.com/mpigen/mpigen/generated/mpi"
	f "github.com/mpigen/mpigen/generated/mpif"
	f08 "github.com/mpigen/mpigen/generated/mpif08"
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/identity"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

func TestMpif08(t *testing.T) {
	mpitest.Run(t, 2, all(
		check{"attributes", mpif08Attributes},
		check{"errors", mpif08Errors},
		check{"windows", mpif08Windows},
		check{"memory", mpif08Memory},
		check{"files", mpif08Files},
		check{"info", mpif08Info},
		check{"sessions", mpif08Sessions},
		check{"environment", mpif08Environment},
		check{"panics", mpif08Panics},
	))
}

// The other checks lean on this: a call without ierror that returns has succeeded.
func mpif08Panics(t *testing.T, _ mpi.Comm) {
	err, _ := panicOf(func() { f08.MPI_Win_fence(0, f08.MPI_WIN_NULL) }).(error)
	expect.Is(t, err, mpi.ErrWin)
}

func mpif08Attributes(t *testing.T, _ mpi.Comm) {
	var comm, dup f08.MPI_Comm
	var key, value int
	var flag bool
	var deleted []int
	f08.MPI_Comm_dup(f08.MPI_COMM_WORLD, &comm)
	f08.MPI_Comm_create_keyval(f08.MPI_COMM_DUP_FN, func(of f08.MPI_Comm, k, value, extra int, _ *int) {
		expect.Equal(t, (of == comm || of == dup) && k != f08.MPI_KEYVAL_INVALID, true)
		deleted = append(deleted, value+extra)
	}, &key, 100)
	f08.MPI_Comm_set_attr(comm, key, -1<<40)
	f08.MPI_Comm_dup(comm, &dup)
	f08.MPI_Comm_get_attr(dup, key, &value, &flag)
	expect.Equal(t, []any{value, flag}, []any{-1 << 40, true})
	f08.MPI_Comm_set_attr(comm, key, 1)
	f08.MPI_Comm_delete_attr(comm, key)
	f08.MPI_Comm_free_keyval(&key)
	f08.MPI_Comm_free(&dup)
	expect.Equal(t, deleted, []int{100 - 1<<40, 101, 100 - 1<<40})
	expect.Equal(t, []any{key, dup}, []any{f08.MPI_KEYVAL_INVALID, f08.MPI_COMM_NULL})
	f08.MPI_Comm_get_attr(f08.MPI_COMM_WORLD, f08.MPI_IO, &value, &flag)
	expect.Equal(t, value, f08.MPI_ANY_SOURCE)

	var ierror int
	f08.MPI_Comm_create_keyval(func(_ f08.MPI_Comm, _, _, _ int, _ *int, _ *bool, ierror *int) { *ierror = f08.MPI_ERR_NO_SPACE }, nil, &key, 0)
	f08.MPI_Comm_set_attr(comm, key, 1)
	f08.MPI_Comm_dup(comm, &dup, &ierror)
	expect.Equal(t, ierror, f08.MPI_ERR_NO_SPACE)
	f08.MPI_Comm_free(&comm)
	f08.MPI_Comm_free_keyval(&key)
}

func mpif08Errors(t *testing.T, _ mpi.Comm) {
	var handler, current f08.MPI_Errhandler
	var class, code, got, length, ierror int
	var text string
	f08.MPI_Add_error_class(&class)
	f08.MPI_Add_error_code(class, &code)
	f08.MPI_Add_error_string(code, "out of coffee  ")
	f08.MPI_Error_class(code, &got)
	f08.MPI_Error_string(code, &text, &length)
	expect.Equal(t, []any{got, text, length}, []any{class, "out of coffee", 13})

	var seen []any
	f08.MPI_Comm_create_errhandler(func(comm f08.MPI_Comm, code int) { seen = append(seen, comm, code) }, &handler)
	f08.MPI_Comm_set_errhandler(f08.MPI_COMM_SELF, handler)
	f08.MPI_Comm_get_errhandler(f08.MPI_COMM_SELF, &current)
	expect.Equal(t, current, handler)
	f08.MPI_Comm_call_errhandler(f08.MPI_COMM_SELF, code)
	f08.MPI_Barrier(f08.MPI_COMM_NULL, &ierror)
	expect.Equal(t, seen, []any{f08.MPI_COMM_SELF, code, f08.MPI_COMM_SELF, f08.MPI_ERR_COMM})
	f08.MPI_Comm_set_errhandler(f08.MPI_COMM_SELF, f08.MPI_ERRORS_RETURN)
	f08.MPI_Errhandler_free(&current)
	f08.MPI_Errhandler_free(&handler)
	f08.MPI_File_get_errhandler(f08.MPI_FILE_NULL, &current)
	expect.Equal(t, []f08.MPI_Errhandler{handler, current}, []f08.MPI_Errhandler{f08.MPI_ERRHANDLER_NULL, f08.MPI_ERRORS_RETURN})
}

func mpif08Windows(t *testing.T, world mpi.Comm) {
	var win f08.MPI_Win
	var request f08.MPI_Request
	var value, ierror int
	var flag bool
	peer, local, got := 1-world.Rank(), []int32{10, 20, 30, 40, 50, 60, 70}, make([]int32, 4)
	f08.MPI_Win_create(local, 24, 4, f08.MPI_INFO_NULL, f08.MPI_COMM_WORLD, &win)
	f08.MPI_Win_get_attr(win, f08.MPI_WIN_BASE, &value, &flag)
	expect.Equal(t, uintptr(value), uintptr(unsafe.Pointer(&local[0])))
	f08.MPI_Win_get_attr(win, f08.MPI_WIN_CREATE_FLAVOR, &value, &flag)
	expect.Equal(t, value, f08.MPI_WIN_FLAVOR_CREATE)
	one, fifty := []int32{1}, []int32{50}
	f08.MPI_Win_lock(f08.MPI_LOCK_SHARED, peer, 0, win)
	f08.MPI_Put(one, 1, f08.MPI_INTEGER, peer, 0, 1, f08.MPI_INTEGER, win)
	f08.MPI_Accumulate(one, 1, f08.MPI_INTEGER, peer, 1, 1, f08.MPI_INTEGER, f08.MPI_SUM, win)
	f08.MPI_Get_accumulate(one, 1, f08.MPI_INTEGER, got, 1, f08.MPI_INTEGER, peer, 2, 1, f08.MPI_INTEGER, f08.MPI_SUM, win)
	f08.MPI_Fetch_and_op(one, &got[1], f08.MPI_INTEGER, peer, 3, f08.MPI_SUM, win)
	f08.MPI_Compare_and_swap(one, fifty, &got[2], f08.MPI_INTEGER, peer, 4, win)
	f08.MPI_Rget(got[3:], 1, f08.MPI_INTEGER, peer, 5, 1, f08.MPI_INTEGER, win, &request)
	f08.MPI_Wait(&request, f08.MPI_STATUS_IGNORE)
	f08.MPI_Put(one, 1, f08.MPI_INTEGER, peer, 6, 1, f08.MPI_INTEGER, win, &ierror)
	expect.Equal(t, ierror, f08.MPI_ERR_RMA_RANGE)
	f08.MPI_Win_unlock(peer, win)
	f08.MPI_Win_free(&win)
	expect.Equal(t, append(local, got...), []int32{1, 21, 31, 41, 1, 60, 70, 30, 40, 50, 60})
	f08.MPI_Win_create(local, 32, 4, f08.MPI_INFO_NULL, f08.MPI_COMM_WORLD, &win, &ierror)
	expect.Equal(t, []any{ierror, win}, []any{f08.MPI_ERR_BUFFER, f08.MPI_WIN_NULL})
}

func mpif08Memory(t *testing.T, world mpi.Comm) {
	var win f08.MPI_Win
	var mine, theirs unsafe.Pointer
	var size, unit, ierror int
	f08.MPI_Win_allocate_shared(8, 4, f08.MPI_INFO_NULL, f08.MPI_COMM_WORLD, &mine, &win)
	f08.MPI_Win_fence(0, win)
	*(*int32)(mine) = int32(world.Rank() + 1)
	f08.MPI_Win_fence(f08.MPI_MODE_NOSUCCEED, win)
	f08.MPI_Win_shared_query(win, 1-world.Rank(), &size, &unit, &theirs)
	expect.Equal(t, []int{size, unit, int(*(*int32)(theirs))}, []int{8, 4, 2 - world.Rank()})
	f08.MPI_Win_free(&win)

	f08.MPI_Alloc_mem(4096, f08.MPI_INFO_NULL, &mine)
	f08.MPI_Win_create_dynamic(f08.MPI_INFO_NULL, f08.MPI_COMM_WORLD, &win)
	f08.MPI_Win_attach(win, mine, 4096)
	f08.MPI_Win_detach(win, mine)
	f08.MPI_Win_free(&win)
	f08.MPI_Free_mem(mine)
	f08.MPI_Free_mem(mine, &ierror)
	expect.Equal(t, ierror, f08.MPI_ERR_BASE)
}

func mpif08Files(t *testing.T, world mpi.Comm) {
	var file f08.MPI_File
	var etype, filetype f08.MPI_Datatype
	var status f08.MPI_Status
	var offset int64
	var count, mode, ierror int
	var datarep string
	rank, got := int64(world.Rank()), make([]int32, 3)
	f08.MPI_File_open(f08.MPI_COMM_WORLD, pathFor(t)+"  ", f08.MPI_MODE_CREATE+f08.MPI_MODE_RDWR, f08.MPI_INFO_NULL, &file)
	f08.MPI_File_get_amode(file, &mode)
	f08.MPI_File_set_view(file, 4, f08.MPI_INTEGER, f08.MPI_INTEGER, "native ", f08.MPI_INFO_NULL)
	f08.MPI_File_get_view(file, &offset, &etype, &filetype, &datarep)
	expect.Equal(t, []any{mode, offset, etype, datarep}, []any{f08.MPI_MODE_CREATE + f08.MPI_MODE_RDWR, int64(4), f08.MPI_INTEGER, "native"})
	if filetype != f08.MPI_INTEGER {
		f08.MPI_Type_free(&filetype)
	}
	f08.MPI_File_write_at(file, rank, []int32{int32(rank + 1), -1}, 1, f08.MPI_INTEGER, f08.MPI_STATUS_IGNORE)
	f08.MPI_File_sync(file)
	f08.MPI_Barrier(f08.MPI_COMM_WORLD)
	f08.MPI_File_read_at_all_begin(file, 0, got, 2, f08.MPI_INTEGER)
	f08.MPI_File_read_at_all_end(file, got, &status)
	f08.MPI_Get_count(&status, f08.MPI_INTEGER, &count)
	f08.MPI_File_seek(file, -1, f08.MPI_SEEK_END)
	f08.MPI_File_get_position(file, &offset)
	expect.Equal(t, []any{got, count, offset}, []any{[]int32{1, 2, 0}, 2, int64(1)})
	f08.MPI_File_close(&file)
	expect.Equal(t, []any{file, expect.Must(os.Stat(pathFor(t)))(t).Size()}, []any{f08.MPI_FILE_NULL, int64(12)})
	f08.MPI_File_delete(pathFor(t)+".absent", f08.MPI_INFO_NULL, &ierror)
	f08.MPI_Error_class(ierror, &count)
	expect.Equal(t, count, f08.MPI_ERR_NO_SUCH_FILE)
	f08.MPI_Register_datarep("mpif08", f08.MPI_CONVERSION_FN_NULL, f08.MPI_CONVERSION_FN_NULL, func(f08.MPI_Datatype, *int, int, *int) {}, 0, &ierror)
	expect.Equal(t, ierror == f08.MPI_SUCCESS, expect.From(identity.MPICH))
}

//nolint:staticcheck // The deprecated procedure is tested too.
func mpif08Info(t *testing.T, _ mpi.Comm) {
	var info f08.MPI_Info
	var key, value string
	var length int
	var flag bool
	f08.MPI_Info_create(&info)
	f08.MPI_Info_set(info, " colour ", " deep red ")
	f08.MPI_Info_get_nthkey(info, 0, &key)
	f08.MPI_Info_get(info, "colour", 4, &value, &flag)
	expect.Equal(t, []any{key, value, flag}, []any{"colour", "deep", true})
	if libmpi.Has("MPI_Info_get_string") {
		length = 6
		f08.MPI_Info_get_string(info, "colour", &length, &value, &flag)
		expect.Equal(t, []any{value, length}, []any{"deep r", 8})
	}
	f08.MPI_Info_delete(info, "colour ")
	f08.MPI_Info_get(info, "colour", 4, &key, &flag)
	expect.Equal(t, []any{key, flag}, []any{"colour", false})
	f08.MPI_Info_free(&info)
	expect.Equal(t, info, f08.MPI_INFO_NULL)
}

func mpif08Sessions(t *testing.T, _ mpi.Comm) {
	if !libmpi.Has("MPI_Session_init") {
		t.Skip("the library has no sessions")
	}
	var session f08.MPI_Session
	var group f08.MPI_Group
	var comm f08.MPI_Comm
	var name string
	var length, size int
	f08.MPI_Session_init(f08.MPI_INFO_NULL, f08.MPI_ERRORS_RETURN, &session)
	f08.MPI_Session_get_nth_pset(session, f08.MPI_INFO_NULL, 0, &length, &name)
	expect.Equal(t, []any{name, length}, []any{"", len("mpi://WORLD")})
	f08.MPI_Session_get_nth_pset(session, f08.MPI_INFO_NULL, 0, &length, &name)
	f08.MPI_Group_from_session_pset(session, name, &group)
	f08.MPI_Comm_create_from_group(group, "mpif08", f08.MPI_INFO_NULL, f08.MPI_ERRORS_RETURN, &comm)
	f08.MPI_Comm_size(comm, &size)
	f08.MPI_Comm_free(&comm)
	f08.MPI_Group_free(&group)
	f08.MPI_Session_finalize(&session)
	expect.Equal(t, []any{size, session}, []any{2, f08.MPI_SESSION_NULL})
}

func mpif08Environment(t *testing.T, _ mpi.Comm) {
	var name string
	var length, level int
	f08.MPI_Get_processor_name(&name, &length)
	f08.MPI_Query_thread(&level)
	expect.Equal(t, []any{name, length, level}, []any{expect.Must(mpi.GetProcessorName())(t), len(name), f08.MPI_THREAD_MULTIPLE})
	expect.Equal(t, f08.MPI_Wtick(), mpi.Wtick())

	old, modern := f.Status{f.MPI_SOURCE: 3, f.MPI_TAG: 4}, f08.MPI_Status{}
	f08.MPI_Status_f2f08(&old, &modern)
	modern.MPI_TAG++
	f08.MPI_Status_f082f(&modern, &old)
	expect.Equal(t, []int{modern.MPI_SOURCE, old[f.MPI_TAG]}, []int{3, 5})
	if libmpi.Has("MPI_Abi_get_fortran_booleans") {
		var yes, no, set bool
		f08.MPI_Abi_set_fortran_booleans(4, true, false, new(int)) // it fails if they are known already
		f08.MPI_Abi_get_fortran_booleans(4, &yes, &no, &set)
		expect.Equal(t, []bool{yes, no, set}, []bool{true, false, true})
	}
}

func mpif08Spawn(t *testing.T, world mpi.Comm) {
	needPorts(t)
	var children f08.MPI_Comm
	codes := []int{-1, -1}
	f08.MPI_Comm_spawn_multiple(2, []string{os.Args[0], os.Args[0]}, [][]string{{childArgument, "one", ""}, {childArgument, "two"}}, []int{1, 1},
		[]f08.MPI_Info{f08.MPI_INFO_NULL, f08.MPI_INFO_NULL}, 0, f08.MPI_COMM_WORLD, &children, codes)
	expect.Equal(t, codes, []int{-world.Rank(), -world.Rank()})
	hear(t, f08.ToComm(children), "one", "two")
}
