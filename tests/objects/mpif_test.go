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

func TestMpif(t *testing.T) {
	mpitest.Run(t, 2, all(
		check{"attributes", mpifAttributes},
		check{"errors", mpifErrors},
		check{"windows", mpifWindows},
		check{"memory", mpifMemory},
		check{"files", mpifFiles},
		check{"info", mpifInfo},
		check{"sessions", mpifSessions},
		check{"environment", mpifEnvironment},
	))
}

// success returns an ierror that must have been set to MPI_SUCCESS when the test ends.
func success(t *testing.T) *int {
	t.Helper()
	ierror := new(-1)
	t.Cleanup(func() {
		t.Helper()
		expect.Equal(t, mpi.ErrorCode(*ierror), mpi.Success)
	})
	return ierror
}

func mpifAttributes(t *testing.T, _ mpi.Comm) {
	var comm, dup int
	var key, value int
	var flag bool
	var deleted []int
	f.MPI_COMM_DUP(f.MPI_COMM_WORLD, &comm, success(t))
	f.MPI_COMM_CREATE_KEYVAL(f.MPI_COMM_DUP_FN, func(of int, k, value, extra int, _ *int) {
		expect.Equal(t, (of == comm || of == dup) && k != f.MPI_KEYVAL_INVALID, true)
		deleted = append(deleted, value+extra)
	}, &key, 100, success(t))
	f.MPI_COMM_SET_ATTR(comm, key, -1<<40, success(t))
	f.MPI_COMM_DUP(comm, &dup, success(t))
	f.MPI_COMM_GET_ATTR(dup, key, &value, &flag, success(t))
	expect.Equal(t, []any{value, flag}, []any{-1 << 40, true})
	f.MPI_COMM_SET_ATTR(comm, key, 1, success(t))
	f.MPI_COMM_DELETE_ATTR(comm, key, success(t))
	f.MPI_COMM_FREE_KEYVAL(&key, success(t))
	f.MPI_COMM_FREE(&dup, success(t))
	expect.Equal(t, deleted, []int{100 - 1<<40, 101, 100 - 1<<40})
	expect.Equal(t, []any{key, dup}, []any{f.MPI_KEYVAL_INVALID, f.MPI_COMM_NULL})
	f.MPI_COMM_GET_ATTR(f.MPI_COMM_WORLD, f.MPI_IO, &value, &flag, success(t))
	expect.Equal(t, value, f.MPI_ANY_SOURCE)

	var ierror int
	f.MPI_COMM_CREATE_KEYVAL(func(_ int, _, _, _ int, _ *int, _ *bool, ierror *int) { *ierror = f.MPI_ERR_NO_SPACE }, nil, &key, 0, success(t))
	f.MPI_COMM_SET_ATTR(comm, key, 1, success(t))
	f.MPI_COMM_DUP(comm, &dup, &ierror)
	expect.Equal(t, ierror, f.MPI_ERR_NO_SPACE)
	expect.OK(t, f.ToComm(comm).SetAttr(f.ToCommKeyval(key), "no integer"))
	f.MPI_COMM_GET_ATTR(comm, key, &value, &flag, &ierror)
	expect.Equal(t, ierror, f.MPI_ERR_KEYVAL)
	f.MPI_COMM_FREE(&comm, success(t))
	f.MPI_COMM_FREE_KEYVAL(&key, success(t))
}

func mpifErrors(t *testing.T, _ mpi.Comm) {
	var handler, current int
	var class, code, got, length, ierror int
	var text string
	f.MPI_ADD_ERROR_CLASS(&class, success(t))
	f.MPI_ADD_ERROR_CODE(class, &code, success(t))
	f.MPI_ADD_ERROR_STRING(code, "out of coffee  ", success(t))
	f.MPI_ERROR_CLASS(code, &got, success(t))
	f.MPI_ERROR_STRING(code, &text, &length, success(t))
	expect.Equal(t, []any{got, text, length}, []any{class, "out of coffee", 13})

	var seen []any
	f.MPI_COMM_CREATE_ERRHANDLER(func(comm int, code int) { seen = append(seen, comm, code) }, &handler, success(t))
	f.MPI_COMM_SET_ERRHANDLER(f.MPI_COMM_SELF, handler, success(t))
	f.MPI_COMM_GET_ERRHANDLER(f.MPI_COMM_SELF, &current, success(t))
	expect.Equal(t, current, handler)
	f.MPI_COMM_CALL_ERRHANDLER(f.MPI_COMM_SELF, code, success(t))
	f.MPI_BARRIER(f.MPI_COMM_NULL, &ierror)
	expect.Equal(t, seen, []any{f.MPI_COMM_SELF, code, f.MPI_COMM_SELF, f.MPI_ERR_COMM})
	f.MPI_COMM_SET_ERRHANDLER(f.MPI_COMM_SELF, f.MPI_ERRORS_RETURN, success(t))
	f.MPI_ERRHANDLER_FREE(&current, success(t))
	f.MPI_ERRHANDLER_FREE(&handler, success(t))
	f.MPI_FILE_GET_ERRHANDLER(f.MPI_FILE_NULL, &current, success(t))
	expect.Equal(t, []int{handler, current}, []int{f.MPI_ERRHANDLER_NULL, f.MPI_ERRORS_RETURN})
}

func mpifWindows(t *testing.T, world mpi.Comm) {
	var win int
	var request int
	var value, ierror int
	var flag bool
	peer, local, got := 1-world.Rank(), []int32{10, 20, 30, 40, 50, 60, 70}, make([]int32, 4)
	f.MPI_WIN_CREATE(local, 24, 4, f.MPI_INFO_NULL, f.MPI_COMM_WORLD, &win, success(t))
	f.MPI_WIN_GET_ATTR(win, f.MPI_WIN_BASE, &value, &flag, success(t))
	expect.Equal(t, uintptr(value), uintptr(unsafe.Pointer(&local[0])))
	f.MPI_WIN_GET_ATTR(win, f.MPI_WIN_CREATE_FLAVOR, &value, &flag, success(t))
	expect.Equal(t, value, f.MPI_WIN_FLAVOR_CREATE)
	one, fifty := []int32{1}, []int32{50}
	f.MPI_WIN_LOCK(f.MPI_LOCK_SHARED, peer, 0, win, success(t))
	f.MPI_PUT(one, 1, f.MPI_INTEGER, peer, 0, 1, f.MPI_INTEGER, win, success(t))
	f.MPI_ACCUMULATE(one, 1, f.MPI_INTEGER, peer, 1, 1, f.MPI_INTEGER, f.MPI_SUM, win, success(t))
	f.MPI_GET_ACCUMULATE(one, 1, f.MPI_INTEGER, got, 1, f.MPI_INTEGER, peer, 2, 1, f.MPI_INTEGER, f.MPI_SUM, win, success(t))
	f.MPI_FETCH_AND_OP(one, &got[1], f.MPI_INTEGER, peer, 3, f.MPI_SUM, win, success(t))
	f.MPI_COMPARE_AND_SWAP(one, fifty, &got[2], f.MPI_INTEGER, peer, 4, win, success(t))
	f.MPI_RGET(got[3:], 1, f.MPI_INTEGER, peer, 5, 1, f.MPI_INTEGER, win, &request, success(t))
	f.MPI_WAIT(&request, f.MPI_STATUS_IGNORE, success(t))
	f.MPI_PUT(one, 1, f.MPI_INTEGER, peer, 6, 1, f.MPI_INTEGER, win, &ierror)
	expect.Equal(t, ierror, f.MPI_ERR_RMA_RANGE)
	f.MPI_WIN_UNLOCK(peer, win, success(t))
	f.MPI_WIN_FREE(&win, success(t))
	expect.Equal(t, append(local, got...), []int32{1, 21, 31, 41, 1, 60, 70, 30, 40, 50, 60})
	f.MPI_WIN_CREATE(local, 32, 4, f.MPI_INFO_NULL, f.MPI_COMM_WORLD, &win, &ierror)
	expect.Equal(t, []any{ierror, win}, []any{f.MPI_ERR_BUFFER, f.MPI_WIN_NULL})
}

func mpifMemory(t *testing.T, world mpi.Comm) {
	var win int
	var mine, theirs unsafe.Pointer
	var size, unit, ierror int
	f.MPI_WIN_ALLOCATE_SHARED(8, 4, f.MPI_INFO_NULL, f.MPI_COMM_WORLD, &mine, &win, success(t))
	f.MPI_WIN_FENCE(0, win, success(t))
	*(*int32)(mine) = int32(world.Rank() + 1)
	f.MPI_WIN_FENCE(f.MPI_MODE_NOSUCCEED, win, success(t))
	f.MPI_WIN_SHARED_QUERY(win, 1-world.Rank(), &size, &unit, &theirs, success(t))
	expect.Equal(t, []int{size, unit, int(*(*int32)(theirs))}, []int{8, 4, 2 - world.Rank()})
	f.MPI_WIN_FREE(&win, success(t))

	f.MPI_ALLOC_MEM(4096, f.MPI_INFO_NULL, &mine, success(t))
	f.MPI_WIN_CREATE_DYNAMIC(f.MPI_INFO_NULL, f.MPI_COMM_WORLD, &win, success(t))
	f.MPI_WIN_ATTACH(win, mine, 4096, success(t))
	f.MPI_WIN_DETACH(win, mine, success(t))
	f.MPI_WIN_FREE(&win, success(t))
	f.MPI_FREE_MEM(mine, success(t))
	f.MPI_FREE_MEM(mine, &ierror)
	expect.Equal(t, ierror, f.MPI_ERR_BASE)
}

func mpifFiles(t *testing.T, world mpi.Comm) {
	var file int
	var etype, filetype int
	var status f.Status
	var offset int64
	var count, mode, ierror int
	var datarep string
	rank, got := int64(world.Rank()), make([]int32, 3)
	f.MPI_FILE_OPEN(f.MPI_COMM_WORLD, pathFor(t)+"  ", f.MPI_MODE_CREATE+f.MPI_MODE_RDWR, f.MPI_INFO_NULL, &file, success(t))
	f.MPI_FILE_GET_AMODE(file, &mode, success(t))
	f.MPI_FILE_SET_VIEW(file, 4, f.MPI_INTEGER, f.MPI_INTEGER, "native ", f.MPI_INFO_NULL, success(t))
	f.MPI_FILE_GET_VIEW(file, &offset, &etype, &filetype, &datarep, success(t))
	expect.Equal(t, []any{mode, offset, etype, datarep}, []any{f.MPI_MODE_CREATE + f.MPI_MODE_RDWR, int64(4), f.MPI_INTEGER, "native"})
	if filetype != f.MPI_INTEGER {
		f.MPI_TYPE_FREE(&filetype, success(t))
	}
	f.MPI_FILE_WRITE_AT(file, rank, []int32{int32(rank + 1), -1}, 1, f.MPI_INTEGER, f.MPI_STATUS_IGNORE, success(t))
	f.MPI_FILE_SYNC(file, success(t))
	f.MPI_BARRIER(f.MPI_COMM_WORLD, success(t))
	f.MPI_FILE_READ_AT_ALL_BEGIN(file, 0, got, 2, f.MPI_INTEGER, success(t))
	f.MPI_FILE_READ_AT_ALL_END(file, got, &status, success(t))
	f.MPI_GET_COUNT(&status, f.MPI_INTEGER, &count, success(t))
	f.MPI_FILE_SEEK(file, -1, f.MPI_SEEK_END, success(t))
	f.MPI_FILE_GET_POSITION(file, &offset, success(t))
	expect.Equal(t, []any{got, count, offset}, []any{[]int32{1, 2, 0}, 2, int64(1)})
	f.MPI_FILE_CLOSE(&file, success(t))
	expect.Equal(t, []any{file, expect.Must(os.Stat(pathFor(t)))(t).Size()}, []any{f.MPI_FILE_NULL, int64(12)})
	f.MPI_FILE_DELETE(pathFor(t)+".absent", f.MPI_INFO_NULL, &ierror)
	f.MPI_ERROR_CLASS(ierror, &count, success(t))
	expect.Equal(t, count, f.MPI_ERR_NO_SUCH_FILE)
	f.MPI_REGISTER_DATAREP("mpif", f.MPI_CONVERSION_FN_NULL, f.MPI_CONVERSION_FN_NULL, func(int, *int, int, *int) {}, 0, &ierror)
	expect.Equal(t, ierror == f.MPI_SUCCESS, expect.From(identity.MPICH))
}

//nolint:staticcheck // The deprecated procedure is tested too.
func mpifInfo(t *testing.T, _ mpi.Comm) {
	var info int
	var key, value string
	var length int
	var flag bool
	f.MPI_INFO_CREATE(&info, success(t))
	f.MPI_INFO_SET(info, " colour ", " deep red ", success(t))
	f.MPI_INFO_GET_NTHKEY(info, 0, &key, success(t))
	f.MPI_INFO_GET(info, "colour", 4, &value, &flag, success(t))
	expect.Equal(t, []any{key, value, flag}, []any{"colour", "deep", true})
	if libmpi.Has("MPI_Info_get_string") {
		length = 6
		f.MPI_INFO_GET_STRING(info, "colour", &length, &value, &flag, success(t))
		expect.Equal(t, []any{value, length}, []any{"deep r", 8})
	}
	f.MPI_INFO_DELETE(info, "colour ", success(t))
	f.MPI_INFO_GET(info, "colour", 4, &key, &flag, success(t))
	expect.Equal(t, []any{key, flag}, []any{"colour", false})
	f.MPI_INFO_FREE(&info, success(t))
	expect.Equal(t, info, f.MPI_INFO_NULL)
}

func mpifSessions(t *testing.T, _ mpi.Comm) {
	if !libmpi.Has("MPI_Session_init") {
		t.Skip("the library has no sessions")
	}
	var session int
	var group int
	var comm int
	var name string
	var length, size int
	f.MPI_SESSION_INIT(f.MPI_INFO_NULL, f.MPI_ERRORS_RETURN, &session, success(t))
	f.MPI_SESSION_GET_NTH_PSET(session, f.MPI_INFO_NULL, 0, &length, &name, success(t))
	expect.Equal(t, []any{name, length}, []any{"", len("mpi://WORLD")})
	f.MPI_SESSION_GET_NTH_PSET(session, f.MPI_INFO_NULL, 0, &length, &name, success(t))
	f.MPI_GROUP_FROM_SESSION_PSET(session, name, &group, success(t))
	f.MPI_COMM_CREATE_FROM_GROUP(group, "mpif", f.MPI_INFO_NULL, f.MPI_ERRORS_RETURN, &comm, success(t))
	f.MPI_COMM_SIZE(comm, &size, success(t))
	f.MPI_COMM_FREE(&comm, success(t))
	f.MPI_GROUP_FREE(&group, success(t))
	f.MPI_SESSION_FINALIZE(&session, success(t))
	expect.Equal(t, []any{size, session}, []any{2, f.MPI_SESSION_NULL})
}

func mpifEnvironment(t *testing.T, _ mpi.Comm) {
	var name string
	var length, level int
	f.MPI_GET_PROCESSOR_NAME(&name, &length, success(t))
	f.MPI_QUERY_THREAD(&level, success(t))
	expect.Equal(t, []any{name, length, level}, []any{expect.Must(mpi.GetProcessorName())(t), len(name), f.MPI_THREAD_MULTIPLE})
	expect.Equal(t, f.MPI_WTICK(), mpi.Wtick())

	old, modern := f.Status{f.MPI_SOURCE: 3, f.MPI_TAG: 4}, f08.MPI_Status{}
	f.MPI_STATUS_F2F08(&old, &modern, success(t))
	modern.MPI_TAG++
	f.MPI_STATUS_F082F(&modern, &old, success(t))
	expect.Equal(t, []int{modern.MPI_SOURCE, old[f.MPI_TAG]}, []int{3, 5})
	if libmpi.Has("MPI_Abi_get_fortran_booleans") {
		var yes, no, set bool
		f.MPI_ABI_SET_FORTRAN_BOOLEANS(4, true, false, new(int)) // it fails if they are known already
		f.MPI_ABI_GET_FORTRAN_BOOLEANS(4, &yes, &no, &set, success(t))
		expect.Equal(t, []bool{yes, no, set}, []bool{true, false, true})
	}
}

func mpifSpawn(t *testing.T, world mpi.Comm) {
	needPorts(t)
	var children int
	codes := []int{-1, -1}
	f.MPI_COMM_SPAWN(os.Args[0], []string{childArgument, "lone ", " ", "past the end"}, 1, f.MPI_INFO_NULL, 0, f.MPI_COMM_WORLD, &children, codes, success(t))
	expect.Equal(t, codes, []int{-world.Rank(), -1})
	hear(t, f.ToComm(children), "lone")
}
