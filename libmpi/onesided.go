package libmpi

import "math"

// A Target is the place in a window that a one-sided operation acts on.
type Target struct {
	Rank, Displacement, Count int
	Datatype                  Handle
}

// Target passes a rank, a displacement, a count and a datatype. The place must
// lie within that rank's memory, and hold as many bytes as the local buffer.
func (c *Call) Target(i int, to Target, local Buffer) {
	if c.err == nil && c.plainTarget(i, &to, local) {
		return
	}
	t := c.committedHandle(to.Datatype)
	if t == nil {
		return
	}
	c.locate(i, to, t)
	if bytes, ok := multiply(to.Count, t.size); c.err == nil && (!ok || bytes != sizeOf(local)) {
		c.Fail(ErrBuffer, "the target has %d items of %d bytes, and the buffer %d bytes", to.Count, t.size, sizeOf(local))
	}
	if c.err == nil {
		c.block(i+2, to.Count, t)
	}
}

// plainTarget is Target for the usual case, in which the place is like the buffer. If it is false, only Target can tell.
func (c *Call) plainTarget(i int, to *Target, local Buffer) bool {
	t, targets := local.typ, as[window](c.on).targets
	if t == nil || to.Datatype.obj != &t.Object || to.Count != local.count || to.Count > intLimit ||
		uint(to.Rank) >= uint(len(targets)) || uint(to.Displacement) > math.MaxInt32 {
		return false
	}
	bounds := targets[to.Rank]
	if bounds.unit > math.MaxInt32 || !(Buffer{ptr: local.ptr, bounds: bounds.size}).plainlyHolds(t, to.Displacement*bounds.unit, to.Count) {
		return false
	}
	c.arg[i], c.arg[i+1], c.arg[i+2], c.arg[i+3] = uintptr(to.Rank), uintptr(to.Displacement), uintptr(to.Count), t.raw
	return true
}

// sizeOf returns the bytes of data in a buffer that has been checked.
func sizeOf(b Buffer) int {
	if b.typ == nil {
		return 0
	}
	return b.count * b.typ.size
}

// locate passes a rank and a displacement.
func (c *Call) locate(i int, to Target, t *datatype) {
	c.Peer(i, to.Rank)
	c.Size(i+1, to.Displacement, ErrDisp)
	c.NotNegative(ErrCount, to.Count)
	w := c.window()
	if w == nil {
		return
	}
	bounds := target{unbounded, 1}
	if w.targets != nil && to.Rank != ProcNull {
		bounds = w.targets[to.Rank]
	}
	offset, near := multiply(to.Displacement, bounds.unit)
	switch low, high, ok := t.span(offset, to.Count); {
	case !ok || !near:
		c.Fail(ErrRmaRange, "the target lies past the end of memory")
	case low == high || to.Rank == ProcNull:
	case w.flavor == flavorDynamic && (low < minAddress || to.Rank == w.rank && w.origin == owned && !w.hasAttached(low, high)):
		c.Fail(ErrRmaRange, "address %#x is not attached to the window of rank %d", low, to.Rank)
	case w.targets != nil && (low < 0 || high > bounds.size):
		c.Fail(ErrRmaRange, "the call needs bytes %d to %d of the window of rank %d, which has %d", low, high, to.Rank, bounds.size)
	}
}

// The operations that only accumulation has.
var opReplace, opNoOp = predefined["MPI_REPLACE"], predefined["MPI_NO_OP"]

// accumulation passes an operation on elements of t.
func (c *Call) accumulation(i int, h Handle, t *datatype) {
	switch o := c.usable(KindOp, h); {
	case o == nil || c.err != nil:
	case o.origin != permanent:
		c.Fail(ErrOp, "only predefined operations can accumulate")
	case o != opReplace && o != opNoOp && t.basic != nil && t.basic.family&opFamilies[o.number] == 0:
		c.refuseOperation(o)
	case t.goType != nil && t.basic == nil:
		c.Fail(ErrType, "all the fields of %v must have one type to be accumulated", t.goType)
	default:
		c.arg[i] = o.raw
	}
}

// operand passes a buffer to accumulate with elements of t. Libraries insist on
// one name for the type, and Slice may have chosen another.
func (c *Call) operand(i int, b Buffer, t *datatype) {
	if c.Buffer(i, b); c.err != nil || b.typ == nil || b.typ.basic == nil || t.basic == nil {
		return
	}
	if !alike(b.typ.basic, t.basic) && (b.typ.basic.size != 1 || t.basic.size != 1) {
		c.Fail(ErrType, "the buffer and the target hold different types")
	} else if b.typ.basic == b.typ && c.arg[i+2] == b.typ.raw {
		c.arg[i+2] = t.basic.raw
	}
}

// Accumulate passes an origin buffer, a target and an operation.
func (c *Call) Accumulate(i int, origin Buffer, to Target, op Handle) {
	if t := c.committedHandle(to.Datatype); t != nil {
		c.operand(i, origin, t)
		c.Target(i+3, to, origin)
		c.accumulation(i+7, op, t)
	}
	if op.obj == opNoOp {
		c.Fail(ErrOp, "MPI_NO_OP is only for the operations that fetch")
	}
}

// GetAccumulate passes an origin buffer, a result buffer, a target and an operation.
func (c *Call) GetAccumulate(i int, origin, result Buffer, to Target, op Handle) {
	t := c.committedHandle(to.Datatype)
	if t == nil {
		return
	}
	c.operand(i+3, result, t)
	c.Target(i+6, to, result)
	c.accumulation(i+10, op, t)
	if op.obj == opNoOp {
		c.arg[i], c.arg[i+1], c.arg[i+2] = 0, 0, c.arg[i+5]
	} else if c.operand(i, origin, t); c.err == nil && sizeOf(origin) != sizeOf(result) {
		c.Fail(ErrBuffer, "the origin has %d bytes, and the result %d", sizeOf(origin), sizeOf(result))
	}
}

// atomic passes the address of the first element of each buffer, then their
// datatype, a rank and a displacement. The last buffer is the result.
func (c *Call) atomic(i int, rank, displacement int, buffers ...Buffer) *datatype {
	t := c.typeOf(buffers[len(buffers)-1])
	if t != nil && t.basic != t {
		c.Fail(ErrType, "an atomic operation needs a predefined datatype")
	}
	for k, b := range buffers {
		if c.err == nil {
			c.sameType(t, b)
			c.receives(b, t, 1)
			c.address(i+k, b)
		}
	}
	if c.err != nil {
		return nil
	}
	i += len(buffers)
	c.arg[i] = t.raw
	c.locate(i+1, Target{Rank: rank, Displacement: displacement, Count: 1}, t)
	return t
}

// FetchAndOp passes the arguments of MPI_Fetch_and_op before its window.
func (c *Call) FetchAndOp(i int, origin, result Buffer, rank, displacement int, op Handle) {
	if op.obj == opNoOp {
		origin = result
	}
	if t := c.atomic(i, rank, displacement, origin, result); t != nil {
		c.accumulation(i+5, op, t)
	}
	if op.obj == opNoOp {
		c.arg[i] = 0
	}
}

// CompareAndSwap passes the arguments of MPI_Compare_and_swap before its window.
func (c *Call) CompareAndSwap(i int, origin, compare, result Buffer, rank, displacement int) {
	if t := c.atomic(i, rank, displacement, origin, compare, result); t != nil && t.family&(integers|logicals|rawBytes) == 0 {
		c.Fail(ErrType, "only integers, logicals and bytes can be compared and swapped")
	}
}
