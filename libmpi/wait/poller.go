package wait

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// MPI has no way to be woken, so one goroutine polls on behalf of all that wait.
// It runs only while there is something to poll.
var poller struct {
	sync.Mutex
	added   []*Watch
	running bool
	stopped atomic.Bool
	// detached holds the steps of Detach that were not done when it stopped.
	detached []func() bool
	// sweeping is held while the poller is in the library.
	sweeping sync.Mutex
}

// wakeup cuts the poller's sleep short.
var wakeup = make(chan struct{}, 1)

// A Watch is polled until check reports true. If MPI ends first, it is told so instead.
type Watch struct {
	Check func() bool
	Ended func()
	// Urgent is the time until which the poller does not sleep.
	Urgent time.Time
}

// StartWatching hands w to the poller.
func StartWatching(w *Watch) {
	poller.Lock()
	stopped := poller.stopped.Load()
	if !stopped {
		poller.added = append(poller.added, w)
		if !poller.running {
			poller.running = true
			go poll()
		}
	}
	poller.Unlock()
	if stopped {
		w.Ended()
	}
	wakePoller()
}

func wakePoller() {
	select {
	case wakeup <- struct{}{}:
	default:
	}
}

// These belong to whoever holds poller.sweeping.
var (
	watching []*Watch
	pace     = newPacer()
)

func poll() {
	timer := time.NewTimer(time.Hour)
	Timer.Store(timer)
	defer timer.Stop()
	for {
		sleep, more := maxSleep, true
		UnlessHushed(grace, func() { sleep, more = sweep() })
		if !more {
			return
		}
		if sleep == 0 {
			runtime.Gosched()
			continue
		}
		timer.Reset(sleep)
		setAlarm(sleep)
		select {
		case <-timer.C:
		case <-wakeup:
		}
	}
}

// sweep checks each watch once, unless there is none, and says how long to sleep before the next.
func sweep() (sleep time.Duration, more bool) {
	poller.sweeping.Lock()
	defer poller.sweeping.Unlock()
	poller.Lock()
	eventful := len(poller.added) > 0
	watching, poller.added = append(watching, poller.added...), nil
	poller.running = len(watching) > 0
	poller.Unlock()
	if len(watching) == 0 {
		return 0, false
	}
	began, left, urgent := time.Now(), watching[:0], false
	for _, w := range watching {
		if !w.Check() {
			left, urgent = append(left, w), urgent || began.Before(w.Urgent)
		}
	}
	clear(watching[len(left):])
	eventful, watching = eventful || len(left) < len(watching), left
	if eventful {
		events.Add(1)
		watches.Store(int64(len(watching)))
	}
	now := time.Now()
	pace.largePending = largeTransfers.Load() > 0
	return pace.after(now, now.Sub(began), len(watching), eventful || urgent), true
}

// Stop ends the watches, and returns once all that poll have left the library. It keeps the steps of Detach for Finish.
func Stop() {
	poller.sweeping.Lock()
	poller.Lock()
	poller.stopped.Store(true)
	all := slices.Concat(watching, poller.added)
	watching, poller.added = nil, nil
	poller.Unlock()
	for _, w := range all {
		if !w.Check() {
			w.Ended()
		}
	}
	poller.sweeping.Unlock()
	for began := time.Now(); waitersInLibrary() && time.Since(began) < grace; {
		time.Sleep(spinTime)
	}
}

// Resume undoes Stop.
func Resume() { poller.stopped.Store(false) }

// grace is how long to wait for another party, which may never come.
const grace = 2 * time.Second

// Detach leaves it to the poller to call step, which must not block, until that reports
// true. It is for what other ranks still need of an operation that was given up.
func Detach(step func() bool) {
	StartWatching(&Watch{Check: step, Ended: func() {
		poller.Lock()
		defer poller.Unlock()
		poller.detached = append(poller.detached, step)
	}})
}

// Finish calls the steps that Stop has kept, on this goroutine, until allEnding reports that
// no other rank can need them. If that is nil, it goes on until they are done, but not for long.
func Finish(allEnding func() bool) {
	for began := time.Now(); ; time.Sleep(minSleep) {
		left := StepDetached()
		if allEnding != nil && allEnding() || allEnding == nil && (left == 0 || time.Since(began) > grace) {
			break
		}
	}
	poller.Lock()
	defer poller.Unlock()
	poller.detached = nil
}

// StepDetached calls the steps that Stop has kept, and returns how many are left.
// It is for the goroutine that ends MPI, whenever that waits for other ranks.
func StepDetached() int {
	poller.Lock()
	steps := poller.detached
	poller.detached = nil
	poller.Unlock()
	for range finishingBurst {
		steps = slices.DeleteFunc(steps, func(step func() bool) bool { return step() })
	}
	poller.Lock()
	defer poller.Unlock()
	poller.detached = append(steps, poller.detached...)
	return len(poller.detached)
}

// finishingBurst is how often Finish polls between sleeps. A large message moves a little at each poll.
const finishingBurst = 64

var events, watches atomic.Int64

// Activity returns how many watches the poller has, and a count that rises when any comes or goes.
func Activity() (watching, changes int) { return int(watches.Load()), int(events.Load()) }
