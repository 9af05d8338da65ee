//go:build mpibench

package main

// The callbacks of the cgo sides are here, since a file that exports functions may define none in C.

// #include "bench.h"
import "C"

import (
	"runtime/cgo"
	"unsafe"
)

//export goSum
func goSum(in, inout unsafe.Pointer, count *C.int, _ *C.MPI_Datatype) {
	sum(unsafe.Slice((*float64)(in), *count), unsafe.Slice((*float64)(inout), *count))
}

//export goDeleted
func goDeleted(value C.uintptr_t) C.int {
	handle := cgo.Handle(value)
	*handle.Value().(*float64)++
	handle.Delete()
	return C.MPI_SUCCESS
}

//export goHandled
func goHandled() { out[0]++ }
