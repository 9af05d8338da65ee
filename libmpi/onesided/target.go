package onesided

import (
	"math"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/std"
)

// A Target is the place in a window that a one-sided operation acts on.
type Target struct {
	Rank, Displacement, Count int
	Datatype                  libmpi.Handle
}

// Put passes an origin buffer and a target, which may have room to spare.
func Put(c *libmpi.Call, i int, origin libmpi.Buffer, to Target) {
	c.Buffer(i, origin)
	if !plainTarget(c, i+3, &to, origin) {
		transfer(c, i, origin, to, true)
	}
}

// Get passes an origin buffer, which may have room to spare, and a target.
func Get(c *libmpi.Call, i int, origin libmpi.Buffer, from Target) {
	c.Buffer(i, origin)
	if !plainTarget(c, i+3, &from, origin) {
		transfer(c, i, origin, from, false)
	}
}

// transfer passes the target after the origin buffer at i. Libraries assume that the two have
// the same size, so the one with room to spare is cut to the size of the other.
func transfer(c *libmpi.Call, i int, origin libmpi.Buffer, to Target, puts bool) {
	t := checkedTarget(c, i+3, to)
	if t == nil {
		return
	}
	local, remote := libmpi.SizeOf(origin), to.Count*t.Size
	if puts && local > remote || !puts && remote > local {
		c.Fail(errs.ErrBuffer, "the target has %d items of %d bytes, and the buffer %d bytes", to.Count, t.Size, local)
		return
	}
	c.Matching(libmpi.DatatypeOf(origin), t, min(local, remote), "the buffer and the target")
	if local > remote {
		cut(c, i+1, libmpi.DatatypeOf(origin), remote)
	}
	if remote > local {
		cut(c, i+5, t, local)
	}
}

// cut passes a count and a datatype for the first bytes of elements of t.
func cut(c *libmpi.Call, i int, t *libmpi.Datatype, bytes int) {
	if c.Err == nil && c.Head(i, t, bytes) != bytes {
		c.Fail(errs.ErrType, "%d bytes end within a number of the datatype that receives them", bytes)
	}
}

// checkedTarget passes a rank, a displacement, a count and a datatype, which it returns.
// The place must lie within that rank's memory.
func checkedTarget(c *libmpi.Call, i int, to Target) *libmpi.Datatype {
	t := c.CommittedHandle(to.Datatype)
	if t != nil {
		locate(c, i, to, t)
	}
	if c.Err != nil {
		return nil
	}
	c.CountAndType(i+2, to.Count, t)
	return t
}

// plainTarget is checkedTarget for the usual case, in which the place is like the buffer. If it is false, only that can tell.
func plainTarget(c *libmpi.Call, i int, to *Target, local libmpi.Buffer) bool {
	if c.Err != nil {
		return false
	}
	t, w := libmpi.DatatypeOf(local), libmpi.As[window](c.Subject)
	if t == nil || to.Datatype.Object() != &t.Object || to.Count != local.Len() || to.Count > libmpi.IntLimit ||
		w.targets == nil || uint(to.Rank) >= uint(c.NumPeers) || uint(to.Displacement) > math.MaxInt32 {
		return false
	}
	bounds := w.boundsOf(to.Rank)
	if bounds.unit > math.MaxInt32 || !t.PlainlyFits(bounds.size, to.Displacement*bounds.unit, to.Count) {
		return false
	}
	c.Arg[i], c.Arg[i+1], c.Arg[i+2], c.Arg[i+3] = uintptr(to.Rank), bounds.displacement(to.Displacement), uintptr(to.Count), t.Raw
	return true
}

// locate passes a rank and a displacement.
func locate(c *libmpi.Call, i int, to Target, t *libmpi.Datatype) {
	c.Peer(i, to.Rank)
	c.Size(i+1, to.Displacement, errs.ErrDisp)
	c.NotNegative(errs.ErrCount, to.Count)
	w := subject(c)
	if w == nil {
		return
	}
	bounds, known := target{size: libmpi.Unbounded, unit: 1}, false
	if w.targets != nil && to.Rank != libmpi.ProcNull {
		bounds, known = w.boundsOf(to.Rank), true
	} else if to.Rank == w.Rank && w.own.unit != 0 {
		bounds, known = w.own, true
	}
	c.Arg[i+1] = bounds.displacement(to.Displacement)
	offset, near := libmpi.Multiply(to.Displacement, bounds.unit)
	switch low, high, ok := t.Span(offset, to.Count); {
	case !ok || !near:
		c.Fail(errs.ErrRmaRange, "the target lies past the end of memory")
	case low == high || to.Rank == libmpi.ProcNull:
	case t.Map().Unspaced && to.Count > 1:
		c.RefuseUnspaced()
	case w.flavor == std.WinFlavorDynamic && (low < libmpi.MinAddress || to.Rank == w.Rank && w.Origin == libmpi.Owned && !w.hasAttached(low, high)):
		c.Fail(errs.ErrRmaRange, "address %#x is not attached to the window of rank %d", low, to.Rank)
	case known && (low < 0 || high > bounds.size):
		c.Fail(errs.ErrRmaRange, "the call needs bytes %d to %d of the window of rank %d, which has %d", low, high, to.Rank, bounds.size)
	}
}
