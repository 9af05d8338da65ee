//go:build mpibench

package main

/*
#include "bench.h"

// Exported from Go.
void goSum(void *in, void *inout, int *count, MPI_Datatype *type);
int goDeleted(uintptr_t handle);
void goHandled(void);

MPI_Op go_op, c_op;
int go_key, c_key;
MPI_Comm go_comm, c_comm;
static long handled;

static void c_sum(void *in, void *inout, int *count, MPI_Datatype *type) {
	for (int i = 0, n = *count; i < n; i++) ((double *)inout)[i] += ((double *)in)[i];
}
static int c_deleted(MPI_Comm comm, int key, void *value, void *state) { ++*(double *)value; return MPI_SUCCESS; }
static int go_deleted(MPI_Comm comm, int key, void *value, void *state) { return goDeleted((uintptr_t)value); }
static void c_handler(MPI_Comm *comm, int *code, ...) { handled++; }
static void go_handler(MPI_Comm *comm, int *code, ...) { goHandled(); }

static void dup_with_handler(MPI_Comm_errhandler_function *f, MPI_Comm *comm) {
	MPI_Errhandler handler;
	OK(MPI_Comm_dup(WORLD, comm));
	OK(MPI_Comm_create_errhandler(f, &handler));
	OK(MPI_Comm_set_errhandler(*comm, handler));
	OK(MPI_Errhandler_free(&handler));
}

static void make_callbacks(void) {
	OK(MPI_Op_create(goSum, 1, &go_op));
	OK(MPI_Op_create(c_sum, 1, &c_op));
	OK(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, go_deleted, &go_key, NULL));
	OK(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, c_deleted, &c_key, NULL));
	dup_with_handler(go_handler, &go_comm);
	dup_with_handler(c_handler, &c_comm);
}

static void free_callbacks(void) {
	OK(MPI_Op_free(&go_op));
	OK(MPI_Op_free(&c_op));
	OK(MPI_Comm_free_keyval(&go_key));
	OK(MPI_Comm_free_keyval(&c_key));
	OK(MPI_Comm_free(&go_comm));
	OK(MPI_Comm_free(&c_comm));
}

LOOP(user_allreduce, OK(MPI_Allreduce(in, out, count, MPI_DOUBLE, c_op, WORLD)))
LOOP(user_reduce_local, OK(MPI_Reduce_local(in, out, count, MPI_DOUBLE, c_op)))
LOOP(set_delete, OK(MPI_Comm_set_attr(c_comm, c_key, out)); OK(MPI_Comm_delete_attr(c_comm, c_key)))
LOOP(call_handler, handled = 0; OK(MPI_Comm_call_errhandler(c_comm, MPI_ERR_OTHER)); out[0] += handled)
*/
import "C"

import (
	"runtime/cgo"
	"unsafe"

	"github.com/mpigen/mpigen/generated/mpi"
)

var (
	userSum  mpi.Op
	counting mpi.CommKeyval // adds one to its value on deletion
	handling mpi.Comm
)

var callbacks = []benchmark{
	{
		name: "Allreduce", sizes: []int{8, kib, mib}, setup: makeCallbacks, c: C.user_allreduce,
		ours: func() { must(world.Allreduce(mpi.Slice(in), mpi.Slice(out), userSum)) },
		cgo: func() {
			ok(C.MPI_Allreduce(unsafe.Pointer(&in[0]), unsafe.Pointer(&out[0]), cCount, cDouble, C.go_op, cWorld))
		},
	},
	{
		name: "ReduceLocal", sizes: tiny, cumulative: true, setup: makeCallbacks, c: C.user_reduce_local,
		ours: func() { must(mpi.ReduceLocal(mpi.Slice(in), mpi.Slice(out), userSum)) },
		cgo: func() {
			ok(C.MPI_Reduce_local(unsafe.Pointer(&in[0]), unsafe.Pointer(&out[0]), cCount, cDouble, C.go_op))
		},
	},
	{
		name: "SetDeleteAttr", cumulative: true, setup: makeCallbacks, c: C.set_delete,
		ours: func() { must(handling.SetAttr(counting, &out[0])); must(handling.DeleteAttr(counting)) },
		cgo: func() {
			ok(C.set_handle(C.go_comm, C.go_key, C.uintptr_t(cgo.NewHandle(&out[0]))))
			ok(C.MPI_Comm_delete_attr(C.go_comm, C.go_key))
		},
	},
	{
		name: "Errhandler", cumulative: true, setup: makeCallbacks, c: C.call_handler,
		ours: func() { must(handling.CallErrhandler(mpi.ErrOther)) },
		cgo:  func() { ok(C.MPI_Comm_call_errhandler(C.go_comm, C.MPI_ERR_OTHER)) },
	},
}

func sum(in, inout []float64) {
	for i, x := range in {
		inout[i] += x
	}
}

func makeCallbacks() (teardown func()) {
	C.make_callbacks()
	userSum = get(mpi.OpCreate(sum, true))
	counting = get(mpi.CommCreateKeyval(nil, func(_ mpi.Comm, _ mpi.CommKeyval, value any) error {
		*value.(*float64)++
		return nil
	}))
	handler := get(mpi.CommCreateErrhandler(func(mpi.Comm, error) { out[0]++ }))
	handling = get(world.Dup())
	must(handling.SetErrhandler(handler))
	return func() {
		C.free_callbacks()
		must(handling.Free())
		must(handler.Free())
		must(counting.Free())
		must(userSum.Free())
	}
}
