package completion

import (
	"slices"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// GotBuffered is GotPersistent for a buffered send. When Open MPI 4 starts a long
// one again, it sends what its buffer happens to hold, so each start gets a new request.
func GotBuffered(c *libmpi.Call, i int) libmpi.Handle {
	h := c.GotPersistent(i)
	if r := libmpi.As[libmpi.Request](h.Object()); workaround.StaleBufferedSend.On() {
		r.Flavor |= libmpi.SingleUse
		r.Extras().Arguments = slices.Clone(c.Arg[:i])
	}
	return h
}

// renew replaces r, the call's request at k. The old one keeps the datatype alive until then.
func renew(c *libmpi.Call, k int, r *libmpi.Request) {
	if raw := uintptr(c.Ask(&std.BsendInit, 1, r.Extras().Arguments...)[0]); c.Err == nil {
		freeRaw(r)
		r.Raw = raw
		c.Claims.Raw.Set(k, raw)
	}
}

// waitallPolls is enough for messages that are on their way.
const waitallPolls = 100

// InvokeWaitall is InvokeCompletion for MPI_Waitall. In Open MPI 4 that never returns
// if a request has failed already, so there it polls briefly and then waits for each.
func InvokeWaitall(c *libmpi.Call) bool {
	if c.Err != nil || !workaround.WaitallHangs.On() {
		return Invoke(c)
	}
	array := c.Arg[1]
	c.Fn, c.Arg[3] = libmpi.Resolve(&std.Testall), c.StatusArray
	c.Out(2)
	for range waitallPolls {
		InvokeTestall(c)
		if c.Err != nil || c.GotBool(2) {
			return true
		}
	}
	c.Fn = libmpi.Resolve(&std.Wait)
	for k := range c.Claims.List {
		c.Arg[0], c.Arg[1] = array+uintptr(k*libmpi.Library.HandleSize), statusAddress(c, k)
		c.Cross()
		*statusError(c, k) = int32(c.Result)
	}
	failIfInStatus(c)
	c.Interrupted()
	return true
}

// InvokeTestall is InvokeCompletion for MPI_Testall, which in Open MPI 4 reports
// success although a persistent request has failed.
func InvokeTestall(c *libmpi.Call) bool {
	called := Invoke(c)
	if c.Err == nil && workaround.WaitallHangs.On() && c.GotBool(2) {
		failIfInStatus(c)
	}
	return called
}

func failIfInStatus(c *libmpi.Call) {
	c.Result = 0
	for k := range c.Claims.List {
		if *statusError(c, k) != 0 {
			code, _ := libmpi.NativeCode(errs.ErrInStatus)
			c.Result = uintptr(code)
		}
	}
	if c.Result != 0 || c.Noted|c.CallbackFailed != 0 {
		c.CollectFailure()
	}
}

// idle reports whether r is a persistent collective that is not active. MPICH 4.0 takes one
// that was never started for incomplete, and a null request means the same.
func idle(r *libmpi.Request) bool {
	return r.Flavor&(libmpi.Persistent|libmpi.Cancellable) == libmpi.Persistent && !r.Active
}

// hideIdle shows the library null in the place of idle requests.
func hideIdle(c *libmpi.Call) {
	for k, r := range c.Claims.List {
		if r != nil && idle(r) {
			c.Claims.Raw.Set(k, libmpi.KindRequest.Null())
		}
	}
}

// showAll puts the requests back that were hidden or stood in for.
func showAll(c *libmpi.Call, hidden func(*libmpi.Request) bool) {
	for k, r := range c.Claims.List {
		if r != nil && hidden(r) {
			c.Claims.Raw.Set(k, r.Raw)
		}
	}
}

// InvokePeek is InvokeCompletion for MPI_Request_get_status and its kin, of which the first takes
// its request by value. MPICH must not see a file's request there (see peekAtFileAccess), so
// one that never finishes stands in for each that has not.
func InvokePeek(c *libmpi.Call, byValue bool) bool {
	if c.Err != nil {
		return false
	}
	set := &c.Claims
	for k, r := range set.List {
		switch {
		case r == nil || r.Owner == nil || r.Owner.Kind != libmpi.KindFile:
		case peekAtFileAccess(r):
			set.Raw.Set(k, r.Raw)
		default:
			set.Raw.Set(k, unfinished(c))
		}
	}
	hideIdle(c)
	if byValue {
		c.Arg[0] = set.Raw.Get(0)
	}
	defer showAll(c, func(*libmpi.Request) bool { return true })
	called := c.Invoke() || c.LibraryFailed
	for _, r := range set.List {
		if r == nil {
			continue
		}
		if r.Active && r.Flavor&libmpi.PartitionedRecv != 0 {
			c.FailWith(r.CopyPartitions(0, r.Extras().Partitions-1))
		}
		r.Arrived()
	}
	return called
}

// unfinished makes a request that completes when the call ends.
func unfinished(c *libmpi.Call) uintptr {
	raw := libmpi.KindRequest.Trim(uintptr(c.Ask(&std.GrequestStart, 1, onQueryRequest.Entry(), onFreeRequest.Entry(), onCancelRequest.Entry(), 0)[0]))
	if c.Err == nil {
		c.Defer(func() {
			_, _ = libmpi.Ask(&std.GrequestComplete, 0, raw)
			_ = libmpi.AskByRef(&std.RequestFree, raw)
		})
	}
	return raw
}

// overwriteFreed has the library reuse the memory of r, which it has just freed, for a request with a real peer.
func overwriteFreed(r *libmpi.Request) {
	if r.Flavor&libmpi.Persistent == 0 || !workaround.NullPeerLingers.On() {
		return
	}
	if self := libmpi.PredefinedObject("MPI_COMM_SELF"); self.Is(libmpi.KindComm) {
		if made, err := libmpi.Ask(&std.SendInit, 1, 0, 0, libmpi.ByteType.Raw, 0, 0, self.Raw); err == nil {
			_ = libmpi.AskByRef(&std.RequestFree, uintptr(made[0]))
		}
	}
}
