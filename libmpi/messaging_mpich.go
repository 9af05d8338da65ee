package libmpi

import (
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi/abi"
)

// What is here works around faults in the messages and requests of MPICH.

func isMPICH4() bool { return lib.Family == abi.MPICH && lib.Major < 5 }

var (
	procLargePackSize = Proc{Name: "MPI_Pack_size_c"}
	procLargePack     = Proc{Name: "MPI_Pack_c"}
	procLargeIsend    = Proc{Name: "MPI_Isend_c", Async: true}
	procLargeIrecv    = Proc{Name: "MPI_Irecv_c"}
)

// InvokeIsendrecv is Invoke for MPI_Isendrecv and MPI_Isendrecv_replace, given the
// positions of the receive buffer and of the source. MPICH leaves their status unset,
// and garbles or crashes on derived datatypes. So there a copy of the data is sent
// in the background, and the request is that of the receive.
func (c *Call) InvokeIsendrecv(buffer, source int) bool {
	if c.err != nil || lib.Family == abi.OpenMPI || !c.hasLarge() {
		return c.Invoke()
	}
	given := c.arg
	if c.sendCopy(given[0], given[1], given[2], given[3], given[4]); c.err != nil {
		return false
	}
	copy(c.arg[:3], given[buffer:])
	copy(c.arg[3:7], given[source:]) // the source, the tag, the communicator and the request
	c.fn, c.large = procLargeIrecv.resolve(), false
	return c.Invoke()
}

func (c *Call) sendCopy(address, count, datatype, dest, tag uintptr) {
	size := int(c.ask(&procLargePackSize, 1, count, datatype, c.on.raw)[0])
	if c.err != nil {
		return
	}
	send := open(&procLargeIsend)
	packed := unsafe.Pointer(unsafe.SliceData(make([]byte, size+1)))
	send.hold(packed, 0)
	pack := open(&procLargePack)
	copy(pack.arg[:], []uintptr{address, count, datatype, uintptr(packed), uintptr(size), 0, c.on.raw})
	pack.Out(5)
	pack.Invoke()
	copy(send.arg[:], []uintptr{uintptr(packed), uintptr(pack.GotWord(5)), predefined["MPI_PACKED"].raw, dest, tag, c.on.raw})
	send.failWith(pack.close())
	if send.OutHandle(6, KindRequest); send.Invoke() {
		deliver(send.GotRequest(6))
	}
	c.failWith(send.close())
}

// deliver sees a send to its end. The program takes it for complete, so the end of MPI waits for it.
func deliver(send Handle) {
	sent := func() bool {
		c := open(&procTest)
		c.Request(0, send)
		c.Out(1)
		c.OutStatus(2)
		c.Invoke()
		return c.close() != nil || !send.Valid()
	}
	if !sent() {
		startWatching(&watch{check: sent, ended: func() {
			for !sent() {
				runtime.Gosched()
			}
		}})
	}
}

var (
	procSendrecv      = Proc{Name: "MPI_Sendrecv"}
	nullReceivePrimed atomic.Bool
)

// primeNullReceive prepares for a receive from MPI_PROC_NULL. In MPICH 4.0 all of
// them share one request, whose status names rank 0 until MPI_Sendrecv has set it.
func (c *Call) primeNullReceive() {
	if nullReceivePrimed.Load() || c.err != nil || lib.Family != abi.MPICH || !c.on.is(KindComm) {
		return
	}
	inner := open(&procSendrecv)
	for _, i := range []int{0, 5} {
		inner.unused(i, 0)
		inner.Word(i+3, native.procNull)
		inner.Word(i+4, 0)
	}
	inner.arg[10] = c.on.raw
	inner.OutStatus(11)
	nullReceivePrimed.Store(inner.Invoke())
	c.failWith(inner.close())
}

// Partner passes the peer of a partitioned send or receive. MPICH crashes on MPI_PROC_NULL.
func (c *Call) Partner(i, rank int) {
	if c.Peer(i, rank); c.err == nil && rank == ProcNull && lib.Family != abi.OpenMPI {
		c.Fail(ErrRank, "%s cannot partition a message for MPI_PROC_NULL", lib.Version)
	}
}

// idle reports whether r is a persistent collective that is not active. MPICH 4.0 takes one
// that was never started for incomplete, and a null request means the same.
func (r *request) idle() bool { return r.flavor&(persistent|cancellable) == persistent && !r.active }

// hideIdle shows the library null in the place of idle requests.
func (c *Call) hideIdle() {
	for k, r := range c.requests.list {
		if r != nil && r.idle() {
			c.requests.raw.set(k, kinds[KindRequest].null)
		}
	}
}

// showAll puts the requests back that were hidden or stood in for.
func (c *Call) showAll(hidden func(*request) bool) {
	for k, r := range c.requests.list {
		if r != nil && hidden(r) {
			c.requests.raw.set(k, r.raw)
		}
	}
}

// InvokePeek is InvokeCompletion for MPI_Request_get_status and its kin, of which the first takes
// its request by value. MPICH must not see a file's request there (see peekAtFileAccess), so
// one that never finishes stands in for each that has not.
func (c *Call) InvokePeek(byValue bool) bool {
	if c.err != nil {
		return false
	}
	set := &c.requests
	for k, r := range set.list {
		switch {
		case r == nil || r.owner == nil || r.owner.kind != KindFile:
		case r.peekAtFileAccess():
			set.raw.set(k, r.raw)
		default:
			set.raw.set(k, c.unfinished())
		}
	}
	if c.hideIdle(); byValue {
		c.arg[0] = set.raw.get(0)
	}
	defer c.showAll(func(*request) bool { return true })
	return c.Invoke() || c.crossed
}

// unfinished makes a request that completes when the call ends.
func (c *Call) unfinished() uintptr {
	raw := KindRequest.trim(uintptr(c.ask(&procStandInStart, 1, onQueryRequest.entry(), onFreeRequest.entry(), onCancelRequest.entry(), 0)[0]))
	if c.err == nil {
		c.later(func() {
			_, _ = ask(&procStandInComplete, 0, raw)
			_ = askByRef(&procRequestFree, raw)
		})
	}
	return raw
}
