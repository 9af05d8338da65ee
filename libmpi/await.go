package libmpi

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// spinTime is how long a goroutine polls for itself before it leaves that to the
// poller. A reply that is on its way arrives within it.
const spinTime = 50 * time.Microsecond

// Few goroutines poll for themselves at once, since each one that is slow to return
// from C costs a thread. The others go straight to the poller.
var (
	fewGoroutines = max(2, runtime.GOMAXPROCS(0))
	// trying counts the goroutines in spin, and spinning those past their first try.
	trying, spinning atomic.Int64
	// completing admits the goroutines that the poller has woken.
	completing = make(chan struct{}, fewGoroutines)
)

// spin polls ready for a short while.
func spin(ready func() bool) bool {
	defer trying.Add(-1)
	if trying.Add(1) > 2*int64(fewGoroutines) {
		return false
	}
	if ready() {
		return true
	}
	defer spinning.Add(-1)
	if spinning.Add(1) > int64(fewGoroutines) {
		return false
	}
	var deadline time.Time
	for {
		for range 32 {
			if ready() {
				return true
			}
		}
		if now := time.Now(); deadline.IsZero() {
			deadline = now.Add(spinTime)
		} else if now.After(deadline) {
			return false
		}
		runtime.Gosched()
	}
}

// inTurn runs f among a few others, unless MPI is ending.
func inTurn(f func()) bool {
	completing <- struct{}{}
	defer func() { <-completing }()
	stopped := poller.stopped.Load()
	if !stopped {
		f()
	}
	return !stopped
}

// waitersInLibrary reports whether any goroutine is polling for itself.
func waitersInLibrary() bool { return trying.Load() > 0 || len(completing) > 0 }

// Poll calls ready until it reports true or an error, or until ctx ends, without
// holding a thread. Later calls of ready come from another goroutine, one at a
// time, and none comes after Poll has returned. Once ready has reported true,
// Poll does not return the context's error. All waits share that goroutine, so
// ready must not block.
func Poll(ctx context.Context, ready func() (bool, error)) (err error) {
	if done, err := PollBriefly(ctx, ready); done {
		return err
	}
	return PollInBackground(ctx, ready)
}

// PollBriefly is the first half of [Poll], and reports whether that settled it. It
// keeps ready on the stack, for a caller that counts its allocations.
func PollBriefly(ctx context.Context, ready func() (bool, error)) (done bool, err error) {
	if err := ctx.Err(); err != nil {
		return true, err
	}
	done = spin(func() (done bool) { done, err = ready(); return done || err != nil })
	return done, err
}

// PollInBackground is the second half of [Poll].
func PollInBackground(ctx context.Context, ready func() (bool, error)) (err error) {
	var (
		mutex    sync.Mutex
		over     bool
		panicked any
		finished = make(chan struct{})
	)
	finish := func(attempt func() bool) bool {
		mutex.Lock()
		defer mutex.Unlock()
		if !over && attempt() {
			over = true
			close(finished)
		}
		return over
	}
	startWatching(&watch{
		check: func() bool {
			return finish(func() (done bool) {
				// An error handler or a callback may panic, and that belongs to the waiting goroutine.
				defer func() { panicked = recover(); done = done || panicked != nil }()
				done, err = ready()
				return done || err != nil
			})
		},
		ended: func() { finish(func() bool { err = endedDuring("Poll"); return true }) },
	})
	select {
	case <-finished:
	case <-ctx.Done():
		finish(func() bool { err = ctx.Err(); return true })
	}
	if panicked != nil {
		panic(panicked)
	}
	return err
}

func endedDuring(procedure string) error {
	return newError(procedure, ErrOther, "MPI was finalized during the wait")
}

var (
	procGetStatus = Proc{Name: "MPI_Request_get_status"}
	closed        = func() chan struct{} { ch := make(chan struct{}); close(ch); return ch }()
)

// ifFinished reports whether a wait for r would return at once. If so it calls then,
// before r can be completed and started again. It completes nothing.
func (r *request) ifFinished(then func()) (finished bool) {
	for !r.swap(uint32(KindRequest), polled) {
		switch r.load() {
		case spent, freed:
			then()
			return true
		case claimed:
			return false
		}
		// Another goroutine is looking too, which says nothing of the outcome.
		runtime.Gosched()
	}
	defer r.store(uint32(KindRequest))
	if finished = r.idle() || r.peek(); finished {
		then()
	}
	return finished
}

func (r *request) peek() (finished bool) {
	if r.owner != nil && r.owner.kind == KindFile {
		return r.peekAtFileAccess()
	}
	c := open(&procGetStatus)
	c.arg[0] = r.raw
	c.Out(1)
	c.OutStatus(2)
	finished = !c.Invoke() || c.GotBool(1)
	// The wait that follows reports any failure.
	c.panicked = nil
	_ = c.close()
	return finished
}

var (
	procStandInStart    = Proc{Name: "MPI_Grequest_start"}
	procStandInComplete = Proc{Name: "MPI_Grequest_complete"}
)

// peekAtFileAccess does without MPI_Request_get_status, which never finishes a file's request
// in MPICH 4 and destroys it in MPICH 5. It completes the request, and puts a generalized
// one with the same outcome in its place.
func (r *request) peekAtFileAccess() bool {
	over, outcome, failure := r.testRaw()
	if !over {
		return false
	}
	token := generalized.add(&generalRequest{query: func(s *Status) error { *s = outcome; return failure }})
	got, _ := ask(&procStandInStart, 1, onQueryRequest.entry(), onFreeRequest.entry(), onCancelRequest.entry(), token)
	r.raw = KindRequest.trim(uintptr(got[0]))
	_, _ = ask(&procStandInComplete, 0, r.raw)
	return true
}

// Done returns a channel that is closed once a wait for h would return at once.
func Done(h Handle) <-chan struct{} { return channelOf(h, true) }

func channelOf(h Handle, lookFirst bool) <-chan struct{} {
	if !h.Valid() || h.obj.kind != KindRequest || !Running.current() {
		return closed
	}
	r := as[request](h.obj)
	more := r.extras()
	if lookFirst {
		finished := false
		inTurn(func() { finished = r.ifFinished(func() {}) })
		if finished {
			return closed
		}
	}
	channel := make(chan struct{})
	for !more.done.CompareAndSwap(nil, &channel) {
		if existing := more.done.Load(); existing != nil {
			return *existing
		}
	}
	end := func() {
		more.done.Store(nil)
		close(channel)
	}
	startWatching(&watch{ended: end, check: func() bool { return r.ifFinished(end) }, urgent: r.urgency()})
	return channel
}

// WaitContext is MPI_Wait that gives up when ctx ends, and then leaves the request as it
// was. The poller only looks, so that error handlers run in the goroutine that waits.
func WaitContext(ctx context.Context, h Handle) (status Status, err error) {
	over := false
	test := func() bool {
		c := Begin(&procTest)
		c.Request(0, h)
		c.Out(1)
		c.OutStatus(2)
		if c.InvokeCompletion() {
			if over = c.GotBool(1); over || c.err != nil {
				status = c.GotStatus()
			}
			c.Completed(over)
		}
		err = c.End()
		over = over || err != nil
		return over
	}
	spin(test)
	for !over {
		select {
		case <-channelOf(h, false):
		case <-ctx.Done():
		}
		if !inTurn(func() { test() }) {
			return Status{}, endedDuring(procTest.Name)
		}
		if !over && ctx.Err() != nil {
			return Status{}, ctx.Err()
		}
	}
	return status, err
}
