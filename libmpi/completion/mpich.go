package completion

import "github.com/mpigen/mpigen/libmpi"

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
	if hideIdle(c); byValue {
		c.Arg[0] = set.Raw.Get(0)
	}
	defer showAll(c, func(*libmpi.Request) bool { return true })
	return c.Invoke() || c.LibraryFailed
}

// unfinished makes a request that completes when the call ends.
func unfinished(c *libmpi.Call) uintptr {
	raw := libmpi.KindRequest.Trim(uintptr(c.Ask(&procStandInStart, 1, onQueryRequest.Entry(), onFreeRequest.Entry(), onCancelRequest.Entry(), 0)[0]))
	if c.Err == nil {
		c.Defer(func() {
			_, _ = libmpi.Ask(&procStandInComplete, 0, raw)
			_ = libmpi.AskByRef(&libmpi.ProcRequestFree, raw)
		})
	}
	return raw
}
