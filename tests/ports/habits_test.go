package ports

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unsafe"

	"github.com/mpigen/mpigen/generated/mpi"
	f "github.com/mpigen/mpigen/generated/mpif"
	f08 "github.com/mpigen/mpigen/generated/mpif08"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/dl"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

func TestAnErrorThatIsNotReadEndsTheJob(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		var ierror, level, handle int
		for procedure, program := range map[string]func(){
			"MPI_Bcast": func() {
				f.MPI_INIT(&ierror)
				// Files return their errors, in Fortran too.
				f.MPI_FILE_OPEN(world, filepath.Join(t.TempDir(), "missing"), f.MPI_MODE_RDONLY, f.MPI_INFO_NULL, &handle, &ierror)
				f.MPI_COMM_DUP(world, &handle, &ierror)
				f.MPI_BCAST(&level, 1, integer, 99, handle, &ierror)
			},
			"MPI_Win_lock": func() {
				var base unsafe.Pointer
				f08.MPI_Init_thread(f08.MPI_THREAD_FUNNELED, &level, &ierror)
				f.MPI_WIN_ALLOCATE(8, 8, f.MPI_INFO_NULL, world, &base, &handle, &ierror)
				f.MPI_WIN_LOCK(f.MPI_LOCK_SHARED, 99, 0, handle, &ierror)
			},
		} {
			t.Run(procedure, func(t *testing.T) {
				got := lib.Call(t, mpitest.Job{Ranks: 1}, func() {
					program()
					fmt.Println("went on")
				})
				if got.ExitCode == 0 || !strings.Contains(got.Output, procedure+": there is no rank 99") || strings.Contains(got.Output, "went on") {
					t.Errorf("got %+v", got)
				}
			})
		}
	})
}

//nolint:staticcheck // The removed calls are the subject.
func TestOldCalls(t *testing.T) {
	mpitest.Run(t, 1, func(t *testing.T, _ mpi.Comm) {
		var record struct {
			id    int32
			value float64
		}
		var first, second, made, extent, lb, ub int
		f.MPI_ADDRESS(&record.id, &first, nil)
		f.MPI_ADDRESS(&record.value, &second, nil)
		for want, construct := range map[[3]int]func(){
			{0, 16, 16}: func() {
				f.MPI_TYPE_STRUCT(2, []int{1, 1}, []int{0, second - first}, []int{integer, f.MPI_DOUBLE_PRECISION}, &made, nil)
			},
			{0, 24, 24}: func() { f.MPI_TYPE_HVECTOR(2, 1, 20, integer, &made, nil) },
			{8, 20, 12}: func() { f.MPI_TYPE_HINDEXED(2, []int{1, 1}, []int{8, 16}, integer, &made, nil) },
		} {
			construct()
			f.MPI_TYPE_LB(made, &lb, nil)
			f.MPI_TYPE_UB(made, &ub, nil)
			f.MPI_TYPE_EXTENT(made, &extent, nil)
			f.MPI_TYPE_FREE(&made, nil)
			expect.Equal(t, [3]int{lb, ub, extent}, want)
		}

		var handler, got, ierror, length int
		var message string
		f.MPI_ERRHANDLER_CREATE(func(_, code int) { f.MPI_ERROR_STRING(code, &message, &length, nil) }, &handler, nil)
		f.MPI_ERRHANDLER_SET(world, handler, nil)
		f.MPI_ERRHANDLER_GET(world, &got, nil)
		f.MPI_SEND(&lb, 1, integer, 7, 0, world, &ierror)
		expect.Equal(t, []any{got, message}, []any{handler, "MPI_Send: there is no rank 7 in a group of 1 (MPI_ERR_RANK)"})

		for want, x := range map[int]any{4: [][]float32{}, 8: &got, 16: complex128(0), 1: "text"} {
			f.MPI_SIZEOF(x, &got, nil)
			expect.Equal(t, got, want)
		}
		f08.MPI_Sizeof(record, &got, &ierror)
		expect.Equal(t, []int{ierror, f.MPI_INTEGER_KIND}, []int{f.MPI_ERR_ARG, 4})
		f.MPI_F_SYNC_REG(&record)
	})
}

func TestAttributesThatCompiledFortranSet(t *testing.T) {
	const object = "MPITEST_FORTRAN_OBJECT"
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		path := os.Getenv(object)
		if path == "" {
			path = lib.Fortran(t).Build(t, "-shared", "-fPIC", "-J", t.TempDir(), "testdata/attributes.f90")
		}
		lib.Run(t, mpitest.Job{Ranks: 1, Env: []string{object + "=" + path}}, func(t *testing.T, _ mpi.Comm) {
			const want = 5000000000
			put := func(kind, handle int, key uintptr) { dl.Object(path).Call("put", uintptr(kind), uintptr(handle), key) }
			var key, handle, value, deleted int
			var found bool
			var base unsafe.Pointer
			onDelete := func(_, _, value, _ int, _ *int) { deleted = value }

			f.MPI_COMM_CREATE_KEYVAL(f.MPI_COMM_NULL_COPY_FN, onDelete, &key, 0, nil)
			put(0, expect.Must(mpi.CommWorld.C2f())(t), expect.Must(f.ToCommKeyval(key).ToC())(t))
			f.MPI_COMM_GET_ATTR(world, key, &value, &found, nil)
			f.MPI_COMM_DELETE_ATTR(world, key, nil)
			expect.Equal(t, []int{value, deleted}, []int{want, want})
			f.MPI_COMM_SET_ATTR(world, key, -7, nil)
			f.MPI_COMM_GET_ATTR(world, key, &value, &found, nil)
			expect.Equal(t, value, -7)

			f.MPI_WIN_CREATE_KEYVAL(f.MPI_WIN_NULL_COPY_FN, onDelete, &key, 0, nil)
			f.MPI_WIN_ALLOCATE(8, 8, f.MPI_INFO_NULL, world, &base, &handle, nil)
			put(1, expect.Must(f.ToWin(handle).C2f())(t), expect.Must(f.ToWinKeyval(key).ToC())(t))
			f.MPI_WIN_GET_ATTR(handle, key, &value, &found, nil)
			deleted = 0
			f.MPI_WIN_FREE(&handle, nil)
			expect.Equal(t, []int{value, deleted}, []int{want, want})

			f.MPI_TYPE_CREATE_KEYVAL(f.MPI_TYPE_DUP_FN, f.MPI_TYPE_NULL_DELETE_FN, &key, 0, nil)
			f.MPI_TYPE_CONTIGUOUS(2, integer, &handle, nil)
			put(2, expect.Must(f.ToDatatype(handle).C2f())(t), expect.Must(f.ToTypeKeyval(key).ToC())(t))
			f.MPI_TYPE_DUP(handle, &handle, nil)
			f.MPI_TYPE_GET_ATTR(handle, key, &value, &found, nil)
			expect.Equal(t, value, want)
		})
	})
}
