package libmpi

import (
	"sync/atomic"
	"unsafe"
)

// A generalRequest holds the functions of a generalized request until the library frees it.
type generalRequest struct {
	query     func(*Status) error
	free      func() error
	cancel    func(complete bool) error
	completed atomic.Bool
	// halfEnded says that the request has been freed or completed. The library hears of
	// the first only after the second, since MPICH would call free at once.
	halfEnded atomic.Bool
}

var generalized tokens[*generalRequest]

// Generalized passes the three functions of a generalized request, any of which may be nil, and their extra state.
func Generalized[S AnyStatus](c *Call, i int, query func(*S) error, free func() error, cancel func(complete bool) error) {
	g := &generalRequest{free: free, cancel: cancel}
	if query != nil {
		g.query = func(s *Status) error { return query((*S)(unsafe.Pointer(s))) }
	}
	token := generalized.add(g)
	c.arg[i], c.arg[i+1], c.arg[i+2], c.arg[i+3] = onQueryRequest.entry(), onFreeRequest.entry(), onCancelRequest.entry(), token
	c.later(func() {
		if c.err != nil {
			generalized.drop(token)
		}
	})
}

// GotGeneralized reads the request of Generalized, which follows the extra state.
func (c *Call) GotGeneralized(i int) Handle {
	c.flavor = cancellable
	h := c.GotRequest(i)
	as[request](h.obj).extras().general, _ = generalized.get(c.arg[i-1])
	return h
}

// Completing passes a generalized request that is not yet complete. It may have been freed.
func (c *Call) Completing(i int, h Handle) {
	var g *generalRequest
	if h.obj != nil && h.obj.kind == KindRequest {
		g = as[request](h.obj).extras().general
	}
	switch {
	case c.err != nil:
	case g == nil:
		c.Fail(ErrRequest, "the request is not a generalized one")
	case g.completed.Swap(true):
		c.Fail(ErrRequest, "the request is complete already")
	default:
		c.arg[i] = h.obj.raw
	}
}

// FreeIfAbandoned frees the request of Completing, if the program did so before.
func (c *Call) FreeIfAbandoned(h Handle) {
	if r := as[request](h.obj); r.extras().general.halfEnded.Swap(true) {
		c.failWith(askByRef(&procRequestFree, r.raw))
		r.dropNumber()
	}
}

func init() {
	callbacks[onQueryRequest] = func(_ *frame, args *callbackArgs) (err error) {
		status := Status{Source: AnySource, Tag: AnyTag}
		if g, _ := generalized.get(args[0]); g != nil && g.query != nil {
			err = g.query(&status)
		}
		raw := status.encode()
		copy(unsafe.Slice(foreign[byte](args[1]), lib.Status.Size), raw.bytes())
		return err
	}
	callbacks[onFreeRequest] = func(_ *frame, args *callbackArgs) error {
		g, _ := generalized.get(args[0])
		if generalized.drop(args[0]); g == nil {
			return nil
		}
		// The request outlives this, as long as any that was allocated with it.
		free := g.free
		g.query, g.free, g.cancel = nil, nil, nil
		if free == nil {
			return nil
		}
		return free()
	}
	callbacks[onCancelRequest] = func(_ *frame, args *callbackArgs) error {
		if g, _ := generalized.get(args[0]); g != nil && g.cancel != nil {
			return g.cancel(args.int(1) != 0)
		}
		return nil
	}
}
