package wait

import (
	"runtime"
	"time"
)

// Go's monitor thread cannot preempt a goroutine that is in C. Once one has run for 10 ms
// and is nearly always there, the monitor takes its processor at every tick, and so goes on
// ticking every 20 µs, on a core that the rank needs. To yield now and then prevents that.
const (
	yieldPeriod = 4 * time.Millisecond
	// Quick calls read the clock only once in maxStride.
	maxStride = 64
	// A yield that let other goroutines run is repeated only after yieldRatio times as long.
	yieldRatio = 100
)

var launched = time.Now()

func sinceLaunch() time.Duration { return time.Since(launched) }

// A Yielder decides at which calls to yield.
type Yielder struct {
	// untilCheck counts down the calls of a stride.
	untilCheck, stride int
	checked, due       time.Duration
}

// MaybeYield lets Go's scheduler run, if it is time.
func (y *Yielder) MaybeYield() {
	y.untilCheck--
	if y.untilCheck < 0 {
		y.check(sinceLaunch, runtime.Gosched)
	}
}

func (y *Yielder) check(clock func() time.Duration, yield func()) {
	now := clock()
	y.stride = min(2*y.stride+1, maxStride)
	if now-y.checked > yieldPeriod/4 {
		y.stride = 0
	}
	y.untilCheck, y.checked = y.stride, now
	if now >= y.due {
		yield()
		y.checked = clock()
		y.due = y.checked + max(yieldPeriod, yieldRatio*(y.checked-now))
	}
}
