package fortran

import (
	"math"
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/collective"
	"github.com/mpigen/mpigen/libmpi/errs"
)

// Memory returns the whole of a choice argument: a slice, a pointer or a
// [libmpi.Buffer]. It is a type parameter, as an interface would cost an allocation.
func Memory[B any](choice B) libmpi.Buffer {
	at := unsafe.Pointer(&choice)
	if b, ok := libmpi.Pointee((*B)(nil), at); ok {
		return b
	}
	switch t := reflect.TypeFor[B](); t.Kind() {
	case reflect.UnsafePointer:
		return libmpi.Raw(*(*unsafe.Pointer)(at), 0, byteType)
	case reflect.Interface:
		if t.NumMethod() == 0 {
			return boxed(*(*any)(at))
		}
	case reflect.Struct:
		if isBuffer(t) {
			return *(*libmpi.Buffer)(at)
		}
	}
	return notMemory(reflect.TypeFor[B]())
}

// bufferType is the Buffer of package mpi, once one has been seen. To recognize it anew would cost more than a call.
var bufferType atomic.Value

func isBuffer(t reflect.Type) bool {
	if bufferType.Load() == t {
		return true
	}
	if !t.ConvertibleTo(reflect.TypeFor[libmpi.Buffer]()) {
		return false
	}
	bufferType.Store(t)
	return true
}

// Bottom is MPI_BOTTOM.
var Bottom = libmpi.Raw(nil, 0, byteType)

var byteType = libmpi.Predefined("MPI_BYTE")

func boxed(choice any) libmpi.Buffer {
	switch known := choice.(type) {
	case nil:
		return libmpi.Buffer{}
	case unsafe.Pointer:
		return Memory(known)
	}
	switch v := reflect.ValueOf(choice); v.Kind() {
	case reflect.Slice:
		return libmpi.Elements(v.UnsafePointer(), v.Len(), v.Type().Elem())
	case reflect.Pointer:
		if v.IsNil() {
			return libmpi.Buffer{}
		}
		return libmpi.Elements(v.UnsafePointer(), 1, v.Type().Elem())
	default:
		if isBuffer(v.Type()) {
			return v.Convert(reflect.TypeFor[libmpi.Buffer]()).Interface().(libmpi.Buffer)
		}
		return notMemory(v.Type())
	}
}

func notMemory(t reflect.Type) libmpi.Buffer {
	return libmpi.Faulty(errs.ErrBuffer, "a buffer must be a slice or a pointer, not %v", t)
}

// Buffer joins a choice argument, a count and a datatype.
func Buffer[B any, H AnyHandle](choice B, count int, datatype H) libmpi.Buffer {
	b, t := Memory(choice), Handle(libmpi.KindDatatype, datatype)
	if libmpi.MismatchedWidth(b, t) {
		return libmpi.Faulty(errs.ErrType, "the numbers in a %v are not as wide as those of the datatype; "+
			"MPI_INTEGER and MPI_LOGICAL go with int32, MPI_INTEGER8 with int, and MPI_C_BOOL with bool", reflect.TypeFor[B]())
	}
	return libmpi.Retype(b, count, t)
}

// Blocks is Buffer where count is that of one block, and the communicator says how many there are.
func Blocks[B any, H, C AnyHandle](choice B, count int, datatype H, comm C, spread collective.Spread) libmpi.Buffer {
	return Buffer(choice, Times(count, collective.BlocksOf(Handle(libmpi.KindComm, comm), spread)), datatype)
}

// Times multiplies counts. What is negative or overflows stays invalid.
func Times(count, n int) int {
	switch {
	case count < 0 || n < 0:
		return min(count, n)
	case n > 0 && count > math.MaxInt/n:
		return math.MaxInt
	}
	return count * n
}

// Total is the count of a buffer that holds the shares of all members of a communicator.
func Total[C AnyHandle](counts []int, comm C) (total int) {
	for _, count := range Head(counts, collective.BlocksOf(Handle(libmpi.KindComm, comm), collective.PerMember)) {
		total += min(max(count, 0), math.MaxInt-total)
	}
	return total
}

// Share is the count of the receive buffer of a scattered reduction: the caller's
// own, or all of them if the data is in place.
func Share[B any, C AnyHandle](send B, counts []int, comm C) int {
	if libmpi.IsInPlace(Memory(send)) {
		return Total(counts, comm)
	}
	h := Handle(libmpi.KindComm, comm)
	if h.Valid() {
		if rank := libmpi.Rank(libmpi.KindComm, h); rank >= 0 && rank < len(counts) {
			return counts[rank]
		}
	}
	return 0
}

// EqualShare is Share where all counts are the same.
func EqualShare[B any, C AnyHandle](send B, count int, comm C) int {
	if libmpi.IsInPlace(Memory(send)) {
		return Times(count, collective.BlocksOf(Handle(libmpi.KindComm, comm), collective.PerMember))
	}
	return count
}

// Sized is the first size bytes of a choice argument.
func Sized[B any](choice B, size int) libmpi.Buffer {
	return libmpi.Retype(Memory(choice), size, byteType)
}

// Room returns the number of bytes that a choice argument has.
func Room[B any](choice B) int { return libmpi.Room(Memory(choice)) }

// Bytes returns the first size bytes of a choice argument that has the Room.
func Bytes[B any](choice B, size int) []byte { return libmpi.Bytes(Memory(choice), size) }
