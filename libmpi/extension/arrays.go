package extension

import (
	"slices"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
)

// maxOutput bounds the bytes of an array that comes out, so that an absurd length is an error and not the end of the program.
const maxOutput = 1 << 30

// Array passes a copy of elements that have the layout of C's.
func Array[T any](c *libmpi.Call, i int, elements []T) {
	copy(libmpi.Array[T](c, i, len(elements)), elements)
}

// OutArray passes storage for n elements.
func OutArray[T any](c *libmpi.Call, i, n int) {
	var element T
	if most := maxOutput / int(unsafe.Sizeof(element)); n < 0 || n > most {
		c.Fail(errs.ErrCount, "the length %d is not from 0 to %d", n, most)
		return
	}
	clear(libmpi.Array[T](c, i, n))
}

// GotArray reads the array of OutArray.
func GotArray[T any](c *libmpi.Call, i, n int) []T { return slices.Clone(libmpi.ArrayAt[T](c, i, n)) }

// Widen turns C's ints into Go's.
func Widen(narrow []int32) []int {
	wide := make([]int, len(narrow))
	for k, v := range narrow {
		wide[k] = int(v)
	}
	return wide
}

// Filled returns the part of an array that the library says it has filled.
func Filled[T any](elements []T, n int) []T { return elements[:min(max(n, 0), len(elements))] }

// IgnoreStatus passes MPI_STATUS_IGNORE, which all libraries also take for MPI_STATUSES_IGNORE.
func IgnoreStatus(c *libmpi.Call, i int) {
	if !c.Failed() {
		c.Word(i, libmpi.Constant("MPI_STATUS_IGNORE"))
	}
}
