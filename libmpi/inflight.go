package libmpi

import (
	"math"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/observe/caller"
	"github.com/mpigen/mpigen/libmpi/phase"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
)

// A Teardown keeps objects, and MPI itself, from ending under the calls of other goroutines.
type Teardown interface {
	// WorldOpened comes once Go has initialized the world, and WorldEnding before MPI_Finalize.
	WorldOpened() error
	WorldEnding()
	// AllEnding comes within that, after the program's callbacks. Its result, which may be nil, is
	// to be called until it reports that all ranks have come so far.
	AllEnding() func() bool
	// MayFree comes before a call frees its object. If it says no, it has failed the call or done its job.
	MayFree(c *Call) bool
	// Vacate comes after a delete callback, during which other goroutines could use the object too.
	Vacate(o *Object)
	// Drain returns once no call is in flight but the one that ends MPI. None can begin any more.
	Drain()
	// UnlessUnwinding runs a call that waits for other ranks, but not for long if the goroutine is panicking.
	UnlessUnwinding(procedure string, call func() error) error
}

// guard is nil in a program without package teardown.
var guard Teardown

// SetTeardown sets the one Teardown, as a package is initialized.
func SetTeardown(t Teardown) { guard = t }

// flight is what other goroutines may read of a call, without order.
type flight struct {
	// serial counts the uses of the Call by the program, and inFlight says that one is under way.
	serial   uint32
	inFlight bool
	pooled   bool
	// interrupt ends the call from another goroutine.
	interrupt func(*Call)
	// order shows the race detector that the call's objects were made before another goroutine looked at them.
	order atomic.Bool
}

func (f *flight) begin() {
	if raceDetector {
		f.order.Store(true)
	}
	f.serial++
	f.inFlight = true
}

// pooledInFlight counts the program's calls that came from the pool.
var pooledInFlight atomic.Int64

// enter is for a call from the pool. Each one that blocks holds a thread, and Go
// ends a program that has too many.
func (c *Call) enter() {
	const few = 64
	if n := int(pooledInFlight.Add(1)); n > few && !c.Proc.Local && !c.Proc.Async && n > maxThreads()*9/10 && !ends(c.Proc) {
		c.Fail(errs.ErrOther, "%d calls are blocked in the library, and each holds a thread; "+
			"start them as requests and use WaitContext, or raise debug.SetMaxThreads", n-1)
	}
}

// ends reports whether p is a way out for a program whose other calls are blocked.
func ends(p *proc.Proc) bool {
	return p.Name == std.Finalize.Name || p.Name == std.SessionFinalize.Name || p.Name == std.Abort.Name
}

var askingForMaxThreads sync.Mutex

func maxThreads() int {
	askingForMaxThreads.Lock()
	defer askingForMaxThreads.Unlock()
	n := debug.SetMaxThreads(math.MaxInt32)
	debug.SetMaxThreads(n)
	return n
}

// An InFlight is a call of the program's at one moment. Two are equal if they are the same call.
type InFlight struct {
	Call    *Call
	Serial  uint32
	Proc    *proc.Proc
	Subject *Object
}

// CallsInFlight returns those other than own, which may be nil. A call counts from before it looks at any state.
//
//go:norace
func CallsInFlight(own *Call) (calls []InFlight) {
	add := func(c *Call) {
		if call, ok := c.snapshot(); ok && c != own {
			calls = append(calls, call)
		}
	}
	if pooledInFlight.Load() == 0 {
		add(ownCall)
		add(spareCall)
		return calls
	}
	for _, known := range callsByFrame.Range {
		add(known.(weak.Pointer[Call]).Value())
	}
	return calls
}

//go:norace
func (c *Call) snapshot() (InFlight, bool) {
	if c == nil {
		return InFlight{}, false
	}
	call := InFlight{c, c.serial, c.Proc, c.Subject}
	inFlight := c.inFlight && call.Proc != nil
	c.order.Load()
	return call, inFlight
}

// Uses reports whether o is the call's subject, or among its arguments.
//
//go:norace
func (f InFlight) Uses(o *Object) bool {
	for i, p := range f.Proc.Params {
		if p.Width == proc.OfHandle && f.Call.Arg[i] == o.Raw {
			return true
		}
	}
	return f.Subject == o
}

// Bytes returns the size of the memory that a blocking call has been given, where that is known.
//
//go:norace
func (f InFlight) Bytes() (bytes int) {
	for _, bounds := range f.Call.lentBounds[:f.Call.NumLent] {
		bytes += bounds & Unbounded % Unbounded
	}
	return bytes
}

// Interrupt ends the call if it waits for receives.
//
//go:norace
func (f InFlight) Interrupt() {
	c := f.Call
	if interrupt := c.interrupt; interrupt != nil {
		interrupt(c)
	}
	for _, r := range c.Claims.List {
		if r != nil && r.Flavor&Cancellable != 0 && (r.Active || r.Flavor&Persistent == 0) && c.serial == f.Serial && c.inFlight {
			_ = AskByRef(&std.Cancel, r.Raw)
		}
	}
}

// InvokeInterruptibly is Invoke for a call that interrupt can end from another goroutine.
func (c *Call) InvokeInterruptibly(interrupt func(*Call)) bool {
	c.interrupt = interrupt
	ok := c.Invoke()
	c.interrupt = nil
	return !c.Interrupted() && ok
}

// Interrupted fails a call that was waiting when MPI began to end, and reports whether it was.
func (c *Call) Interrupted() bool {
	if !shutOut() {
		return false
	}
	c.Err = errs.New(c.Proc.Name, errs.ErrOther, "MPI was finalized during the wait")
	return true
}

// starter is the goroutine that started MPI, and ender the one that is ending it.
var starter, ender atomic.Uintptr

// OnStartingGoroutine reports whether the caller is the goroutine that started MPI.
func OnStartingGoroutine() bool { return starter.Load() == caller.Current() }

// shutOut reports whether another goroutine is ending MPI.
func shutOut() bool { return ender.Load() != 0 && ender.Load() != caller.Current() }

// shutOutOthers leaves the library to this goroutine, on which its last callbacks run.
func shutOutOthers() {
	ender.Store(caller.Current())
	phase.Suspend(proc.Running | proc.Early)
	if guard != nil {
		guard.Drain()
	}
}

func admitAll() {
	phase.Resume()
	ender.Store(0)
}

// TakesTurns reports whether calls hold one lock, since the library is not safe for threads.
func TakesTurns() bool { return takesTurns() }
