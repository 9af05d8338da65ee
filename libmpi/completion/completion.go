package completion

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
)

// InvokeStart is Invoke for a procedure that starts the call's requests.
func InvokeStart(c *libmpi.Call) bool {
	for k, r := range c.Claims.List {
		switch {
		case r == nil:
			c.Fail(errs.ErrRequest, "the request is null, or was not persistent")
		case r.Flavor&(libmpi.Persistent|libmpi.FromElsewhere) == 0:
			c.Fail(errs.ErrRequest, "the request is not persistent")
		case r.Active && r.Flavor&libmpi.FromElsewhere == 0:
			c.Fail(errs.ErrRequest, "the request is active already")
		case r.Flavor&libmpi.SingleUse != 0:
			renew(c, k, r)
		}
		if c.Err == nil {
			failIf(c, r.Starting())
		}
	}
	if !c.Invoke() {
		return false
	}
	for k, r := range c.Claims.List {
		// Open MPI may replace a request that it has not yet finished with.
		r.Raw = c.Claims.Raw.Get(k)
		r.Activate()
	}
	return true
}

// Invoke is Invoke for a procedure that completes requests. It reports
// whether the library was called, since the outputs then say which requests failed.
func Invoke(c *libmpi.Call) bool {
	if c.Claims.Unusual && c.Err == nil {
		hideIdle(c)
		defer showAll(c, idle)
	}
	called := c.Invoke() || c.LibraryFailed
	c.Interrupted()
	return called
}

// Completed records that all the call's requests have completed, if flag is true.
func Completed(c *libmpi.Call, flag bool) {
	several := len(c.Claims.List) > 1
	if c.Err != nil && several && c.Err.Class != errs.ErrInStatus || c.Err == nil && !flag {
		return
	}
	var failure error
	for k, r := range c.Claims.List {
		if r != nil && (c.Err == nil || !several || statusAt(c, k).Error != errs.ErrPending) {
			if err := r.Deactivate(); err != nil {
				failure = err
			}
			if r.Flavor&libmpi.MayOverrun != 0 {
				c.RefuseOverrun(k, int(r.Room))
			}
		}
	}
	failIf(c, failure)
}

func failIf(c *libmpi.Call, err error) {
	if err != nil {
		c.FailWith(err)
	}
}

// Forget makes null the handles of the requests that the library has freed, as C does.
func Forget(c *libmpi.Call, handles []libmpi.Handle) {
	for k := range handles {
		if c.Claims.Raw.Get(k) == libmpi.KindRequest.Null() {
			handles[k] = libmpi.Handle{}
		}
	}
}

// OutIndex passes storage for an index or a count that may be MPI_UNDEFINED.
func OutIndex(c *libmpi.Call, i int) { c.Ref(i, libmpi.Cell(libmpi.Native.Undefined)) }

// GotIndex reads the index of OutIndex.
func GotIndex(c *libmpi.Call, i int) int {
	if index := c.GotInt(i); index >= 0 {
		return index
	}
	return libmpi.Undefined
}

// GotIndices reads a count and that many indices. The result is nil if no request was active.
func GotIndices(c *libmpi.Call, i int) []int {
	count := GotIndex(c, i)
	if count == libmpi.Undefined {
		return nil
	}
	c.Cell[i+1] = libmpi.Cell(count)
	return append([]int{}, c.GotInts(i+1)...)
}

// CompletedAt records that the requests at some indices have completed.
func CompletedAt(c *libmpi.Call, indices ...int) {
	for place, k := range indices {
		if k == libmpi.Undefined || c.Claims.List[k] == nil {
			continue
		}
		r := c.Claims.List[k]
		failIf(c, r.Deactivate())
		if r.Flavor&libmpi.MayOverrun != 0 {
			c.RefuseOverrun(place, int(r.Room))
		}
	}
}

// OutStatuses passes storage for a status for each request. They are always asked
// for, as only they say why a request failed.
func OutStatuses(c *libmpi.Call, i int, statuses []libmpi.Status) {
	n := len(c.Claims.List)
	if (statuses == nil || c.Enough("the slice of statuses", len(statuses), n)) && c.Err == nil {
		clear(libmpi.Array[byte](c, i, n*libmpi.Library.Status.Size))
		c.StatusArray = c.Arg[i]
	}
}

func statusAddress(c *libmpi.Call, k int) uintptr {
	return c.StatusArray + uintptr(k*libmpi.Library.Status.Size)
}

// statusError is the library's code in a status of OutStatuses.
func statusError(c *libmpi.Call, k int) *int32 {
	return libmpi.PointerTo[int32](statusAddress(c, k) + uintptr(libmpi.Library.Status.Error))
}

// statusAt gives the class as the error, which a program can compare. MPICH's codes differ each time.
func statusAt(c *libmpi.Call, k int) libmpi.Status {
	s := libmpi.StatusAt(statusAddress(c, k))
	if c.Err != nil && c.Err.Class == errs.ErrInStatus {
		s.Error = libmpi.ClassOf(libmpi.StandardCode(int(*statusError(c, k))))
	}
	return s
}

// GotStatuses reads the first n statuses of OutStatuses into statuses, if that is not
// nil. The first error among them becomes the cause of the call's.
func GotStatuses(c *libmpi.Call, statuses []libmpi.Status, n int) {
	for k := range min(n, len(statuses)) {
		statuses[k] = statusAt(c, k)
	}
	for k := 0; k < n && c.Err != nil && c.Err.Class == errs.ErrInStatus && c.Err.Cause() == nil; k++ {
		if code := statusAt(c, k).Error; code != 0 && code != errs.ErrPending {
			cause := libmpi.LibraryError(c.Proc.Name, int(*statusError(c, k)))
			c.Err.Text += ": " + cause.Text
			errs.SetCause(c.Err, cause.Err())
		}
	}
}

// InvokeCancel passes a request by reference and is Invoke for MPI_Cancel. To
// cancel a request that has completed does nothing, as in C before the Wait.
func InvokeCancel(c *libmpi.Call, i int, h libmpi.Handle) bool {
	if c.Err == nil && h.Object() != nil && h.Object().State() == libmpi.Completed {
		return true
	}
	// A wait in another goroutine may hold the request: to end that is what cancelling is for.
	c.OnByRef(i, libmpi.KindRequest, h)
	switch r := c.SubjectRequest(); {
	case r == nil:
	case r.Flavor&libmpi.Cancellable == 0:
		c.Fail(errs.ErrRequest, "only sends, receives and generalized requests can be cancelled")
	case r.Flavor&libmpi.Persistent != 0 && r.State() != libmpi.Claimed && !r.Active:
		c.Fail(errs.ErrRequest, "the persistent request is not active")
	}
	return c.Invoke()
}
