package collective

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/reduction"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// The functions here pass the two addresses, the count, the datatype and the
// operation of a reduction.

// operands passes the two addresses, and returns the buffer whose count and
// datatype are those of the reduction.
func operands(c *libmpi.Call, i int, send, recv libmpi.Buffer, r role) (lead libmpi.Buffer, t *libmpi.Datatype) {
	c.Arg[i], c.Arg[i+1] = 0, 0
	sends := r.contributes && !inPlace(c, send, r)
	switch {
	case sends:
		lead = send
	case r.isRoot:
		lead = recv
		if r.contributes {
			c.Arg[i] = libmpi.Native.InPlace
		}
	case libmpi.DatatypeOf(send) != nil && libmpi.DatatypeOf(send).Fault == nil:
		// A bystander on an intercommunicator has no data, but its type must suit the operation.
		lead = libmpi.WithCount(send, 0)
	}
	t = c.TypeOf(lead)
	if t == nil || !c.Holds(lead, t, 0, lead.Len()) {
		return lead, nil
	}
	if sends {
		c.Lend(i, send)
	}
	if r.isRoot {
		if sends {
			c.SameType(t, recv)
		}
		c.Lend(i+1, recv)
	}
	c.RetainType(t.Raw, t)
	// Libraries compare the two addresses and test them for null, also where they use neither.
	if lead.Len() == 0 || !r.contributes {
		placeholders(c, i, lead.Len() == 0)
	}
	return lead, t
}

// placeholders passes an address of no meaning for what is sent, and perhaps for what is received.
func placeholders(c *libmpi.Call, i int, both bool) {
	if c.Arg[i] != libmpi.Native.InPlace {
		c.OutBytes(i, 8)
	}
	if both {
		c.OutBytes(i+1, 8)
	}
}

// plainReduce is checkedReduce for the usual case: numbers, a predefined operation, and two
// buffers that count. If it is false, only that can tell.
func plainReduce(c *libmpi.Call, i int, send, recv libmpi.Buffer, op *libmpi.Object) bool {
	t := libmpi.DatatypeOf(send)
	if t == nil || libmpi.DatatypeOf(recv) != t || t.Stride.Load() == 0 || t.Basic != t || !op.Is(libmpi.KindOp) || op.Origin != libmpi.Permanent || !reduction.Applies(op, t) ||
		send.Len() < 1 || send.Len() > min(recv.Len(), libmpi.IntLimit) || libmpi.MayOverlap(send, recv) ||
		!libmpi.PlainlyHolds(send, t, 0, send.Len()) || !libmpi.PlainlyHolds(recv, t, 0, send.Len()) {
		return false
	}
	c.Lend(i, send)
	c.Lend(i+1, recv)
	c.Arg[i+2], c.Arg[i+3], c.Arg[i+4] = uintptr(send.Len()), t.Raw, op.Raw
	return true
}

func reduce(c *libmpi.Call, i int, send, recv libmpi.Buffer, op libmpi.Handle, r role) {
	if r != everyRank || !plainReduce(c, i, send, recv, op.Object()) {
		checkedReduce(c, i, send, recv, op, r)
	}
}

// receives checks that a result of count elements of t fits recv, and that what is sent lies elsewhere.
func receives(c *libmpi.Call, send, recv libmpi.Buffer, t *libmpi.Datatype, count int) {
	c.Receives(recv, t, count)
	c.Disjoint(send, libmpi.WithCount(recv, count))
}

func checkedReduce(c *libmpi.Call, i int, send, recv libmpi.Buffer, op libmpi.Handle, r role) {
	lead, t := operands(c, i, send, recv, r)
	if t == nil {
		return
	}
	if r == everyRank {
		receives(c, send, recv, t, lead.Len())
	} else if r.isRoot {
		c.Receives(recv, t, lead.Len())
	}
	scale := reduction.Pass(c, i+3, op, t, lead.Len())
	c.ReducedCount(i+2, lead.Len()*scale, t.Extent/scale)
}

// Reduce also passes a root.
func Reduce(c *libmpi.Call, i int, send, recv libmpi.Buffer, op libmpi.Handle, root int) {
	reduce(c, i, send, recv, op, passRoot(c, i+5, root))
	if workaround.OffsetReductionsStray.On() {
		startAndWaitIf(c, isOffsetOrPadded, send, recv, &std.Ireduce)
	}
	if skippedIfEmpty(c, i+2) {
		c.Arg[i+2], c.Arg[i+3], c.Arg[i+4] = 1, libmpi.ByteType.Raw, libmpi.PredefinedObject("MPI_BOR").Raw
	}
}

// Allreduce serves the scans too.
func Allreduce(c *libmpi.Call, i int, send, recv libmpi.Buffer, op libmpi.Handle) {
	reduce(c, i, send, recv, op, everyRank)
	if workaround.OffsetReductionsStray.On() {
		startAndWaitIf(c, isOffset, send, recv, &std.Iallreduce)
	}
}

// Exscan is Allreduce where rank 0 receives nothing. Libraries may use its buffer all the
// same, so scratch memory stands in for a short one.
func Exscan(c *libmpi.Call, i int, send, recv libmpi.Buffer, op libmpi.Handle) {
	if m := c.SubjectComm(); m != nil && m.Rank == 0 && recv.Len() < send.Len() && !libmpi.IsInPlace(recv) {
		recv = c.ScratchLike(i+1, send)
	}
	reduce(c, i, send, recv, op, everyRank)
}

// ReduceLocal has no communicator, and so nothing in place.
func ReduceLocal(c *libmpi.Call, i int, in, inout libmpi.Buffer, op libmpi.Handle) {
	if c.TypeOf(in) != nil {
		reduce(c, i, in, inout, op, everyRank)
	}
}

// ReduceScatterBlock passes the count of one rank's share.
func ReduceScatterBlock(c *libmpi.Call, i int, send, recv libmpi.Buffer, op libmpi.Handle) {
	lead, t := operands(c, i, send, recv, everyRank)
	if c.Err != nil {
		return
	}
	size := c.SubjectComm().Size
	if lead.Len()%size != 0 {
		c.Fail(errs.ErrBuffer, "a buffer of %d elements does not divide into %d blocks", lead.Len(), size)
	}
	receives(c, send, recv, t, lead.Len()/size)
	scale := reduction.Pass(c, i+3, op, t, lead.Len())
	// Libraries add the shares up in an int.
	c.Widen(lead.Len() * scale)
	c.Wide(i+2, lead.Len()/size*scale)
}

// ReduceScatter passes the count of each rank's share.
func ReduceScatter(c *libmpi.Call, i int, send, recv libmpi.Buffer, counts []int, op libmpi.Handle) {
	lead, t := operands(c, i, send, recv, everyRank)
	if c.Err != nil || !c.Enough("the slice of counts", len(counts), c.SubjectComm().Size) {
		return
	}
	m := c.SubjectComm()
	counts = counts[:m.Size]
	c.NotNegative(errs.ErrCount, counts...)
	total := 0
	for _, count := range counts {
		if count > lead.Len()-total {
			c.Fail(errs.ErrBuffer, "the counts add up to more than the buffer's %d elements", lead.Len())
		}
		total += count
	}
	receives(c, libmpi.WithCount(send, min(send.Len(), total)), recv, t, counts[m.Rank])
	scale := reduction.Pass(c, i+3, op, t, total)
	c.Widen(total * scale)
	c.ScaledWides(i+2, counts, scale)
}
