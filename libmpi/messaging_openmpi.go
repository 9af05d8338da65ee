package libmpi

import (
	"strings"

	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/libmpi/proc"
)

// What is here works around faults in the messages and requests of Open MPI.

func IsOpenMPI4() bool { return Library.Family == abi.OpenMPI && Library.Major < 5 }

// RetainType keeps the datatype raw, which is t or made from it, for as long as a persistent
// collective. Open MPI holds no reference to it, but a datatype does to its parts.
func (c *Call) RetainType(raw uintptr, t *Datatype) {
	if c.Proc.Async && (raw != t.Raw || t.Origin != Permanent) {
		c.retainIfPersistent(raw)
	}
}

func (c *Call) retainIfPersistent(raw uintptr) {
	if c.Err == nil && Library.Family == abi.OpenMPI && strings.HasSuffix(c.Proc.Name, "_init") {
		c.KeepType(raw)
	}
}

// KeepType keeps a datatype for as long as the call's memory, by making it part of another.
func (c *Call) KeepType(raw uintptr) {
	if holder := uintptr(c.Ask(&procTypeContiguous, 1, 1, raw)[0]); c.Err == nil {
		c.Pins.HoldUntil(func() { _ = AskByRef(&ProcTypeFree, holder) })
	}
}

func (r *Request) countAsCollective() {
	if Library.Family == abi.OpenMPI && r.Owner.Is(KindComm) && r.Owner.Origin != Permanent {
		r.Flavor |= counted
		As[Comm](r.Owner).collectives.Add(1)
	}
}

func (r *Request) uncount() {
	if m := As[Comm](r.Owner); m.collectives.Add(-1) == 0 {
		m.dropKeeper()
	}
}

var procRecvInit = proc.Proc{Name: "MPI_Recv_init"}

// KeepForCollectives keeps the communicator that the call frees until its collective requests
// have ended. Open MPI holds no reference for those, but does for a receive that is never started.
func (c *Call) KeepForCollectives() {
	m := c.SubjectComm()
	if m == nil || m.collectives.Load() == 0 || m.keeper.Load() != 0 {
		return
	}
	m.keeper.Store(uintptr(c.Ask(&procRecvInit, 1, 0, 0, ByteType.Raw, 0, 0, m.Raw)[0]))
	if m.collectives.Load() == 0 {
		m.dropKeeper()
	}
}

func (m *Comm) dropKeeper() {
	if keeper := m.keeper.Swap(0); keeper != 0 {
		_ = AskByRef(&ProcRequestFree, keeper)
	}
}
