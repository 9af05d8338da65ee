package libmpi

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
	added   []*watch
	running bool
	stopped atomic.Bool
	// duties counts the steps of Detach that are not done.
	duties atomic.Int64
	// sweeping is held while the poller is in the library.
	sweeping sync.Mutex
}

// nudge cuts the poller's sleep short.
var nudge = make(chan struct{}, 1)

// A watch is polled until check reports true. If MPI ends first, it is told so instead.
type watch struct {
	check func() bool
	ended func()
	// urgent is the time until which the poller does not sleep.
	urgent time.Time
}

func startWatching(w *watch) {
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
		w.ended()
	}
	wakePoller()
}

func wakePoller() {
	select {
	case nudge <- struct{}{}:
	default:
	}
}

// These belong to whoever holds poller.sweeping.
var (
	watching []*watch
	pace     = newPacer()
)

func poll() {
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for {
		sleep, more := sweep()
		if !more {
			return
		}
		if sleep == 0 {
			runtime.Gosched()
			continue
		}
		timer.Reset(sleep)
		sharpen(sleep)
		select {
		case <-timer.C:
		case <-nudge:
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
		if !w.check() {
			left, urgent = append(left, w), urgent || began.Before(w.urgent)
		}
	}
	clear(watching[len(left):])
	eventful, watching = eventful || len(left) < len(watching), left
	now := time.Now()
	pace.mayMeet = largeRequests.Load() > 0
	return pace.after(now, now.Sub(began), len(watching), eventful || urgent), true
}

// stopPolling ends all watches, and returns once all that poll have left the library.
func stopPolling() {
	for began := time.Now(); poller.duties.Load() > 0 && time.Since(began) < grace; {
		time.Sleep(time.Millisecond)
	}
	poller.sweeping.Lock()
	poller.Lock()
	poller.stopped.Store(true)
	all := slices.Concat(watching, poller.added)
	watching, poller.added = nil, nil
	poller.Unlock()
	for _, w := range all {
		if !w.check() {
			w.ended()
		}
	}
	poller.sweeping.Unlock()
	for began := time.Now(); waitersInLibrary() && time.Since(began) < grace; {
		time.Sleep(spinTime)
	}
}

func resumePolling() { poller.stopped.Store(false) }

// grace is how long the end of MPI waits for duties, whose other party may never come.
const grace = 2 * time.Second

// Detach leaves it to the poller to call step, which must not block, until that reports
// true. It is for what other ranks still need of an operation that was given up.
func Detach(step func() bool) {
	poller.duties.Add(1)
	end := func() { poller.duties.Add(-1) }
	startWatching(&watch{ended: end, check: func() bool {
		done := step()
		if done {
			end()
		}
		return done
	}})
}

var (
	procTest        = Proc{Name: "MPI_Test"}
	procRequestFree = Proc{Name: "MPI_Request_free"}
)

// adoptOrphan sees a freed request to its end.
func adoptOrphan(r *request) {
	w := &watch{
		check: func() bool {
			complete, _, _ := r.testRaw()
			if complete {
				r.freeRaw()
				r.letGo(nil)
			}
			return complete
		},
		// The pins stay, and are abandoned.
		ended:  r.freeRaw,
		urgent: r.urgency(),
	}
	if !w.check() {
		startWatching(w)
	}
}

// testRaw is MPI_Test for the poller. It leaves the request's state and pins alone.
func (r *request) testRaw() (over bool, status Status, err error) {
	c := open(&procTest)
	c.ref(0, cell(r.raw))
	c.Out(1)
	c.OutStatus(2)
	over = !c.Invoke() || c.GotBool(1)
	r.raw, status = c.gotRaw(0, KindRequest), c.GotStatus()
	return over, status, c.close()
}

func (r *request) freeRaw() {
	if r.raw != kinds[KindRequest].null {
		_ = askByRef(&procRequestFree, r.raw)
	}
}
