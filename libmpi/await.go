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

// spinners counts the goroutines that poll for themselves. They are few, since
// each one that is slow to return from C costs a thread.
var spinners atomic.Int32

var maxSpinners = int32(max(2, runtime.GOMAXPROCS(0)))

// unlessStopped runs f, which must be quick, unless MPI is ending. The end waits for it.
func unlessStopped(f func()) bool {
	spinners.Add(1)
	defer spinners.Add(-1)
	stopped := poller.stopped.Load()
	if !stopped {
		f()
	}
	return !stopped
}

// spin polls ready for a short while.
func spin(ready func() bool) bool {
	if ready() {
		return true
	}
	defer spinners.Add(-1)
	if spinners.Add(1) > maxSpinners {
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

// Poll calls ready until it reports true or an error, or until ctx ends, without
// holding a thread. Later calls of ready come from another goroutine, one at a
// time, and none comes after Poll has returned. Once ready has reported true,
// Poll does not return the context's error.
func Poll(ctx context.Context, ready func() (bool, error)) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	if spin(func() (done bool) { done, err = ready(); return done || err != nil }) {
		return err
	}
	return pollInBackground(ctx, ready)
}

func pollInBackground(ctx context.Context, ready func() (bool, error)) (err error) {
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
		ended: func() {
			finish(func() bool { err = endedDuring("Poll"); return true })
		},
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

// finished reports whether a wait for r would return at once. It completes nothing.
func (r *request) finished() bool {
	if !r.swap(uint32(KindRequest), polled) {
		state := r.load()
		return state != claimed && state != polled
	}
	defer r.store(uint32(KindRequest))
	c := open(&procGetStatus)
	c.arg[0] = r.raw
	c.Out(1)
	c.OutStatus(2)
	finished := !c.Invoke() || c.GotBool(1)
	// The wait that follows reports any failure.
	c.panicked = nil
	_ = c.close()
	return finished
}

// Done returns a channel that is closed once a wait for h would return at once.
func Done(h Handle) <-chan struct{} {
	if !h.Valid() || h.obj.kind != KindRequest || !Running.current() {
		return closed
	}
	r := as[request](h.obj)
	more := r.extras()
	if r.finished() {
		return closed
	}
	done := make(chan struct{})
	for !more.done.CompareAndSwap(nil, &done) {
		if existing := more.done.Load(); existing != nil {
			return *existing
		}
	}
	end := func() {
		more.done.Store(nil)
		close(done)
	}
	startWatching(&watch{ended: end, check: func() bool {
		finished := r.finished()
		if finished {
			end()
		}
		return finished
	}})
	return done
}

// WaitContext is MPI_Wait that gives up when ctx ends, and then leaves the request as it was.
func WaitContext(ctx context.Context, h Handle) (status Status, err error) {
	test := func() (done bool, err error) {
		c := Begin(&procTest)
		c.Request(0, h)
		c.Out(1)
		c.OutStatus(2)
		if c.InvokeCompletion() {
			done, status = c.GotBool(1), c.GotStatus()
			c.Completed(done)
		}
		return done, c.End()
	}
	if spin(func() (done bool) { done, err = test(); return done || err != nil }) {
		return status, err
	}
	for {
		select {
		case <-Done(h):
		case <-ctx.Done():
			return Status{}, ctx.Err()
		}
		var done bool
		if !unlessStopped(func() { done, err = test() }) {
			return Status{}, endedDuring(procTest.Name)
		}
		if done || err != nil {
			return status, err
		}
		if err := ctx.Err(); err != nil {
			return Status{}, err
		}
	}
}
