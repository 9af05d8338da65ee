package libmpi

import (
	"slices"
	"sync/atomic"

	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// RetainType keeps the datatype raw, which is t or made from it, for as long as a persistent
// collective. Open MPI holds no reference to it, but a datatype does to its parts.
func (c *Call) RetainType(raw uintptr, t *Datatype) {
	if c.Proc.Async && (raw != t.Raw || t.Origin != Permanent) {
		c.retainIfPersistent(raw)
	}
}

func (c *Call) retainIfPersistent(raw uintptr) {
	if c.Err == nil && workaround.CollectivesDropDatatypes.On() && c.Proc.Persistent {
		c.KeepType(raw)
	}
}

// KeepType keeps a datatype for as long as the call's memory, by making it part of another.
func (c *Call) KeepType(raw uintptr) {
	if holder := uintptr(c.Ask(&std.TypeContiguous, 1, 1, raw)[0]); c.Err == nil {
		c.Pins.HoldUntil(func() { _ = AskByRef(&std.TypeFree, holder) })
	}
}

func (r *Request) countAsCollective() {
	if workaround.CollectivesDropComm.On() && r.Owner.Is(KindComm) && r.Owner.Origin != Permanent {
		r.Flavor |= counted
		As[Comm](r.Owner).collectives.Add(1)
	}
}

func (r *Request) uncount() {
	if m := As[Comm](r.Owner); m.collectives.Add(-1) == 0 {
		m.dropKeeper()
	}
}

// KeepForCollectives keeps the communicator that the call frees until its collective requests
// have ended. Open MPI holds no reference for those, but does for a receive that is never started.
func (c *Call) KeepForCollectives() {
	m := c.SubjectComm()
	if m == nil || m.collectives.Load() == 0 || m.keeper.Load() != 0 {
		return
	}
	m.keeper.Store(uintptr(c.Ask(&std.RecvInit, 1, 0, 0, ByteType.Raw, 0, 0, m.Raw)[0]))
	if m.collectives.Load() == 0 {
		m.dropKeeper()
	}
}

func (m *Comm) dropKeeper() {
	if keeper := m.keeper.Swap(0); keeper != 0 {
		_ = AskByRef(&std.RequestFree, keeper)
	}
}

// expectOverrun prepares for a receive whose status alone may tell that the message was too long.
func (c *Call) expectOverrun() {
	c.Flavor |= MayOverrun
	if !c.Proc.Async && !c.Proc.Persistent && slices.ContainsFunc(c.Proc.Params, isReceiveBuffer) {
		c.Substitute(receiveAndCompare)
	}
}

func isReceiveBuffer(p proc.Param) bool { return p.Kind == proc.Buffer && p.Flags&proc.Out != 0 }

func receiveAndCompare(c *Call) bool {
	if !c.Invoke() {
		return false
	}
	i := slices.IndexFunc(c.Proc.Params, isReceiveBuffer)
	if each := c.Ask(&std.TypeSize, 1, c.Arg[i+2])[0].Int(); each >= 0 {
		c.RefuseOverrun(0, each*int(c.Arg[i+1]))
	}
	c.LibraryFailed = c.Err != nil // so that the status counts
	return c.Err == nil
}

// RefuseOverrun fails the call if its k-th status counts more bytes than there was room for.
// Every procedure that receives, or completes requests, has its statuses last.
func (c *Call) RefuseOverrun(k, room int) {
	status := c.Arg[len(c.Proc.Params)-1] + uintptr(k*Library.Status.Size)
	if size := c.Ask(&std.GetCount, 1, status, ByteType.Raw)[0].Int(); size > room {
		c.Fail(errs.ErrTruncate, "a message of %d bytes was too long for a buffer of %d", size, room)
	}
}

var nullReceivePrimed atomic.Bool

// primeNullReceive prepares for a receive from MPI_PROC_NULL. In MPICH 4.0 all of
// them share one request, whose status names rank 0 until MPI_Sendrecv has set it.
func (c *Call) primeNullReceive() {
	if nullReceivePrimed.Load() || c.Err != nil || !workaround.NullReceiveStatus.On() || !c.Subject.Is(KindComm) {
		return
	}
	inner := BeginInternal(&std.Sendrecv)
	for _, i := range []int{0, 5} {
		inner.Unused(i, 0)
		inner.Word(i+3, Native.ProcNull)
		inner.Word(i+4, 0)
	}
	inner.Arg[10] = c.Subject.Raw
	inner.OutStatus(11)
	nullReceivePrimed.Store(inner.Invoke())
	c.FailWith(inner.EndInternal())
}
