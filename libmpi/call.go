package libmpi

import (
	"cmp"
	"runtime/trace"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi/bools"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/phase"
	"github.com/mpigen/mpigen/libmpi/pin"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/wait"
)

// A Call is one call of the library on its way. Calls are pooled, so that a
// blocking one allocates nothing.
type Call struct {
	*Frame
	Proc *proc.Proc
	Err  *errs.Error
	// Subject is the object that the call acts on, and whose handler gets its error.
	Subject *Object
	// NumPeers bounds the ranks that the call may name.
	NumPeers int
	// lent are the buffers of a blocking call.
	lent       [3]unsafe.Pointer
	lentBounds [3]int
	NumLent    int
	Flavor     requestFlavor
	// largest is the size in bytes of a nonblocking call's largest buffer.
	largest int
	// restarted are the large buffers of a persistent request, whose use is counted at each start.
	restarted []pin.Span
	// Large selects the large-count form; wide lists the arrays to narrow without it.
	Large   bool
	NumWide int
	// needsCleanup says that the extras or a spill area are in use. The common call has neither.
	needsCleanup bool

	// Pins keeps the memory of a nonblocking call in place.
	Pins   pin.Set
	Claims ClaimSet
	// bools are the parts of the buffers that hold some.
	bools bools.Regions
	// StatusArray is the address of the array of OutStatuses.
	StatusArray uintptr
	scratch
	wait.Yielder
	flight
	// spareRequests spares a nonblocking call the allocator.
	spareRequests []Request
	WideArrays    [4][]int64
	extras
	// Note is the observer's own, and stays for the next call.
	Note any
}

// extras is what few calls need.
type extras struct {
	// handler is an error handler among the arguments.
	handler *errhandler
	// substitute stands in for the next Invoke.
	substitute func(*Call) bool
	// cleanups run when the call ends, whatever its outcome.
	cleanups []func()
	Panicked *callbackPanic
	// announced is an error for the handler that is no failure of the call.
	announced *errs.Error
	// LibraryFailed says that the library was called, and failed there.
	LibraryFailed bool
	observation
}

// Begin starts a call of p.
func Begin(p *proc.Proc) *Call {
	c := takeCall()
	c.MaybeYield()
	c.reset(p)
	c.begin()
	if c.pooled {
		c.enter()
	}
	c.Fn = p.Address.Load()
	if c.Fn == 0 || !phase.Allows(p.When) {
		c.Err = cmp.Or(c.Err, admit(p))
		if c.Err == nil {
			c.resolve()
		}
	}
	if observer != nil || trace.IsEnabled() {
		c.observe()
	}
	return c
}

// BeginInternal starts a call that the run time makes for itself.
func BeginInternal(p *proc.Proc) *Call {
	c := takeCall()
	c.reset(p)
	c.resolve()
	return c
}

func (c *Call) reset(p *proc.Proc) {
	c.Proc, c.largest, c.restarted = p, 0, c.restarted[:0]
	c.NumPeers, c.Flavor, c.Large, c.NumWide, c.used = 0, 0, false, 0, 0
}

func (c *Call) resolve() {
	c.Fn = Resolve(c.Proc)
	if c.Fn == 0 {
		c.Err = Unsupported(c.Proc)
	}
}

// Invoke calls the library unless an argument was refused, and reports success.
func (c *Call) Invoke() bool {
	if c.Err != nil {
		return false
	}
	if c.needsCleanup {
		c.TellObserver()
		if c.substitute != nil {
			return c.invokeSubstitute()
		}
	}
	if c.Large || c.NumWide != 0 {
		c.chooseWidth()
	}
	c.Cross()
	return int32(c.Result)|c.Noted|c.CallbackFailed == 0 || c.CollectFailure()
}

// Substitute makes the next Invoke call f, which sees all the arguments and may itself call Invoke.
func (c *Call) Substitute(f func(*Call) bool) { c.needsCleanup, c.substitute = true, f }

func (c *Call) invokeSubstitute() bool {
	f := c.substitute
	c.substitute = nil
	return f(c)
}

// Answered reports whether the library was called, whether or not it failed.
func (c *Call) Answered() bool { return c.Err == nil || c.LibraryFailed }

// InvokeForValue is Invoke for a procedure whose result is no error code.
func (c *Call) InvokeForValue() bool {
	if c.Err != nil {
		return false
	}
	c.Cross()
	c.Cell[MaxParams-1], c.Result = Cell(c.Result), 0
	return c.Noted|c.CallbackFailed == 0 || c.CollectFailure()
}

// Returned is the position at which InvokeForValue leaves the result.
const Returned = MaxParams - 1

// CollectFailure finds out why the library, or a callback under it, failed.
func (c *Call) CollectFailure() bool {
	// MPICH 5 reports success once a user's handler has returned.
	code := int(int32(c.Result))
	if code == 0 {
		code = int(c.Noted)
	}
	c.needsCleanup, c.LibraryFailed, c.Noted = true, true, 0
	if code != 0 {
		c.Err = LibraryError(c.Proc.Name, code)
		c.advise()
	}
	if c.CallbackFailed != 0 {
		c.takeCallbackFailure()
	}
	// A call can succeed although a callback failed, and its results still count.
	return code == 0
}

// End finishes the call, passes its error to the error handler and returns it.
func (c *Call) End() error {
	if c.Err != nil || c.needsCleanup {
		return c.endWithCleanup()
	}
	c.release()
	c.recycle()
	return nil
}

func (c *Call) endWithCleanup() error {
	c.blameRequests()
	on, handler, crossed, err, announced := c.Subject, c.handler, c.LibraryFailed, c.Err, c.announced
	quiet := c.Proc.When&proc.Tools != 0 || shutOut()
	if c.EndInternal() == nil {
		if announced != nil {
			raise(on, nil, announced, true)
		}
		return nil
	}
	if !quiet {
		raise(on, handler, err, crossed)
	}
	return err.Err()
}

// EndInternal is End without the error handler.
func (c *Call) EndInternal() error {
	if c.Err == nil && !c.needsCleanup {
		return c.End()
	}
	if c.observed {
		observer.After(c)
	}
	c.normalizeBools()
	c.release()
	for _, cleanup := range c.cleanups {
		cleanup()
	}
	c.releaseScratch()
	err, panicked := c.Err, c.Panicked
	c.Err, c.extras, c.needsCleanup = nil, extras{}, false
	c.recycle()
	if panicked != nil {
		panicked.resume()
	}
	if err == nil {
		return nil
	}
	return err.Err()
}

// release gives up the requests and the pins that the call still has.
func (c *Call) release() {
	if len(c.Claims.List)|len(c.Pins.Held) != 0 {
		c.releaseClaims()
	}
}

// Defer runs cleanup when the call ends.
func (c *Call) Defer(cleanup func()) {
	c.needsCleanup, c.cleanups = true, append(c.cleanups, cleanup)
}

// Fail refuses the call, unless it has failed already.
func (c *Call) Fail(class errs.Code, format string, args ...any) {
	if c.Err == nil {
		c.Err = errs.New(c.Proc.Name, class, format, args...)
	}
}

// Failed reports whether the call has failed.
func (c *Call) Failed() bool { return c.Err != nil }

// FailWith fails the call with the error of one made on its behalf.
func (c *Call) FailWith(err error) {
	if c.Err != nil || err == nil {
		return
	}
	if e, ok := errs.From(err); ok {
		own := *e
		own.Procedure = c.Proc.Name
		c.Err = &own
	}
}
