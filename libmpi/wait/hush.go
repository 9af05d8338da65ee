package wait

import (
	"sync"
	"time"
)

// hush keeps the run time's own goroutines out of the library, beside a call that no other thread may disturb.
var hush struct {
	sync.RWMutex
	calls  int
	latest time.Time
}

// Hush returns once those goroutines have left the library, and keeps them out until done.
func Hush() (done func()) {
	hush.Lock()
	defer hush.Unlock()
	hush.calls, hush.latest = hush.calls+1, time.Now()
	return func() {
		hush.Lock()
		defer hush.Unlock()
		hush.calls--
	}
}

// Forever is the patience of a goroutine that no other rank can be waiting for.
const Forever = time.Duration(1<<63 - 1)

// UnlessHushed runs poll, unless a call of [Hush] that is not done has lasted less than patience.
func UnlessHushed(patience time.Duration, poll func()) {
	hush.RLock()
	defer hush.RUnlock()
	if hush.calls == 0 || time.Since(hush.latest) > patience {
		poll()
	}
}
