package libmpi

import (
	"runtime"
	"slices"

	"github.com/mpigen/mpigen/libmpi/errs"
)

// A ClaimSet is the requests of one call, each claimed so that no other call
// can complete it meanwhile.
type ClaimSet struct {
	// List has nil for a null or completed request.
	List []*Request
	Raw  HandleArray
	// Unusual says that some request is more than a plain or persistent send or receive.
	Unusual bool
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
	if c.Err != nil {
		return
	}
	set, null := &c.Claims, KindRequest.Null()
	raws := c.HandleArray(i, KindRequest, len(handles))
	list := slices.Grow(set.List, len(handles))[:len(handles)]
	var flavors requestFlavor
	for k, h := range handles {
		r := As[Request](h.obj)
		if h.obj.Is(KindRequest) && !r.exclusive() && !r.listed {
			r.listed = true
		} else if r = c.claim(h.obj); r == nil {
			list[k] = nil
			raws.Set(k, null)
			continue
		}
		list[k], flavors = r, flavors|(r.Flavor^Cancellable)
		raws.Set(k, r.Raw)
	}
	set.List, set.Raw, set.Unusual = list, raws, flavors&^(Persistent|MayOverrun) != 0
}

// blameRequests sends the call's error to the handler of its first request.
func (c *Call) blameRequests() {
	for _, r := range c.Claims.List {
		if r != nil && c.Subject == nil {
			c.Subject = r.Owner
		}
	}
}

// exclusive reports whether claims on r must be atomic: its completion frees the
// library's object, or the poller may be looking at it.
func (r *Request) exclusive() bool { return r.Flavor&Persistent == 0 || r.More.Load() != nil }

func (c *Call) claim(o *Object) *Request {
	if o == nil {
		return nil
	}
	if o.Kind != KindRequest {
		c.Fail(errs.ErrRequest, "the handle is not that of a request")
		return nil
	}
	r := As[Request](o)
	for {
		switch o.State() {
		case uint32(KindRequest):
			if r.exclusive() {
				if o.SwapState(uint32(KindRequest), Claimed) {
					return r
				}
				continue
			}
			if !r.listed {
				r.listed = true
				return r
			}
		case Polled:
			runtime.Gosched()
			continue
		case Completed:
			return nil
		case Freed:
			c.Fail(errs.ErrRequest, "the request has been freed")
			return nil
		}
		c.Fail(errs.ErrRequest, "the request is named twice, or another goroutine is completing it")
		return nil
	}
}

// releaseClaims gives up the claims, ends the requests that the library has freed, and releases the call's pins.
func (c *Call) releaseClaims() {
	set := &c.Claims
	null := KindRequest.Null()
	for k, r := range set.List {
		switch {
		case r == nil:
		case set.Raw.Get(k) == null:
			r.Release(&c.Pins)
			r.SetState(Completed)
		case r.listed:
			r.listed = false
		case r.State() == Claimed:
			r.SetState(uint32(KindRequest))
		}
	}
	clear(set.List)
	if len(set.List) > keptWords {
		set.List = nil
	}
	set.List = set.List[:0]
	c.Pins.ReleaseHeld()
}
