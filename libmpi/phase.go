package libmpi

import "sync/atomic"

// A Phase is a set of the stretches of a process's life in which calls are legal.
// Libraries abort or crash on a call outside them, so it must not reach them.
type Phase uint32

// The phases.
const (
	// Running lasts from Init to Finalize, and while a session is open.
	Running Phase = 1 << iota
	// Early lasts until Finalize, on libraries that have sessions.
	Early
	// Tools lasts while the tools interface is initialized.
	Tools
	// Always needs only a library.
	Always
)

var phase atomic.Uint32

func enter(p Phase) { phase.Or(uint32(p)) }
func leave(p Phase) { phase.And(^uint32(p)) }

func (p Phase) current() bool { return Phase(phase.Load())&p != 0 }

func (p Phase) allowed() bool {
	if p&Tools == 0 {
		p |= Running
	}
	return p.current()
}

// admit says why p cannot be called now, if it cannot.
func admit(p *Proc) *Error {
	if err := load(); err != nil {
		e := newError(p.Name, ErrOther, "%v", err)
		e.cause = err
		return e
	}
	switch {
	case p.When.allowed():
		return nil
	case p.resolve() == 0:
		return p.unsupported()
	case p.When&Tools != 0:
		return newError(p.Name, ErrToolsNotInitialized, "the tools interface is not initialized; call mpit.InitThread first")
	case finalized.Load():
		return newError(p.Name, ErrOther, "called after Finalize")
	case joinForeignWorld():
		return nil
	}
	return newError(p.Name, ErrOther, "called before Init; use mpi.Main or call Init first")
}
