package wait

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mpigen/mpigen/libmpi/errs"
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

// Spin polls ready for a short while.
func Spin(ready func() bool) bool {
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

// InTurn runs f among a few others, unless MPI is ending.
func InTurn(f func()) bool {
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
	done = Spin(func() (done bool) { done, err = ready(); return done || err != nil })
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
	defer Observed("Poll")()
	StartWatching(&Watch{
		Check: func() bool {
			return finish(func() (done bool) {
				// An error handler or a callback may panic, and that belongs to the waiting goroutine.
				defer func() { panicked = recover(); done = done || panicked != nil }()
				done, err = ready()
				return done || err != nil
			})
		},
		Ended: func() { finish(func() bool { err = ErrFinalized("Poll"); return true }) },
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

// ErrFinalized returns the error of a wait that the end of MPI has cut short.
func ErrFinalized(procedure string) error {
	return errs.New(procedure, errs.ErrOther, "MPI was finalized during the wait").Err()
}
