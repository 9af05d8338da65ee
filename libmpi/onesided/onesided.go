package onesided

import (
	"math"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/reduction"
)

// A Target is the place in a window that a one-sided operation acts on.
type Target struct {
	Rank, Displacement, Count int
	Datatype                  libmpi.Handle
}

// PassTarget passes a rank, a displacement, a count and a datatype. The place must
// lie within that rank's memory, and hold as many bytes as the local buffer.
func PassTarget(c *libmpi.Call, i int, to Target, local libmpi.Buffer) {
	if c.Err == nil && plainTarget(c, i, &to, local) {
		return
	}
	t := c.CommittedHandle(to.Datatype)
	if t == nil {
		return
	}
	locate(c, i, to, t)
	if bytes, ok := libmpi.Multiply(to.Count, t.Size); c.Err == nil && (!ok || bytes != libmpi.SizeOf(local)) {
		c.Fail(errs.ErrBuffer, "the target has %d items of %d bytes, and the buffer %d bytes", to.Count, t.Size, libmpi.SizeOf(local))
	}
	if c.Err == nil {
		c.CountAndType(i+2, to.Count, t)
	}
}

// plainTarget is Target for the usual case, in which the place is like the buffer. If it is false, only Target can tell.
func plainTarget(c *libmpi.Call, i int, to *Target, local libmpi.Buffer) bool {
	t, targets := libmpi.DatatypeOf(local), libmpi.As[window](c.Subject).targets
	if t == nil || to.Datatype.Object() != &t.Object || to.Count != local.Len() || to.Count > libmpi.IntLimit ||
		uint(to.Rank) >= uint(len(targets)) || uint(to.Displacement) > math.MaxInt32 {
		return false
	}
	bounds := targets[to.Rank]
	if bounds.unit > math.MaxInt32 || libmpi.AddressOf(local) == nil || !t.PlainlyFits(bounds.size&libmpi.Unbounded, to.Displacement*bounds.unit, to.Count) {
		return false
	}
	c.Arg[i], c.Arg[i+1], c.Arg[i+2], c.Arg[i+3] = uintptr(to.Rank), uintptr(to.Displacement), uintptr(to.Count), t.Raw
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
	bounds := target{libmpi.Unbounded, 1}
	if w.targets != nil && to.Rank != libmpi.ProcNull {
		bounds = w.targets[to.Rank]
	}
	offset, near := libmpi.Multiply(to.Displacement, bounds.unit)
	switch low, high, ok := t.Span(offset, to.Count); {
	case !ok || !near:
		c.Fail(errs.ErrRmaRange, "the target lies past the end of memory")
	case low == high || to.Rank == libmpi.ProcNull:
	case w.flavor == flavorDynamic && (low < libmpi.MinAddress || to.Rank == w.Rank && w.Origin == libmpi.Owned && !w.hasAttached(low, high)):
		c.Fail(errs.ErrRmaRange, "address %#x is not attached to the window of rank %d", low, to.Rank)
	case w.targets != nil && (low < 0 || high > bounds.size):
		c.Fail(errs.ErrRmaRange, "the call needs bytes %d to %d of the window of rank %d, which has %d", low, high, to.Rank, bounds.size)
	}
}

// The operations that only accumulation has.
var opReplace, opNoOp = libmpi.PredefinedObject("MPI_REPLACE"), libmpi.PredefinedObject("MPI_NO_OP")

// accumulation passes an operation on elements of t.
func accumulation(c *libmpi.Call, i int, h libmpi.Handle, t *libmpi.Datatype) {
	switch o := c.Usable(libmpi.KindOp, h); {
	case o == nil || c.Err != nil:
	case o.Origin != libmpi.Permanent:
		c.Fail(errs.ErrOp, "only predefined operations can accumulate")
	case o != opReplace && o != opNoOp && t.Basic != nil && t.Basic.Family&reduction.Families[o.Number] == 0:
		reduction.Refuse(c, o)
	case t.GoType != nil && t.Basic == nil:
		c.Fail(errs.ErrType, "all the fields of %v must have one type to be accumulated", t.GoType)
	default:
		c.Arg[i] = o.Raw
	}
}

// operand passes a buffer to accumulate with elements of t. Libraries insist on
// one name for the type, and Slice may have chosen another.
func operand(c *libmpi.Call, i int, b libmpi.Buffer, t *libmpi.Datatype) {
	c.Buffer(i, b)
	if c.Err != nil || libmpi.DatatypeOf(b) == nil || libmpi.DatatypeOf(b).Basic == nil || t.Basic == nil {
		return
	}
	if !libmpi.Alike(libmpi.DatatypeOf(b).Basic, t.Basic) && (libmpi.DatatypeOf(b).Basic.Size != 1 || t.Basic.Size != 1) {
		c.Fail(errs.ErrType, "the buffer and the target hold different types")
	} else if libmpi.DatatypeOf(b).Basic == libmpi.DatatypeOf(b) && c.Arg[i+2] == libmpi.DatatypeOf(b).Raw {
		c.Arg[i+2] = t.Basic.Raw
	}
}

// Accumulate passes an origin buffer, a target and an operation.
func Accumulate(c *libmpi.Call, i int, origin libmpi.Buffer, to Target, op libmpi.Handle) {
	if t := c.CommittedHandle(to.Datatype); t != nil {
		operand(c, i, origin, t)
		PassTarget(c, i+3, to, origin)
		accumulation(c, i+7, op, t)
	}
	if op.Object() == opNoOp {
		c.Fail(errs.ErrOp, "MPI_NO_OP is only for the operations that fetch")
	}
}

// GetAccumulate passes an origin buffer, a result buffer, a target and an operation.
func GetAccumulate(c *libmpi.Call, i int, origin, result libmpi.Buffer, to Target, op libmpi.Handle) {
	t := c.CommittedHandle(to.Datatype)
	if t == nil {
		return
	}
	operand(c, i+3, result, t)
	PassTarget(c, i+6, to, result)
	accumulation(c, i+10, op, t)
	if op.Object() == opNoOp {
		c.Arg[i], c.Arg[i+1], c.Arg[i+2] = 0, 0, c.Arg[i+5]
	} else if operand(c, i, origin, t); c.Err == nil && libmpi.SizeOf(origin) != libmpi.SizeOf(result) {
		c.Fail(errs.ErrBuffer, "the origin has %d bytes, and the result %d", libmpi.SizeOf(origin), libmpi.SizeOf(result))
	}
}

// atomicOperands passes the address of the first element of each buffer, then their
// datatype, a rank and a displacement. The last buffer is the result.
func atomicOperands(c *libmpi.Call, i int, rank, displacement int, buffers ...libmpi.Buffer) *libmpi.Datatype {
	t := c.TypeOf(buffers[len(buffers)-1])
	if t != nil && t.Basic != t {
		c.Fail(errs.ErrType, "an atomic operation needs a predefined datatype")
	}
	for k, b := range buffers {
		if c.Err == nil {
			c.SameType(t, b)
			c.Receives(b, t, 1)
			c.Lend(i+k, b)
		}
	}
	if c.Err != nil {
		return nil
	}
	i += len(buffers)
	c.Arg[i] = t.Raw
	locate(c, i+1, Target{Rank: rank, Displacement: displacement, Count: 1}, t)
	return t
}

// FetchAndOp passes the arguments of MPI_Fetch_and_op before its window.
func FetchAndOp(c *libmpi.Call, i int, origin, result libmpi.Buffer, rank, displacement int, op libmpi.Handle) {
	if op.Object() == opNoOp {
		origin = result
	}
	if t := atomicOperands(c, i, rank, displacement, origin, result); t != nil {
		accumulation(c, i+5, op, t)
	}
	if op.Object() == opNoOp {
		c.Arg[i] = 0
	}
}

// CompareAndSwap passes the arguments of MPI_Compare_and_swap before its window.
func CompareAndSwap(c *libmpi.Call, i int, origin, compare, result libmpi.Buffer, rank, displacement int) {
	if t := atomicOperands(c, i, rank, displacement, origin, compare, result); t != nil && t.Family&(libmpi.Integers|libmpi.Logicals|libmpi.RawBytes) == 0 {
		c.Fail(errs.ErrType, "only integers, logicals and bytes can be compared and swapped")
	}
}
