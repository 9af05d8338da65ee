package onesided

import (
	"cmp"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/reduction"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// The operations that only accumulation has.
var opReplace, opNoOp = libmpi.PredefinedObject("MPI_REPLACE"), libmpi.PredefinedObject("MPI_NO_OP")

// accumulation passes an operation on elements of t, and returns it.
func accumulation(c *libmpi.Call, i int, h libmpi.Handle, t *libmpi.Datatype) *libmpi.Object {
	switch o := c.Usable(libmpi.KindOp, h); {
	case o == nil || c.Err != nil:
	case o.Origin != libmpi.Permanent:
		c.Fail(errs.ErrOp, "only predefined operations can accumulate")
	case t.Basic == nil && t.Size > 0 && !t.Map().Untyped():
		c.Fail(errs.ErrType, "all the fields of a datatype must have one type to be accumulated")
	case o != opReplace && o != opNoOp && t.Basic != nil && !reduction.Applies(o, numbers(c, o, t)):
		reduction.Refuse(c, o)
	case isSplit(t.Basic) && workaround.SplitPairsGarbled.On():
		c.Fail(errs.ErrType, "%s garbles pairs of a short and an int in a window; use two ints", libmpi.Library.Version)
	default:
		c.Arg[i] = o.Raw
		return o
	}
	return nil
}

// numbers returns the predefined datatype that o sees in t, which has one.
func numbers(c *libmpi.Call, o *libmpi.Object, t *libmpi.Datatype) *libmpi.Datatype {
	return cmp.Or(reduction.Numbers(c, o, t), t.Basic)
}

// accumulated passes the count and datatype of bytes of elements of t, at i, which has those of all of them.
// Libraries insist on one name for the numbers of an origin and a target, so where they can, they get that of like.
func accumulated(c *libmpi.Call, i int, o *libmpi.Object, t, like *libmpi.Datatype, bytes, all int) {
	if c.Err != nil {
		return
	}
	if bytes == 0 {
		c.Arg[i], c.Arg[i+1] = 0, cmp.Or(like, libmpi.ByteType).Raw
		return
	}
	switch known := like != nil && t.Basic != nil; {
	case known && !libmpi.Alike(numbers(c, o, t), like) && (t.Basic.Size != 1 || like.Size != 1):
		c.Fail(errs.ErrType, "the buffer and the target hold different types")
	case known && (t.Gapless() || t.Basic == t):
		c.CountAndType(i, bytes/like.Size, like)
	case bytes < all:
		cut(c, i, t, bytes)
	}
}

// accumulationTarget passes a target and the operation after it, and returns that, the target's datatype and its numbers.
func accumulationTarget(c *libmpi.Call, i int, to Target, op libmpi.Handle) (o *libmpi.Object, t, like *libmpi.Datatype) {
	t = checkedTarget(c, i, to)
	if t != nil {
		o = accumulation(c, i+4, op, t)
	}
	if o != nil && t.Basic != nil {
		like = numbers(c, o, t)
	}
	return o, t, like
}

// Accumulate passes an origin buffer, a target, which may have room to spare, and an operation.
func Accumulate(c *libmpi.Call, i int, origin libmpi.Buffer, to Target, op libmpi.Handle) {
	c.Buffer(i, origin)
	if op.Object() == opNoOp {
		c.Fail(errs.ErrOp, "MPI_NO_OP is only for the operations that fetch")
	}
	if t := libmpi.DatatypeOf(origin); t != nil && t.Basic == t && t != libmpi.TwoInts && t.Size == t.Extent && plainTarget(c, i+3, &to, origin) {
		accumulation(c, i+7, op, t)
		return
	}
	o, t, like := accumulationTarget(c, i+3, to, op)
	if o == nil {
		return
	}
	bytes, room := libmpi.SizeOf(origin), to.Count*t.Size
	if bytes > room {
		c.Fail(errs.ErrBuffer, "the target has %d items of %d bytes, and the buffer %d bytes", to.Count, t.Size, bytes)
	}
	accumulated(c, i+1, o, libmpi.DatatypeOf(origin), like, bytes, bytes)
	accumulated(c, i+5, o, t, like, bytes, room)
	if garblesPairs(like, bytes) {
		pairByPair(c, i, &std.Accumulate, like, bytes, to, origin)
	}
}

// GetAccumulate passes an origin buffer, a result buffer, which may have room to spare, a target and an operation.
func GetAccumulate(c *libmpi.Call, i int, origin, result libmpi.Buffer, to Target, op libmpi.Handle) {
	c.Buffer(i+3, result)
	o, t, like := accumulationTarget(c, i+6, to, op)
	if o == nil {
		return
	}
	bytes := to.Count * t.Size
	if bytes > libmpi.SizeOf(result) {
		c.Fail(errs.ErrBuffer, "the target has %d bytes, and the result %d", bytes, libmpi.SizeOf(result))
	}
	accumulated(c, i+4, o, libmpi.DatatypeOf(result), like, bytes, libmpi.SizeOf(result))
	accumulated(c, i+8, o, t, like, bytes, bytes)
	if o == opNoOp {
		origin = libmpi.Buffer{}
		c.Arg[i], c.Arg[i+1], c.Arg[i+2] = 0, 0, c.Arg[i+5]
	} else {
		c.Buffer(i, origin)
		if size := libmpi.SizeOf(origin); size > bytes || size < bytes && workaround.ShortOriginOverread.On() {
			c.Fail(errs.ErrBuffer, "the origin has %d bytes, and the target %d", size, bytes)
		}
		accumulated(c, i+1, o, libmpi.DatatypeOf(origin), like, bytes, bytes)
		c.Disjoint(origin, result)
	}
	if garblesPairs(like, bytes) {
		pairByPair(c, i, &std.GetAccumulate, like, bytes, to, origin, result)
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
		o := accumulation(c, i+5, op, t)
		if o != nil && o != opReplace && o != opNoOp && !reduction.Applies(o, t) {
			reduction.Refuse(c, o)
		}
		if isSplit(t) && workaround.FetchCutsPairs.On() {
			fetchByGetAccumulate(c, i)
		}
	}
	if op.Object() == opNoOp {
		c.Arg[i] = 0
	} else {
		c.Disjoint(libmpi.WithCount(origin, 1), libmpi.WithCount(result, 1))
	}
}

// CompareAndSwap passes the arguments of MPI_Compare_and_swap before its window.
func CompareAndSwap(c *libmpi.Call, i int, origin, compare, result libmpi.Buffer, rank, displacement int) {
	if t := atomicOperands(c, i, rank, displacement, origin, compare, result); t != nil && t.Family&(libmpi.Integers|libmpi.Logicals|libmpi.RawBytes) == 0 {
		c.Fail(errs.ErrType, "only integers, logicals and bytes can be compared and swapped")
	}
	c.Disjoint(libmpi.WithCount(origin, 1), libmpi.WithCount(result, 1))
	c.Disjoint(libmpi.WithCount(compare, 1), libmpi.WithCount(result, 1))
}
