package completion

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/wait"
)

// InvokeRequestFree is Invoke for MPI_Request_free. The memory of an active request
// is still in use, so the poller keeps the request until it completes.
func InvokeRequestFree(c *libmpi.Call, i int, h libmpi.Handle) bool {
	c.Request(i, h)
	if c.Err != nil {
		return false
	}
	r := c.Claims.List[0]
	if r == nil {
		c.Fail(errs.ErrRequest, "the request is null, or has completed")
		return false
	}
	more := r.More.Load()
	if more != nil && more.General != nil && !more.General.HalfEnded.Swap(true) {
		r.SetState(libmpi.Freed)
		return true
	}
	if (r.Pins[0] != nil || more != nil && more.General == nil || r.Flavor&libmpi.Cancellable == 0) && (r.Active || r.Flavor&libmpi.Persistent == 0) {
		r.SetState(libmpi.Freed)
		r.DropNumber()
		completeFreed(r)
		return true
	}
	if !c.Invoke() {
		return false
	}
	overwriteFreed(r)
	c.Claims.List[0] = nil
	r.Release(&c.Pins)
	r.SetState(libmpi.Freed)
	return true
}

// completeFreed sees a freed request to its end.
func completeFreed(r *libmpi.Request) {
	w := &wait.Watch{
		Check: func() bool {
			complete, _, _ := testRaw(r)
			if complete {
				freeRaw(r)
				r.Release(nil)
			}
			return complete
		},
		// The pins stay, and are abandoned.
		Ended:  func() { freeRaw(r) },
		Urgent: r.Transfer.Urgency(),
	}
	if !w.Check() {
		wait.StartWatching(w)
	}
}

// testRaw is MPI_Test for the poller. It leaves the request's state and pins alone.
func testRaw(r *libmpi.Request) (over bool, status libmpi.Status, err error) {
	c := libmpi.BeginInternal(&std.Test)
	c.Ref(0, libmpi.Cell(r.Raw))
	c.Out(1)
	c.OutStatus(2)
	over = !c.Invoke() || c.GotBool(1)
	r.Raw, status = c.GotRaw(0, libmpi.KindRequest), c.GotStatus()
	return over, status, c.EndInternal()
}

func freeRaw(r *libmpi.Request) {
	if r.Raw != libmpi.KindRequest.Null() {
		_ = libmpi.AskByRef(&std.RequestFree, r.Raw)
		overwriteFreed(r)
	}
}
