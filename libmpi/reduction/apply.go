package reduction

import (
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/std"
)

// A closure works on copies in Go's memory. It may keep its arguments, which the library frees; and it
// may touch the gaps of a datatype, where the library has other data or no memory at all.

var onReduce = libmpi.NewCallback(reduceForLibrary)

func reduceForLibrary(_ *libmpi.Frame, args *libmpi.CallbackArgs) error {
	count, raw := int(*libmpi.PointerTo[int32](args[2])), uintptr(*libmpi.PointerTo[int32](args[3]))
	if std.OpCreate.LargeAddress.Load() != 0 {
		count = *libmpi.PointerTo[int](args[2])
	}
	if !libmpi.KindDatatype.Narrow() {
		raw = *libmpi.PointerTo[uintptr](args[3])
	}
	if count == 0 {
		return nil
	}
	a := aliasNamed(raw)
	if a == nil {
		panic("mpi: an operation made in Go can be used only in calls from Go")
	}
	if a.of.Size == 0 {
		return nil
	}
	room := a.op.copies.Get().(*copies)
	for done, step := 0, a.batch(count); done < count; done += step {
		offset := uintptr(done * a.of.Extent)
		a.apply(room, args[0]+offset, args[1]+offset, min(step, count-done))
	}
	a.op.copies.Put(room)
	return nil
}

// batchBytes keeps the two copies within the processor's first cache.
const batchBytes = 8 << 10

// batch returns how many of count elements the closure gets at once.
func (a *alias) batch(count int) int {
	switch m := a.of.Map(); {
	case m.Extent%int(a.op.element.Size()) != 0:
		return 1
	case m.High-m.Low > m.Extent: // they interleave, as the columns of a matrix do
		return count
	case count*m.Extent <= batchBytes:
		return count
	default:
		return max(batchBytes/m.Extent, 1)
	}
}

type copies struct{ in, inout []uint64 }

// minAbsolute tells the addresses in a datatype for MPI_BOTTOM from the offsets in an array.
const minAbsolute = 1 << 36

// apply runs the closure on count elements. Its slices start at the buffer's address, as
// C's pointers do, unless the data lies before that or at absolute addresses.
func (a *alias) apply(room *copies, in, inout uintptr, count int) {
	m, size := a.of.Map(), int(a.op.element.Size())
	data := m.Block(0, count)
	low, high := data.Bounds()
	start, end := 0, max(high, count*m.Extent)
	if low < 0 || low >= minAbsolute {
		start, end = low, high
	}
	bytes := (end - start + size - 1) / size * size
	if words := (bytes + 7) / 8; words > len(room.in) {
		room.in, room.inout = make([]uint64, words), make([]uint64, words)
	}
	x, y := unsafe.Pointer(&room.in[0]), unsafe.Pointer(&room.inout[0])
	runs := func(visit func(low, high int) bool) {
		if a.of.Origin == libmpi.Permanent { // its gaps are only padding
			visit(low, high)
		} else {
			data.Runs(visit)
		}
	}
	ours := func(memory unsafe.Pointer, low, high int) []byte {
		return unsafe.Slice((*byte)(unsafe.Add(memory, low-start)), high-low)
	}
	theirs := func(address uintptr, low, high int) []byte {
		return unsafe.Slice(libmpi.PointerTo[byte](address+uintptr(low)), high-low)
	}
	runs(func(low, high int) bool {
		copy(ours(x, low, high), theirs(in, low, high))
		copy(ours(y, low, high), theirs(inout, low, high))
		a.op.bools.Normalize(x, low-start, high-start)
		a.op.bools.Normalize(y, low-start, high-start)
		return true
	})
	a.op.apply(x, y, bytes, count, a.of.Handle())
	runs(func(low, high int) bool {
		copy(theirs(inout, low, high), ours(y, low, high))
		return true
	})
}
