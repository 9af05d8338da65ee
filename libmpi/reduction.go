package libmpi

// The methods here pass the two addresses, the count, the datatype and the
// operation of a reduction.

// operands passes the two addresses, and returns the buffer whose count and
// datatype are those of the reduction.
func (c *Call) operands(i int, send, recv Buffer, r role) (lead Buffer, t *datatype) {
	c.arg[i], c.arg[i+1] = 0, 0
	sends := r.contributes && !c.inPlace(send, r)
	switch {
	case sends:
		lead = send
	case r.isRoot:
		lead = recv
		if r.contributes {
			c.arg[i] = native.inPlace
		}
	case send.typ != nil && send.typ.fault == nil:
		// A bystander on an intercommunicator has no data, but its type must suit the operation.
		lead.typ = send.typ
	}
	if t = c.typeOf(lead); t == nil || !c.holds(lead, t, 0, lead.count) {
		return lead, nil
	}
	if sends {
		c.address(i, send)
	}
	if r.isRoot {
		if sends {
			c.apart(send, recv)
			c.sameType(t, recv)
		}
		c.address(i+1, recv)
	}
	c.retain(t.raw, t)
	// Libraries compare the two addresses and test them for null, also where they use neither.
	if lead.count == 0 || !r.contributes {
		c.placeholders(i, lead.count == 0)
	}
	return lead, t
}

// placeholders passes an address of no meaning for what is sent, and perhaps for what is received.
func (c *Call) placeholders(i int, both bool) {
	if c.arg[i] != native.inPlace {
		c.OutBytes(i, 8)
	}
	if both {
		c.OutBytes(i+1, 8)
	}
}

func (c *Call) sameType(t *datatype, recv Buffer) {
	if recv.typ != t && recv.typ != nil && c.typeOf(recv) != nil && !alike(t, recv.typ) {
		c.Fail(ErrType, "the send and receive buffers have different datatypes")
	}
}

// alike reports whether two datatypes are one, or two names for the same numbers, as MPI_INT and MPI_INT32_T are.
func alike(a, b *datatype) bool {
	signed := func(t *datatype) bool { return t.family == integers && !t.unsigned }
	return a == b || a.basic == a && b.basic == b && a.family == b.family && a.family != pairs && a.size == b.size && signed(a) == signed(b)
}

// receives checks that the result, of count elements, fits recv.
func (c *Call) receives(recv Buffer, t *datatype, count int) {
	if count > recv.count {
		c.Fail(ErrBuffer, "the result has %d elements, and the receive buffer %d", count, recv.count)
	}
	c.holds(recv, t, 0, count)
}

// plainReduce is reduce for the usual case: numbers, a predefined operation, and two
// buffers that count. If it is false, only reduce can tell.
func (c *Call) plainReduce(i int, send, recv Buffer, op *Object) bool {
	t := send.typ
	if t == nil || recv.typ != t || t.stride.Load() == 0 || t.basic != t || !op.is(KindOp) || op.origin != permanent || t.family&opFamilies[op.number] == 0 ||
		send.count < 1 || send.count > min(recv.count, intLimit) || send.ptr == recv.ptr ||
		!send.plainlyHolds(t, 0, send.count) || !recv.plainlyHolds(t, 0, send.count) {
		return false
	}
	c.address(i, send)
	c.address(i+1, recv)
	c.arg[i+2], c.arg[i+3], c.arg[i+4] = uintptr(send.count), t.raw, op.raw
	return true
}

func (c *Call) reduce(i int, send, recv Buffer, op Handle, r role) {
	if r == everyRank && c.plainReduce(i, send, recv, op.obj) {
		return
	}
	lead, t := c.operands(i, send, recv, r)
	if t == nil {
		return
	}
	if r.isRoot {
		c.receives(recv, t, lead.count)
	}
	scale := c.operation(i+3, op, t, lead.count)
	c.reducedCount(i+2, lead.count*scale, t.extent/scale)
}

// Reduce also passes a root.
func (c *Call) Reduce(i int, send, recv Buffer, op Handle, root int) {
	c.reduce(i, send, recv, op, c.root(i+5, root))
	if c.mayFallBehind(i + 2) {
		c.arg[i+2], c.arg[i+3], c.arg[i+4] = 1, byteType.raw, predefined["MPI_BOR"].raw
	}
}

// Allreduce serves the scans too.
func (c *Call) Allreduce(i int, send, recv Buffer, op Handle) { c.reduce(i, send, recv, op, everyRank) }

// ReduceLocal has no communicator, and so nothing in place.
func (c *Call) ReduceLocal(i int, in, inout Buffer, op Handle) {
	if c.typeOf(in) != nil {
		c.reduce(i, in, inout, op, everyRank)
	}
}

// ReduceScatterBlock passes the count of one rank's share.
func (c *Call) ReduceScatterBlock(i int, send, recv Buffer, op Handle) {
	lead, t := c.operands(i, send, recv, everyRank)
	if c.err != nil {
		return
	}
	size := c.comm().size
	if lead.count%size != 0 {
		c.Fail(ErrBuffer, "a buffer of %d elements does not divide into %d blocks", lead.count, size)
	}
	c.receives(recv, t, lead.count/size)
	scale := c.operation(i+3, op, t, lead.count)
	// Libraries add the shares up in an int.
	c.widen(lead.count * scale)
	c.Wide(i+2, lead.count/size*scale)
}

// ReduceScatter passes the count of each rank's share.
func (c *Call) ReduceScatter(i int, send, recv Buffer, counts []int, op Handle) {
	lead, t := c.operands(i, send, recv, everyRank)
	if c.err != nil || !c.Enough("the slice of counts", len(counts), c.comm().size) {
		return
	}
	m := c.comm()
	counts = counts[:m.size]
	c.NotNegative(ErrCount, counts...)
	total := 0
	for _, count := range counts {
		if count > lead.count-total {
			c.Fail(ErrBuffer, "the counts add up to more than the buffer's %d elements", lead.count)
		}
		total += count
	}
	c.receives(recv, t, counts[m.rank])
	scale := c.operation(i+3, op, t, total)
	c.widen(total * scale)
	c.scaledWides(i+2, counts, scale)
}
