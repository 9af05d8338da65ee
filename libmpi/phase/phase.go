package phase

import (
	"sync/atomic"

	"github.com/mpigen/mpigen/libmpi/proc"
)

// allowed is current, less what is suspended.
var current, allowed atomic.Uint32

// Enter begins some phases.
func Enter(p proc.Phase) {
	current.Or(uint32(p))
	allowed.Or(uint32(p))
}

// Leave ends some phases.
func Leave(p proc.Phase) {
	current.And(^uint32(p))
	Suspend(p)
}

// Suspend stops allowing the calls of some phases, which go on, until Resume.
func Suspend(p proc.Phase) { allowed.And(^uint32(p)) }

// Resume undoes Suspend.
func Resume() { allowed.Or(current.Load()) }

// In reports whether the process is in any of the phases.
func In(p proc.Phase) bool { return proc.Phase(current.Load())&p != 0 }

// Allows reports whether a procedure for the given phases may be called now.
func Allows(p proc.Phase) bool {
	if p&proc.Tools == 0 {
		p |= proc.Running
	}
	return proc.Phase(allowed.Load())&p != 0
}
