package phase

import (
	"sync/atomic"

	"github.com/mpigen/mpigen/libmpi/proc"
)

var current atomic.Uint32

// Enter begins some phases.
func Enter(p proc.Phase) { current.Or(uint32(p)) }

// Leave ends some phases.
func Leave(p proc.Phase) { current.And(^uint32(p)) }

// In reports whether the process is in any of the phases.
func In(p proc.Phase) bool { return proc.Phase(current.Load())&p != 0 }

// Allows reports whether a procedure for the given phases may be called now.
func Allows(p proc.Phase) bool {
	if p&proc.Tools == 0 {
		p |= proc.Running
	}
	return In(p)
}
