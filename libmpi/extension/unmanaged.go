package extension

import (
	"runtime"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
)

// Unmanaged refuses Go's memory for a buffer that the library keeps for an unknown time, since no pin could ever be released.
func Unmanaged(c *libmpi.Call, b libmpi.Buffer) {
	if room := libmpi.Room(b); room != 0 && room != libmpi.Unbounded {
		c.Fail(errs.ErrBuffer, "the library uses the buffer after the call, for an unknown time, so it must be raw memory that Go does not manage")
	}
}

// Predefined refuses, for the same reason, an operation that is a Go closure.
func Predefined(c *libmpi.Call, op libmpi.Handle) {
	if o := op.Object(); o != nil && o.Origin == libmpi.Owned {
		c.Fail(errs.ErrOp, "the library uses the operation after the call, for an unknown time, so it cannot be one of Go's")
	}
}

// InvokeOnThread is Invoke for a procedure that makes a communicator for the calling thread. The goroutine stays on that thread.
func InvokeOnThread(c *libmpi.Call) bool {
	runtime.LockOSThread()
	if !c.Invoke() {
		runtime.UnlockOSThread()
		return false
	}
	return true
}

// GotThreadComm returns argument i as the calling thread sees it. Each thread has its own rank
// in it, so the object is not one that callbacks can find, or that can be freed.
func GotThreadComm(c *libmpi.Call, i int) libmpi.Handle {
	o := libmpi.NewObject(libmpi.KindComm, c.Arg[i], libmpi.Borrowed)
	c.FailWith(libmpi.DescribeObject(o))
	o.SetState(uint32(libmpi.KindComm))
	return o.Handle()
}

// InvokeLeave is Invoke for the procedure that ends a communicator of GotThreadComm.
func InvokeLeave(c *libmpi.Call, comm libmpi.Handle) bool {
	if o := comm.Object(); !c.Failed() && (o.Origin != libmpi.Borrowed || libmpi.Lookup(libmpi.KindComm, o.Raw) == o) {
		c.Fail(errs.ErrComm, "the communicator is not that of a thread")
	}
	if !c.Invoke() {
		return false
	}
	comm.Object().SetState(libmpi.Freed)
	runtime.UnlockOSThread()
	return true
}
