package libmpi

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi/observe/caller"
)

// An atomic operation costs a fifth of a crossing into C. So the first goroutine to start MPI has a
// Call that takes none, and a spare one, which takes two, serves whoever finds it free.
var (
	ownCall, spareCall = newCall(), newCall()
	// ownTaken belongs to the owner.
	owner      atomic.Uintptr
	ownTaken   bool
	spareTaken atomic.Bool

	calls = sync.Pool{New: func() any {
		c := newCall()
		c.pooled = true
		return c
	}}
)

// adoptOwnCall makes this goroutine the owner, unless there is one. When that has ended, the one that gets
// its record takes over, in an order that the race detector cannot see.
func adoptOwnCall() {
	if !raceDetector {
		owner.CompareAndSwap(0, caller.Current())
	}
}

func takeCall() *Call {
	switch {
	case owner.Load() == caller.Current() && !ownTaken:
		ownTaken = true
		return ownCall
	case spareTaken.CompareAndSwap(false, true):
		return spareCall
	}
	return calls.Get().(*Call)
}

func (c *Call) recycle() {
	c.Subject = nil // it may hold a closure
	if c.NumLent != 0 {
		c.lent, c.NumLent = [3]unsafe.Pointer{}, 0
	}
	counted := c.inFlight
	switch c.inFlight = false; c {
	case ownCall:
		ownTaken = false
	case spareCall:
		spareTaken.Store(false)
	default:
		if counted {
			pooledInFlight.Add(-1)
		}
		calls.Put(c)
	}
}
