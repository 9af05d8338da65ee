package libmpi

import (
	"strings"

	"github.com/mpigen/mpigen/libmpi/loader"
)

var (
	procSessionInfo = Proc{Name: "MPI_Session_get_info"}
	procNumPsets    = Proc{Name: "MPI_Session_get_num_psets"}
	procNthPset     = Proc{Name: "MPI_Session_get_nth_pset"}
	procPsetGroup   = Proc{Name: "MPI_Group_from_session_pset"}
)

const threadLevelKey = "thread_level"

// InvokeSessionInit is Invoke for MPI_Session_init, whose info is argument i.
// Unless that names a thread level, it asks for the highest, as Init does.
func (c *Call) InvokeSessionInit(i int) bool {
	if c.err != nil {
		return false
	}
	if level, _ := infoValue(c.arg[i], threadLevelKey); level != "MPI_THREAD_MULTIPLE" {
		wanted := "MPI_THREAD_SERIALIZED"
		if level == "" {
			wanted = "MPI_THREAD_MULTIPLE"
		}
		c.amendInfo(i, threadLevelKey, wanted)
	}
	lifecycle.Lock()
	defer lifecycle.Unlock()
	if lifecycle.spent {
		c.refuseRestart()
	}
	if !c.InvokeKeepingSignals() {
		return false
	}
	lib.Begin()
	lifecycle.sessions++
	enter(Running)
	return true
}

// GotSession reads a new session.
func (c *Call) GotSession(i int) Handle {
	h := c.GotHandle(i, KindSession)
	if commWorld.is(KindComm) {
		return h
	}
	// The first session decides whether the library is safe for threads.
	info := KindInfo.trim(uintptr(c.ask(&procSessionInfo, 1, h.obj.raw)[0]))
	if c.err == nil {
		if level, _ := infoValue(info, threadLevelKey); level != "MPI_THREAD_MULTIPLE" {
			takeTurns()
		}
		c.failWith(askByRef(&procInfoFree, info))
		c.failWith(checkSessionWorld(h.obj.raw))
	}
	return h
}

// checkSessionWorld finds a wrong launcher in a program that never calls Init.
func checkSessionWorld(session uintptr) error {
	c := open(&procPsetGroup)
	c.arg[0] = session
	c.String(1, "mpi://WORLD")
	c.Out(2)
	if c.Invoke() {
		group := KindGroup.trim(uintptr(c.cell[2]))
		if size := c.ask(&procGroupSize, 1, group)[0].int(); c.err == nil {
			if err := lib.CheckWorld(size); err != nil {
				c.Fail(ErrOther, "%v", err)
			}
		}
		c.failWith(askByRef(&procGroupFree, group))
	}
	return c.close()
}

// InvokeSessionFinalize is Invoke for MPI_Session_finalize.
func (c *Call) InvokeSessionFinalize() bool {
	if c.err != nil {
		return false
	}
	if c.on.origin == borrowed { // it is not among those that keep MPI running for Go
		return c.InvokeFree()
	}
	quiesce()
	var ok bool
	loader.KeepSignals(func() { ok = c.InvokeFree() })
	lifecycle.Lock()
	defer lifecycle.Unlock()
	if !ok {
		resumePolling()
		return false
	}
	lifecycle.sessions--
	if finalized.Load() {
		shutDownIfIdle(lib.Close)
	} else {
		shutDownIfIdle(lib.Pause) // MPI may start again
	}
	return true
}

func (c *Call) psets() int {
	if c.err != nil {
		return 0
	}
	return c.ask(&procNumPsets, 1, c.on.raw, kinds[KindInfo].null)[0].int()
}

// PsetIndex passes the index of a process set of the call's session.
func (c *Call) PsetIndex(i, n int) { c.Below(i, n, c.psets(), ErrArg) }

// Pset passes the name of a process set of the call's session. Asked about
// another, Open MPI makes up an answer and MPICH 4 ends the job.
func (c *Call) Pset(i int, name string) {
	c.String(i, name)
	for n := range c.psets() {
		nth := open(&procNthPset)
		nth.arg[0], nth.arg[1], nth.arg[2] = c.on.raw, kinds[KindInfo].null, uintptr(n)
		nth.StringRoom(3)
		nth.OutString(4)
		found := nth.Invoke() && strings.EqualFold(nth.GotString(4), name)
		if c.failWith(nth.close()); found {
			return
		}
	}
	c.Fail(ErrArg, "the session has no process set %q", name)
}
