package libmpi

import (
	"runtime"
	"slices"
)

// A requestSet is the requests of one call, each claimed so that no other call
// can complete it meanwhile.
type requestSet struct {
	// list has nil for a null or completed request.
	list []*request
	raw  handleArray
	// unusual says that some request is more than a plain or persistent send or receive.
	unusual bool
}

// Request passes one request, which may be null, by reference.
func (c *Call) Request(i int, h Handle) {
	c.claimAll(i, []Handle{h})
}

// Requests passes a count and an array of requests, which may be null.
func (c *Call) Requests(i int, handles []Handle) {
	c.Int(i, len(handles))
	c.claimAll(i+1, handles)
}

func (c *Call) claimAll(i int, handles []Handle) {
	if c.err != nil {
		return
	}
	set, null := &c.requests, kinds[KindRequest].null
	raws := c.handleArray(i, KindRequest, len(handles))
	list := slices.Grow(set.list, len(handles))[:len(handles)]
	var flavors requestFlavor
	for k, h := range handles {
		r := as[request](h.obj)
		if h.obj.is(KindRequest) && !r.exclusive() && !r.listed {
			r.listed = true
		} else if r = c.claim(h.obj); r == nil {
			list[k] = nil
			raws.set(k, null)
			continue
		}
		list[k], flavors = r, flavors|(r.flavor^cancellable)
		raws.set(k, r.raw)
	}
	set.list, set.raw, set.unusual = list, raws, flavors&^persistent != 0
}

// blameRequests sends the call's error to the handler of its first request.
func (c *Call) blameRequests() {
	for _, r := range c.requests.list {
		if r != nil && c.on == nil {
			c.on = r.owner
		}
	}
}

// exclusive reports whether claims on r must be atomic: its completion frees the
// library's object, or the poller may be looking at it.
func (r *request) exclusive() bool { return r.flavor&persistent == 0 || r.more.Load() != nil }

func (c *Call) claim(o *Object) *request {
	if o == nil {
		return nil
	}
	if o.kind != KindRequest {
		c.Fail(ErrRequest, "the handle is not that of a request")
		return nil
	}
	r := as[request](o)
	for {
		switch o.load() {
		case uint32(KindRequest):
			if r.exclusive() {
				if o.swap(uint32(KindRequest), claimed) {
					return r
				}
				continue
			}
			if !r.listed {
				r.listed = true
				return r
			}
		case polled:
			runtime.Gosched()
			continue
		case spent:
			return nil
		case freed:
			c.Fail(ErrRequest, "the request has been freed")
			return nil
		}
		c.Fail(ErrRequest, "the request is named twice, or another goroutine is completing it")
		return nil
	}
}

// settle gives up the claims, ends the requests that the library has freed, and releases the call's pins.
func (c *Call) settle() {
	set := &c.requests
	null := kinds[KindRequest].null
	for k, r := range set.list {
		switch {
		case r == nil:
		case set.raw.get(k) == null:
			r.letGo(c)
			r.store(spent)
		case r.listed:
			r.listed = false
		case r.load() == claimed:
			r.store(uint32(KindRequest))
		}
	}
	if clear(set.list); len(set.list) > keptWords {
		set.list = nil
	}
	for k, p := range c.held {
		p.releaseTo(c)
		c.held[k] = nil
	}
	set.list, c.held = set.list[:0], c.held[:0]
}

// InvokeStart is Invoke for a procedure that starts the call's requests.
func (c *Call) InvokeStart() bool {
	for k, r := range c.requests.list {
		switch {
		case r == nil:
			c.Fail(ErrRequest, "the request is null, or was not persistent")
		case r.flavor&(persistent|fromElsewhere) == 0:
			c.Fail(ErrRequest, "the request is not persistent")
		case r.active && r.flavor&fromElsewhere == 0:
			c.Fail(ErrRequest, "the request is active already")
		case r.flavor&singleUse != 0:
			c.renew(k, r)
		}
	}
	if !c.Invoke() {
		return false
	}
	for k, r := range c.requests.list {
		// Open MPI may replace a request that it has not yet finished with.
		r.active, r.raw = true, c.requests.raw.get(k)
	}
	return true
}

// InvokeCompletion is Invoke for a procedure that completes requests. It reports
// whether the library was called, since the outputs then say which requests failed.
func (c *Call) InvokeCompletion() bool {
	if c.requests.unusual && c.err == nil {
		c.hideIdle()
		defer c.showAll((*request).idle)
	}
	return c.Invoke() || c.crossed
}

// Completed records that all the call's requests have completed, if flag is true.
func (c *Call) Completed(flag bool) {
	several := len(c.requests.list) > 1
	if c.err != nil && several && c.err.Class != ErrInStatus || c.err == nil && !flag {
		return
	}
	for k, r := range c.requests.list {
		if r != nil && (c.err == nil || !several || c.statusAt(k).Error != ErrPending) {
			r.active = false
		}
	}
}

// Forget makes null the handles of the requests that the library has freed, as C does.
func (c *Call) Forget(handles []Handle) {
	for k := range handles {
		if c.requests.raw.get(k) == kinds[KindRequest].null {
			handles[k] = Handle{}
		}
	}
}

// OutIndex passes storage for an index or a count that may be MPI_UNDEFINED.
func (c *Call) OutIndex(i int) { c.ref(i, cell(native.undefined)) }

// GotIndex reads the index of OutIndex.
func (c *Call) GotIndex(i int) int {
	if index := c.GotInt(i); index >= 0 {
		return index
	}
	return Undefined
}

// GotIndices reads a count and that many indices. The result is nil if no request was active.
func (c *Call) GotIndices(i int) []int {
	count := c.GotIndex(i)
	if count == Undefined {
		return nil
	}
	c.cell[i+1] = cell(count)
	return append([]int{}, c.GotInts(i+1)...)
}

// CompletedAt records that the requests at some indices have completed.
func (c *Call) CompletedAt(indices ...int) {
	for _, k := range indices {
		if k != Undefined && c.requests.list[k] != nil {
			c.requests.list[k].active = false
		}
	}
}

// OutStatuses passes storage for a status for each request. They are always asked
// for, as only they say why a request failed.
func (c *Call) OutStatuses(i int, statuses []Status) {
	n := len(c.requests.list)
	if (statuses == nil || c.Enough("the slice of statuses", len(statuses), n)) && c.err == nil {
		clear(array[byte](c, i, n*lib.Status.Size))
		c.statuses = c.arg[i]
	}
}

func (c *Call) statusAddress(k int) uintptr { return c.statuses + uintptr(k*lib.Status.Size) }

// statusError is the library's code in a status of OutStatuses.
func (c *Call) statusError(k int) *int32 {
	return foreign[int32](c.statusAddress(k) + uintptr(lib.Status.Error))
}

// statusAt gives the class as the error, which a program can compare. MPICH's codes differ each time.
func (c *Call) statusAt(k int) Status {
	s := readStatus(c.statusAddress(k))
	if c.err != nil && c.err.Class == ErrInStatus {
		s.Error = classOf(standardCode(int(*c.statusError(k))))
	}
	return s
}

// GotStatuses reads the first n statuses of OutStatuses into statuses, if that is not
// nil. The first error among them becomes the cause of the call's.
func (c *Call) GotStatuses(statuses []Status, n int) {
	for k := range min(n, len(statuses)) {
		statuses[k] = c.statusAt(k)
	}
	for k := 0; k < n && c.err != nil && c.err.Class == ErrInStatus && c.err.cause == nil; k++ {
		if code := c.statusAt(k).Error; code != 0 && code != ErrPending {
			cause := libraryError(c.proc.Name, int(*c.statusError(k)))
			c.err.cause, c.err.Text = cause, c.err.Text+": "+cause.Text
		}
	}
}

// InvokeRequestFree is Invoke for MPI_Request_free. The memory of an active request
// is still in use, so the poller keeps the request until it completes.
func (c *Call) InvokeRequestFree(i int, h Handle) bool {
	if c.Request(i, h); c.err != nil {
		return false
	}
	r := c.requests.list[0]
	if r == nil {
		c.Fail(ErrRequest, "the request is null, or has completed")
		return false
	}
	more := r.more.Load()
	if more != nil && more.general != nil && !more.general.halfEnded.Swap(true) {
		r.store(freed)
		return true
	}
	if (r.pins[0] != nil || more != nil && more.general == nil || r.flavor&cancellable == 0) && (r.active || r.flavor&persistent == 0) {
		r.store(freed)
		r.dropNumber()
		adoptOrphan(r)
		return true
	}
	if !c.Invoke() {
		return false
	}
	c.requests.list[0] = nil
	r.letGo(c)
	r.store(freed)
	return true
}
