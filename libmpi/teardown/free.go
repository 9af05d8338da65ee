package teardown

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/observe/caller"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/wait"
)

type teardown struct{}

func init() { libmpi.SetTeardown(teardown{}) }

const (
	// moment is how long a call that is about to return may take.
	moment = 20 * time.Millisecond
	// patience is how long a rank waits before it says what for.
	patience = 10 * time.Second
)

// within reports whether a condition comes true in some time.
func within(limit time.Duration, condition func() bool) bool {
	for began, pause := time.Now(), 10*time.Microsecond; !condition(); pause = min(2*pause, moment) {
		if time.Since(began) > limit {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

// userOf returns the procedure of a call, other than own, that uses o.
func userOf(o *libmpi.Object, own *libmpi.Call) *proc.Proc {
	for _, call := range libmpi.CallsInFlight(own) {
		if call.Uses(o) {
			return call.Proc
		}
	}
	return nil
}

// waitsForOthers reports whether freeing an object with a procedure waits for the other ranks.
// MPI_Comm_free is collective too, but no library waits in it.
func waitsForOthers(p *proc.Proc) bool {
	return p.Collective && p.Name != std.CommFree.Name || p.Name == std.SessionFinalize.Name
}

func (t teardown) MayFree(c *libmpi.Call) bool {
	o := c.Subject
	if !o.SwapState(uint32(o.Kind), libmpi.Freeing) {
		c.Fail(o.Kind.Class(), "the %s has been freed", o.Kind.Noun())
		return false
	}
	collective := waitsForOthers(c.Proc)
	if user := userOf(o, c); user != nil {
		limit := moment
		if collective {
			limit = time.Second
		}
		if !within(limit, func() bool { return userOf(o, c) == nil }) {
			return freeInUse(c, user, collective)
		}
	}
	if !collective {
		return true
	}
	if !watchdog.running() {
		warning := warnLater(c.Proc.Name)
		c.Defer(func() { warning.Stop() })
	}
	if !unwinding(true) {
		return true
	}
	c.TellObserver()
	p := c.Proc
	c.FailWith(t.UnlessUnwinding(p.Name, func() error { return free(p, o) }))
	return false
}

// Vacate waits for the polls on o. A call that blocks gets only the time to take its own reference.
func (teardown) Vacate(o *libmpi.Object) {
	began := time.Now()
	uses := func(call libmpi.InFlight) bool {
		return call.Uses(o) && !strings.HasSuffix(call.Proc.Name, "_free") && !waitsForOthers(call.Proc) &&
			(call.Proc.Local || time.Since(began) < 10*moment)
	}
	within(patience, func() bool { return !slices.ContainsFunc(libmpi.CallsInFlight(nil), uses) })
}

// freeInUse frees an object once the calls that use it have ended, as MPI does after requests. Others cannot wait for that.
func freeInUse(c *libmpi.Call, user *proc.Proc, collective bool) bool {
	o, p := c.Subject, c.Proc
	if collective {
		o.SetState(uint32(o.Kind))
		c.Fail(errs.ErrPending, "another goroutine is in %s on the %s; let that return first", user.Name, o.Kind.Noun())
		return false
	}
	c.TellObserver()
	o.SetState(libmpi.Freed)
	o.DropNumber()
	c.Subject, c.Arg[0] = nil, 0
	wait.StartWatching(&wait.Watch{Ended: func() {}, Check: func() bool {
		unused := userOf(o, nil) == nil
		if unused {
			_ = free(p, o) // nobody is left to hear of a failure
		}
		return unused
	}})
	return false
}

func free(p *proc.Proc, o *libmpi.Object) error {
	libmpi.SetFreeing(o, true)
	c := libmpi.BeginInternal(p)
	c.Subject = o
	c.Ref(0, libmpi.Cell(o.Raw))
	if c.InvokeToFree(o) {
		libmpi.Retire(o)
	}
	return c.EndInternal()
}

// unwinding reports whether the goroutine is running its deferred calls for a panic or, with exitToo, for runtime.Goexit.
func unwinding(exitToo bool) bool {
	var stack [64]uintptr
	return slices.ContainsFunc(stack[:runtime.Callers(2, stack[:])], func(pc uintptr) bool {
		name := runtime.FuncForPC(pc - 1).Name()
		return name == "runtime.gopanic" || exitToo && name == "runtime.Goexit"
	})
}

// unwindingPatience lets all ranks through if they fail alike.
const unwindingPatience = 3 * time.Second

// UnlessUnwinding leaves the call under way if it takes too long. Then the panic goes on, and ends the job with its own message.
func (teardown) UnlessUnwinding(procedure string, call func() error) error {
	// Package testing runs the cleanups of tests that have passed under Goexit, and Finalize may take its time.
	if !unwinding(procedure != std.Finalize.Name) {
		return call()
	}
	outcome := make(chan error, 1)
	go func() { outcome <- call() }()
	select {
	case err := <-outcome:
		return err
	case <-time.After(unwindingPatience):
		return errs.New(procedure, errs.ErrPending, "it still waits for other ranks, and the goroutine is panicking or exiting").Err()
	}
}

// Drain interrupts the calls that wait for a message. Nothing can end another, nor MPI under it.
func (teardown) Drain() {
	var left []libmpi.InFlight
	drained := func() bool {
		left = slices.DeleteFunc(libmpi.CallsInFlight(nil), endsMPI)
		return len(left) == 0
	}
	if within(moment, drained) {
		return
	}
	// A call that has just begun may not have posted its receive yet, so it is interrupted until it ends.
	interrupt := func() bool {
		time.Sleep(moment)
		if !drained() && !libmpi.TakesTurns() {
			for _, call := range left {
				call.Interrupt()
			}
		}
		return within(5*moment, drained)
	}
	if !within(patience, interrupt) {
		libmpi.AbortJob(fmt.Sprintf("MPI cannot end, since another goroutine has been in %s at %v for %v; let that call return before Finalize",
			left[0].Proc.Name, siteOf(func(g caller.Goroutine) bool { return inLibrary(g) && !g.Has("teardown.Drain") }), patience))
	}
}

// endsMPI reports whether a call is the one that Drain works for, or needs no running MPI.
func endsMPI(call libmpi.InFlight) bool {
	return call.Proc.Name == std.Finalize.Name || call.Proc.Name == std.SessionFinalize.Name || call.Proc.When&(proc.Tools|proc.Always) != 0
}
