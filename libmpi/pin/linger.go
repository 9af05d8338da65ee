package pin

import (
	"runtime"
	"sync/atomic"
)

// maxLingering is the size of a transfer beside which pinning no longer counts.
const maxLingering = 32 << 10

// lingering holds the pins of memory that is used again and again, for which pinning and unpinning
// would cost as much as the call. Each garbage collection empties it, so that the next can free them.
var lingering struct {
	pins  [32]atomic.Pointer[Pin]
	next  atomic.Uint32
	armed atomic.Bool
}

// linger keeps p, which is in use, past its last user.
func (p *Pin) linger() {
	p.state.Add(1)
	lingering.pins[lingering.next.Add(1)%uint32(len(lingering.pins))].Swap(p).Release()
	if lingering.armed.CompareAndSwap(false, true) {
		// A pointer, since the runtime batches tiny objects that have none.
		runtime.AddCleanup(new(*Pin), func(armed *atomic.Bool) {
			armed.Store(false)
			releaseLingering()
		}, &lingering.armed)
	}
}

func releaseLingering() {
	for k := range lingering.pins {
		lingering.pins[k].Swap(nil).Release()
	}
}
