package libmpi

import (
	"slices"
	"strings"

	"github.com/mpigen/mpigen/libmpi/abi"
)

// What is here works around faults in the messages and requests of Open MPI.

func isOpenMPI4() bool { return lib.Family == abi.OpenMPI && lib.Major < 5 }

// retain keeps the datatype raw, which is t or made from it, for as long as a persistent
// collective. Open MPI holds no reference to it, but a datatype does to its parts.
func (c *Call) retain(raw uintptr, t *datatype) {
	if c.proc.Async && (raw != t.raw || t.origin != permanent) {
		c.retainIfPersistent(raw)
	}
}

func (c *Call) retainIfPersistent(raw uintptr) {
	if c.err == nil && lib.Family == abi.OpenMPI && strings.HasSuffix(c.proc.Name, "_init") {
		c.keepType(raw)
	}
}

// keepType keeps a datatype for as long as the call's memory, by making it part of another.
func (c *Call) keepType(raw uintptr) {
	if holder := uintptr(c.ask(&procTypeContiguous, 1, 1, raw)[0]); c.err == nil {
		c.holdUntil(func() { _ = askByRef(&procTypeFree, holder) })
	}
}

func (r *request) countAsCollective() {
	if lib.Family == abi.OpenMPI && r.owner.is(KindComm) && r.owner.origin != permanent {
		r.flavor |= counted
		as[comm](r.owner).collectives.Add(1)
	}
}

func (r *request) uncount() {
	if m := as[comm](r.owner); m.collectives.Add(-1) == 0 {
		m.dropKeeper()
	}
}

var procRecvInit = Proc{Name: "MPI_Recv_init"}

// KeepForCollectives keeps the communicator that the call frees until its collective requests
// have ended. Open MPI holds no reference for those, but does for a receive that is never started.
func (c *Call) KeepForCollectives() {
	m := c.comm()
	if m == nil || m.collectives.Load() == 0 || m.keeper.Load() != 0 {
		return
	}
	m.keeper.Store(uintptr(c.ask(&procRecvInit, 1, 0, 0, byteType.raw, 0, 0, m.raw)[0]))
	if m.collectives.Load() == 0 {
		m.dropKeeper()
	}
}

func (m *comm) dropKeeper() {
	if keeper := m.keeper.Swap(0); keeper != 0 {
		_ = askByRef(&procRequestFree, keeper)
	}
}

// GotBuffered is GotPersistent for a buffered send. When Open MPI 4 starts a long
// one again, it sends what its buffer happens to hold, so each start gets a new request.
func (c *Call) GotBuffered(i int) Handle {
	h := c.GotPersistent(i)
	if r := as[request](h.obj); isOpenMPI4() {
		r.flavor |= singleUse
		r.extras().arguments = slices.Clone(c.arg[:i])
	}
	return h
}

var procBsendInit = Proc{Name: "MPI_Bsend_init"}

// renew replaces r, the call's request at k. The old one keeps the datatype alive until then.
func (c *Call) renew(k int, r *request) {
	if raw := uintptr(c.ask(&procBsendInit, 1, r.extras().arguments...)[0]); c.err == nil {
		r.freeRaw()
		r.raw = raw
		c.requests.raw.set(k, raw)
	}
}

var (
	procTestall = Proc{Name: "MPI_Testall"}
	procWaitOne = Proc{Name: "MPI_Wait"}
)

// waitallPolls is enough for messages that are on their way.
const waitallPolls = 100

// InvokeWaitall is InvokeCompletion for MPI_Waitall. In Open MPI 4 that never returns
// if a request has failed already, so there it polls briefly and then waits for each.
func (c *Call) InvokeWaitall() bool {
	if c.err != nil || !isOpenMPI4() {
		return c.InvokeCompletion()
	}
	array := c.arg[1]
	c.fn, c.arg[3] = procTestall.resolve(), c.statuses
	c.Out(2)
	for range waitallPolls {
		if c.InvokeTestall(); c.err != nil || c.GotBool(2) {
			return true
		}
	}
	c.fn = procWaitOne.resolve()
	for k := range c.requests.list {
		c.arg[0], c.arg[1] = array+uintptr(k*lib.HandleSize), c.statusAddress(k)
		c.cross()
		*c.statusError(k) = int32(c.result)
	}
	c.failIfInStatus()
	return true
}

// InvokeTestall is InvokeCompletion for MPI_Testall, which in Open MPI 4 reports
// success although a persistent request has failed.
func (c *Call) InvokeTestall() bool {
	called := c.InvokeCompletion()
	if c.err == nil && isOpenMPI4() && c.GotBool(2) {
		c.failIfInStatus()
	}
	return called
}

func (c *Call) failIfInStatus() {
	c.result = 0
	for k := range c.requests.list {
		if *c.statusError(k) != 0 {
			code, _ := ErrInStatus.native()
			c.result = uintptr(code)
		}
	}
	if c.result != 0 || c.noted|c.failed != 0 {
		c.collectFailure()
	}
}
