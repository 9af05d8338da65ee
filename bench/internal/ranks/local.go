//go:build mpibench

package main

/*
#include "bench.h"

int keyval;
static int number, flag, answer = 42;
static MPI_Status status;

static int create_keyval(int *key) { return MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, key, NULL); }
static void set_answer(void) { OK(create_keyval(&keyval)); OK(MPI_Comm_set_attr(WORLD, keyval, &answer)); }

LOOP(comm_rank, OK(MPI_Comm_rank(WORLD, &number)); out[0] = number)
LOOP(comm_size, OK(MPI_Comm_size(WORLD, &number)); out[0] = number)
LOOP(type_size, OK(MPI_Type_size(MPI_DOUBLE, &number)); out[0] = number)
LOOP(wtime, if (MPI_Wtime() >= 0) out[0] = 1)
LOOP(iprobe, OK(MPI_Iprobe(peer, 1, WORLD, &flag, &status)); if (!flag) out[0] = 1)
LOOP(get_attr, int *value; OK(MPI_Comm_get_attr(WORLD, keyval, &value, &flag)); out[0] = *value)
LOOP(type_vector, MPI_Datatype type;
	OK(MPI_Type_vector(4, 1, 2, MPI_DOUBLE, &type)); OK(MPI_Type_commit(&type));
	OK(MPI_Type_size(type, &number)); OK(MPI_Type_free(&type)); out[0] = number)
LOOP(comm_dup, MPI_Comm comm;
	OK(MPI_Comm_dup(MPI_COMM_SELF, &comm)); OK(MPI_Comm_size(comm, &number)); OK(MPI_Comm_free(&comm)); out[0] = number)
*/
import "C"

import (
	"runtime/cgo"
	"unsafe"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/generated/mpif"
	"github.com/mpigen/mpigen/generated/mpif08"
)

const repeats = 16

var (
	number int
	keyval mpi.CommKeyval

	cNumber, cFlag, cKeyval C.int
	cHandle                 cgo.Handle
	cType                   C.MPI_Datatype
	cComm                   C.MPI_Comm
	cSelf                   C.MPI_Comm = C.MPI_COMM_SELF
)

var local = []benchmark{
	{
		name: "Rank", repeats: repeats, c: C.comm_rank,
		ours: func() {
			for range repeats {
				out[0] = float64(world.Rank())
			}
		},
		cgo:    func() { ok(C.MPI_Comm_rank(cWorld, &cNumber)); out[0] = float64(cNumber) },
		mpif:   func() { mpif.MPI_COMM_RANK(mpif.MPI_COMM_WORLD, &number, &ierror); okF(); out[0] = float64(number) },
		mpif08: func() { mpif08.MPI_Comm_rank(mpif08.MPI_COMM_WORLD, &number); out[0] = float64(number) },
	},
	{
		name: "Size", repeats: repeats, c: C.comm_size,
		ours: func() {
			for range repeats {
				out[0] = float64(world.Size())
			}
		},
		cgo: func() { ok(C.MPI_Comm_size(cWorld, &cNumber)); out[0] = float64(cNumber) },
	},
	{
		name: "TypeSize", c: C.type_size,
		ours: func() { out[0] = float64(get(mpi.Double.Size())) },
		cgo:  func() { ok(C.MPI_Type_size(cDouble, &cNumber)); out[0] = float64(cNumber) },
	},
	{
		name: "Wtime", c: C.wtime,
		ours: func() { note(mpi.Wtime() >= 0) },
		cgo:  func() { note(C.MPI_Wtime() >= 0) },
	},
	{
		name: "Iprobe", serialized: true, c: C.iprobe,
		ours: func() { found, _, err := world.Iprobe(peer, 1); must(err); note(!found) },
		cgo:  func() { ok(C.MPI_Iprobe(cPeer, 1, cWorld, &cFlag, &cStatus)); note(cFlag == 0) },
	},
	{
		name: "GetAttr", setup: setAnswers, c: C.get_attr,
		ours: func() { value, _, err := world.GetAttr(keyval); must(err); out[0] = float64(value.(int)) },
		cgo: func() {
			ok(C.MPI_Comm_get_attr(cWorld, cKeyval, unsafe.Pointer(&cHandle), &cFlag))
			out[0] = float64(cHandle.Value().(int))
		},
	},
	{
		name: "TypeVector", c: C.type_vector,
		ours: func() {
			vector := get(mpi.Double.Vector(4, 1, 2))
			must(vector.Commit())
			out[0] = float64(get(vector.Size()))
			must(vector.Free())
		},
		cgo: func() {
			ok(C.MPI_Type_vector(4, 1, 2, cDouble, &cType))
			ok(C.MPI_Type_commit(&cType))
			ok(C.MPI_Type_size(cType, &cNumber))
			ok(C.MPI_Type_free(&cType))
			out[0] = float64(cNumber)
		},
	},
	{
		name: "CommDup", c: C.comm_dup,
		ours: func() { comm := get(mpi.CommSelf.Dup()); out[0] = float64(comm.Size()); must(comm.Free()) },
		cgo: func() {
			ok(C.MPI_Comm_dup(cSelf, &cComm))
			ok(C.MPI_Comm_size(cComm, &cNumber))
			ok(C.MPI_Comm_free(&cComm))
			out[0] = float64(cNumber)
		},
	},
}

func note(right bool) {
	if right {
		out[0] = 1
	}
}

// setAnswers gives each side an attribute of 42.
func setAnswers() (teardown func()) {
	keyval = get(mpi.CommCreateKeyval(nil, nil))
	must(world.SetAttr(keyval, 42))
	cHandle = cgo.NewHandle(42)
	ok(C.create_keyval(&cKeyval))
	ok(C.set_handle(cWorld, cKeyval, C.uintptr_t(cHandle)))
	C.set_answer()
	return func() {
		must(world.DeleteAttr(keyval))
		must(keyval.Free())
		for _, key := range []*C.int{&cKeyval, &C.keyval} {
			ok(C.MPI_Comm_delete_attr(cWorld, *key))
			ok(C.MPI_Comm_free_keyval(key))
		}
		cHandle.Delete()
	}
}
