package libmpi

import (
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/loader"
	"github.com/mpigen/mpigen/libmpi/observe/caller"
	"github.com/mpigen/mpigen/libmpi/phase"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/wait"
)

const threadLevelKey = "thread_level"

// InvokeSessionInit is Invoke for MPI_Session_init, whose info is argument i.
// Unless that names a thread level, it asks for the highest, as Init does.
func (c *Call) InvokeSessionInit(i int) bool {
	if c.Err != nil {
		return false
	}
	if level, _ := InfoValue(c.Arg[i], threadLevelKey); level != "MPI_THREAD_MULTIPLE" {
		wanted := "MPI_THREAD_SERIALIZED"
		if level == "" {
			wanted = "MPI_THREAD_MULTIPLE"
		}
		c.amendInfo(i, threadLevelKey, wanted)
	}
	lifecycle.Lock()
	defer lifecycle.Unlock()
	if lifecycle.cannotRestart {
		c.refuseRestart()
	} else if finalized.Load() && lifecycle.sessions == 0 {
		Library.Pause() // which sets the defaults for a new start
	}
	if !c.InvokeKeepingSignals() {
		return false
	}
	Library.Begin()
	starter.CompareAndSwap(0, caller.Current())
	adoptOwnCall()
	lifecycle.sessions++
	phase.Enter(proc.Running)
	return true
}

// GotSession reads a new session.
func (c *Call) GotSession(i int) Handle {
	h := c.GotHandle(i, KindSession)
	if commWorld.Is(KindComm) {
		return h
	}
	// The first session decides whether the library is safe for threads.
	info := KindInfo.Trim(uintptr(c.Ask(&std.SessionGetInfo, 1, h.obj.Raw)[0]))
	if c.Err == nil {
		if level, _ := InfoValue(info, threadLevelKey); level != "MPI_THREAD_MULTIPLE" {
			TakeTurns()
		}
		c.FailWith(AskByRef(&std.InfoFree, info))
		c.FailWith(checkSessionWorld(h.obj.Raw))
	}
	return h
}

// checkSessionWorld finds a wrong launcher in a program that never calls Init.
func checkSessionWorld(session uintptr) error {
	c := BeginInternal(&std.GroupFromSessionPset)
	c.Arg[0] = session
	c.String(1, "mpi://WORLD")
	c.Out(2)
	if c.Invoke() {
		group := KindGroup.Trim(uintptr(c.Cell[2]))
		if size := c.Ask(&std.GroupSize, 1, group)[0].Int(); c.Err == nil {
			if err := Library.CheckWorld(size); err != nil {
				c.Fail(errs.ErrOther, "%v", err)
			}
		}
		c.FailWith(AskByRef(&std.GroupFree, group))
	}
	return c.EndInternal()
}

// InvokeSessionFinalize is Invoke for MPI_Session_finalize.
func (c *Call) InvokeSessionFinalize() bool {
	if c.Err != nil {
		return false
	}
	if c.Subject.Origin == Borrowed { // it is not among those that keep MPI running for Go
		return c.InvokeFree()
	}
	clearLibrary()
	finishOwnWork(nil)
	var ok bool
	loader.KeepSignals(func() { ok = c.InvokeFree() })
	lifecycle.Lock()
	defer lifecycle.Unlock()
	if !ok {
		wait.Resume()
		admitAll()
		return false
	}
	lifecycle.sessions--
	if finalized.Load() {
		shutDownIfIdle(Library.Close)
	} else {
		shutDownIfIdle(Library.Pause) // MPI may start again
	}
	return true
}
