package libmpi

import (
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/typemap"
)

// MayOverlap reports whether the memory of two buffers meets, whatever part of it they use.
func MayOverlap(a, b Buffer) bool {
	return uintptr(b.ptr)-uintptr(a.ptr) < uintptr(a.room()) || uintptr(a.ptr)-uintptr(b.ptr) < uintptr(b.room())
}

// Disjoint refuses two checked buffers that share a byte. The library would read what it has
// overwritten, or abort.
func (c *Call) Disjoint(a, b Buffer) {
	if MayOverlap(a, b) {
		c.refuseIfOverlapping(a, b)
	}
}

func (c *Call) refuseIfOverlapping(a, b Buffer) {
	if c.Err != nil || a.count == 0 || b.count == 0 {
		return
	}
	first, second := a.typ.Map().Block(int(uintptr(a.ptr)), a.count), b.typ.Map().Block(int(uintptr(b.ptr)), b.count)
	low, high := first.Bounds()
	if otherLow, otherHigh := second.Bounds(); low < otherHigh && otherLow < high {
		o := typemap.NewOverlap()
		o.Add(0, first)
		o.Add(1, second)
		c.RefuseOverlap(o)
	}
}

// RefuseOverlap fails the call if o finds an overlap.
func (c *Call) RefuseOverlap(o *typemap.Overlap) {
	if o.Found() {
		c.Fail(errs.ErrBuffer, "the buffer that is read and the one that is written overlap; use MPI_IN_PLACE, SendrecvReplace or a copy")
	}
}

// DisjointMessages is Disjoint for a send and a receive. One with MPI_PROC_NULL touches no memory.
func (c *Call) DisjointMessages(send Buffer, dest int, recv Buffer, source int) {
	if MayOverlap(send, recv) && dest != ProcNull && source != ProcNull {
		c.refuseIfOverlapping(send, recv)
	}
}
