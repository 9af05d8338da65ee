package libmpi

import (
	"context"
	"os"
	"runtime"
	"runtime/trace"
	"sync"
	"unsafe"
	"weak"

	"github.com/mpigen/mpigen/internal/launcher"
	"github.com/mpigen/mpigen/libmpi/std"
)

// An Observer is told of the program's calls, but not of those that the run time makes for itself.
type Observer interface {
	// Opened comes once the world runs. Closing comes within MPI_Finalize, after the program's callbacks.
	Opened(foreign bool)
	Closing()
	// Before comes once the arguments stand as the procedure's descriptor has them, and none was refused.
	Before(c *Call)
	// Made tells of an object that the call returns.
	Made(c *Call, o *Object)
	// After comes for every call, while it still has its arguments and its claims.
	After(c *Call)
	// Finished tells of a request that a wait would complete at once.
	Finished(r *Request)
	// Exported tells of an object that other languages can now use unobserved.
	Exported(o *Object)
	// Aborting comes before the job is ended.
	Aborting()
}

// observer is nil unless checking or tracing is on.
var observer Observer

// SetObserver sets the one observer. It is called as a package is initialized.
func SetObserver(o Observer) { observer = o }

// observation is a call's part in that.
type observation struct{ observed, told bool }

// observe makes a call known to the observer, and a region of Go's execution trace. Both ride
// on needsCleanup, which Invoke and End test anyway.
func (c *Call) observe() {
	if trace.IsEnabled() {
		c.Defer(trace.StartRegion(context.Background(), c.Proc.Name).End)
	}
	if observer != nil {
		c.observed, c.needsCleanup = true, true
	}
}

// TellObserver does what Invoke would, for code that is about to rearrange the arguments.
func (c *Call) TellObserver() {
	if c.observed && !c.told && c.Err == nil {
		c.told = true
		observer.Before(c)
	}
}

// TellMade tells the observer of an object that the call returns.
func (c *Call) TellMade(o *Object) {
	if c.observed {
		observer.Made(c, o)
	}
}

// TellFinished tells the observer of a request that a wait would complete at once.
func (r *Request) TellFinished() {
	if observer != nil {
		observer.Finished(r)
	}
}

// AbortWorld ends the job, for an observer that has said why.
func AbortWorld() {
	launcher.AwaitOutput()
	if commWorld.Is(KindComm) {
		crossToAbort(Resolve(&std.Abort), commWorld.Raw, 1)
	}
	os.Exit(1)
}

func tellAborting() {
	if observer != nil {
		observer.Aborting()
	}
}

// callsByFrame finds the call behind an address in a dump of the stacks.
var callsByFrame sync.Map

func newCall() *Call {
	c := &Call{Frame: new(Frame)}
	frame := uintptr(unsafe.Pointer(c.Frame))
	known := weak.Make(c)
	callsByFrame.Store(frame, known)
	runtime.AddCleanup(c, func(frame uintptr) { callsByFrame.CompareAndDelete(frame, known) }, frame)
	return c
}

// CallAt returns the call whose frame has the given address, or nil. It may be in use.
func CallAt(frame uintptr) *Call {
	if c, ok := callsByFrame.Load(frame); ok {
		return c.(weak.Pointer[Call]).Value()
	}
	return nil
}
