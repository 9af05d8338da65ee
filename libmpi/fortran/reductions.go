package fortran

import (
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/reduction"
)

// Reduction adapts a user's reduction. One on int or bool also works on INTEGER and LOGICAL data.
func Reduction[T any, H AnyHandle](f func(invec, inoutvec []T, length int, datatype H)) reduction.Reduction {
	if f == nil {
		return reduction.Reduction{}
	}
	combine := func(in, inout []T, count int, datatype libmpi.Handle) {
		f(in, inout, count, Number[H](libmpi.KindDatatype, datatype))
	}
	switch combine := any(combine).(type) {
	case func(in, inout []int, count int, datatype libmpi.Handle):
		return widened(combine, func(v int) int { return v }, func(v int) int { return v })
	case func(in, inout []bool, count int, datatype libmpi.Handle):
		return widened(combine, func(v int) bool { return v != 0 }, func(v bool) int { return int(libmpi.BoolInt(v)) })
	}
	return reduction.ReduceCounted(combine)
}

// widened works on bytes, since only the datatype of each call says how wide the numbers are.
func widened[T int | bool](combine func(in, inout []T, count int, datatype libmpi.Handle), from func(int) T, to func(T) int) reduction.Reduction {
	return reduction.ReduceCounted(func(in, inout []byte, count int, datatype libmpi.Handle) {
		run := through[T, int8]
		if isDefaultKind(libmpi.As[libmpi.Datatype](datatype.Object())) {
			run = through[T, int32]
		} else if unsafe.Sizeof(*new(T)) > 1 {
			run = through[T, int]
		}
		run(in, inout, from, to, func(x, y []T) { combine(x, y, count, datatype) })
	})
}

// through runs combine on numbers of type N as values of type T.
func through[T int | bool, N int8 | int32 | int](in, inout []byte, from func(int) T, to func(T) int, combine func(in, inout []T)) {
	view := func(memory []byte) []N {
		return unsafe.Slice((*N)(unsafe.Pointer(unsafe.SliceData(memory))), len(memory)/int(unsafe.Sizeof(N(0))))
	}
	a, b := view(in), view(inout)
	x, y := make([]T, len(a)), make([]T, len(b))
	for i := range a {
		x[i], y[i] = from(int(a[i])), from(int(b[i]))
	}
	combine(x, y)
	for i := range b {
		b[i] = N(to(y[i]))
	}
}
