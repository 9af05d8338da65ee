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
	return libmpi.Faulty(errs.ErrBuffer, "a buffer must be a slice or a pointer, not %v; only an input may be an array or a string", t)
}

// Buffer joins a choice argument, a count and a datatype. A variable that does not lie in memory as
// the datatype says is copied, if the call has a Staging.
func Buffer[B any, H AnyHandle](s *Staging, intent Intent, choice B, count int, datatype H) libmpi.Buffer {
	if b, ok := libmpi.PointeeAs((*B)(nil), unsafe.Pointer(&choice), count, *(*int)(unsafe.Pointer(&datatype))); ok {
		return b
	}
	return join(s, intent, choice, max(count, wholeVariable+1), datatype)
}

func join[B any, H AnyHandle](s *Staging, intent Intent, choice B, count int, datatype H) libmpi.Buffer {
	whole, t := Memory(choice), Handle(libmpi.KindDatatype, datatype)
	b := libmpi.Retype(whole, elements(count), t)
	if own := libmpi.DatatypeOf(b); own != nil && own.Fault == nil && !libmpi.MismatchedWidth(whole, t) {
		libmpi.NoteFit((*B)(nil), whole, own)
		return b
	}
	if libmpi.IsInPlace(b) && s != nil {
		s.inPlace = true
		return b
	}
	return s.convert(intent, choice, whole, count, t)
}

func elements(count int) int {
	if count == wholeVariable {
		return 0
	}
	return count
}

func (s *Staging) convert(intent Intent, variable any, whole libmpi.Buffer, count int, t libmpi.Handle) libmpi.Buffer {
	if datatype := usable(t); s != nil && datatype != nil {
		if copied, ok := s.stage(intent, variable, count, datatype); ok {
			whole = copied
		}
	}
	if libmpi.MismatchedWidth(whole, t) {
		return libmpi.Faulty(errs.ErrType, "the numbers in a %T are not as wide as those of the datatype; "+
			"MPI_INTEGER and MPI_LOGICAL go with int32, MPI_INTEGER8 with int, and MPI_C_BOOL with bool", variable)
	}
	return libmpi.Retype(whole, elements(count), t)
}

// usable returns the datatype of a handle, or nil for one that the call will refuse.
func usable(t libmpi.Handle) *libmpi.Datatype {
	if datatype := libmpi.As[libmpi.Datatype](t.Object()); t.Object().Is(libmpi.KindDatatype) && datatype.Map() != nil {
		return datatype
	}
	c := libmpi.BeginConversion("")
	datatype := c.CommittedHandle(t)
	_ = c.EndInternal()
	return datatype
}

// Blocks is Buffer where count is that of one block, and the communicator says how many there are.
func Blocks[B any, H, C AnyHandle](s *Staging, intent Intent, choice B, count int, datatype H, comm C, spread collective.Spread) libmpi.Buffer {
	return Buffer(s, intent, choice, Times(count, collective.BlocksOf(Handle(libmpi.KindComm, comm), spread)), datatype)
}

// Varying is Buffer where the blocks have counts and displacements of their own.
func Varying[B any, H AnyHandle](s *Staging, intent Intent, choice B, datatype H) libmpi.Buffer {
	return join(s, intent, choice, wholeVariable, datatype)
}

// Mixed is Varying where each block also has its datatype. Only if they are all of the default kind can a variable be copied.
func Mixed[B any, H AnyHandle](s *Staging, intent Intent, choice B, datatypes []H) libmpi.Buffer {
	whole := Memory(choice)
	var last H
	for _, datatype := range datatypes {
		if t := usable(Handle(libmpi.KindDatatype, datatype)); t != nil && !isDefaultKind(t) {
			return whole
		} else if t != nil {
			last = datatype
		}
	}
	if t := Handle(libmpi.KindDatatype, last); libmpi.IsInPlace(whole) || libmpi.MismatchedWidth(whole, t) {
		return Varying(s, intent, choice, last)
	}
	return whole
}

// Exposed is the memory of a window, with its displacement unit. No copy can stand in for that.
func Exposed[B any](choice B, size, unit int) libmpi.Buffer {
	if t := elementOf(reflect.TypeOf(choice)); unit == 4 && size > 0 && (t == reflect.TypeFor[int]() || t == reflect.TypeFor[bool]()) {
		return libmpi.Faulty(errs.ErrType, "a window of INTEGER or LOGICAL data must be of int32, not a %T", choice)
	}
	return libmpi.WithUnit(Memory(choice), size, unit)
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
