//go:build mpibench

package main

/*
#include "bench.h"

MPI_File file;
MPI_Offset offset;
static MPI_Status status;

static void use_file(uintptr_t handle) { file = (MPI_File)handle; }

LOOP(write_at, OK(MPI_File_write_at(file, offset, in, count, MPI_DOUBLE, &status)))
LOOP(read_at, OK(MPI_File_read_at(file, offset, out, count, MPI_DOUBLE, &status)))
LOOP(write_at_all, OK(MPI_File_write_at_all(file, offset, in, count, MPI_DOUBLE, &status)))
LOOP(read_at_all, OK(MPI_File_read_at_all(file, offset, out, count, MPI_DOUBLE, &status)))
*/
import "C"

import (
	"path/filepath"
	"unsafe"

	"github.com/mpigen/mpigen/generated/mpi"
)

var (
	file   mpi.File
	offset mpi.FileOffset // of this rank's block
)

var files = []benchmark{
	{
		name: "WriteAt", sizes: twoSizes, setup: openFile, before: writeOut, after: readOut, c: C.write_at,
		ours: func() { get(file.WriteAt(offset, mpi.Slice(in))) },
		cgo:  func() { ok(C.MPI_File_write_at(C.file, C.offset, unsafe.Pointer(&in[0]), cCount, cDouble, &cStatus)) },
	},
	{
		name: "ReadAt", sizes: twoSizes, setup: openFile, c: C.read_at,
		ours: readOut,
		cgo:  func() { ok(C.MPI_File_read_at(C.file, C.offset, unsafe.Pointer(&out[0]), cCount, cDouble, &cStatus)) },
	},
	{
		name: "WriteAtAll", sizes: twoSizes, setup: openFile, before: writeOut, after: readOut, c: C.write_at_all,
		ours: func() { get(file.WriteAtAll(offset, mpi.Slice(in))) },
		cgo: func() {
			ok(C.MPI_File_write_at_all(C.file, C.offset, unsafe.Pointer(&in[0]), cCount, cDouble, &cStatus))
		},
	},
	{
		name: "ReadAtAll", sizes: twoSizes, setup: openFile, c: C.read_at_all,
		ours: func() { get(file.ReadAtAll(offset, mpi.Slice(out))) },
		cgo: func() {
			ok(C.MPI_File_read_at_all(C.file, C.offset, unsafe.Pointer(&out[0]), cCount, cDouble, &cStatus))
		},
	},
}

// writeOut blanks the file before a turn, since out has just been cleared.
func writeOut() { get(file.WriteAt(offset, mpi.Slice(out))) }

func readOut() { get(file.ReadAt(offset, mpi.Slice(out))) }

func openFile() (teardown func()) {
	file = get(world.FileOpen(filepath.Join(plan.Dir, "data"), mpi.ModeCreate|mpi.ModeRdwr, mpi.InfoNull))
	offset = mpi.FileOffset(8 * count * rank)
	C.offset = C.MPI_Offset(offset)
	C.use_file(C.uintptr_t(get(file.ToC())))
	get(file.WriteAt(offset, mpi.Slice(in)))
	return func() { must(file.Close()) }
}
