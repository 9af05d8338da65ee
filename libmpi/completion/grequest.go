package completion

import (
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/tokens"
)

var generalized tokens.Table[*libmpi.GeneralRequest]

// Generalized passes the three functions of a generalized request, any of which may be nil, and their extra state.
func Generalized[S libmpi.AnyStatus](c *libmpi.Call, i int, query func(*S) error, free func() error, cancel func(complete bool) error) {
	g := &libmpi.GeneralRequest{Free: free, Cancel: cancel}
	if query != nil {
		g.Query = func(s *libmpi.Status) error { return query((*S)(unsafe.Pointer(s))) }
	}
	token := generalized.Add(g)
	c.Arg[i], c.Arg[i+1], c.Arg[i+2], c.Arg[i+3] = onQueryRequest.Entry(), onFreeRequest.Entry(), onCancelRequest.Entry(), token
	c.Defer(func() {
		if c.Err != nil {
			generalized.Drop(token)
		}
	})
}

// GotGeneralized reads the request of Generalized, which follows the extra state.
func GotGeneralized(c *libmpi.Call, i int) libmpi.Handle {
	c.Flavor = libmpi.Cancellable
	h := c.GotRequest(i)
	libmpi.As[libmpi.Request](h.Object()).Extras().General, _ = generalized.Get(c.Arg[i-1])
	return h
}

// Completing passes a generalized request that is not yet complete. It may have been freed.
func Completing(c *libmpi.Call, i int, h libmpi.Handle) {
	var g *libmpi.GeneralRequest
	if h.Object() != nil && h.Object().Kind == libmpi.KindRequest {
		g = libmpi.As[libmpi.Request](h.Object()).Extras().General
	}
	switch {
	case c.Err != nil:
	case g == nil:
		c.Fail(errs.ErrRequest, "the request is not a generalized one")
	case g.Completed.Swap(true):
		c.Fail(errs.ErrRequest, "the request is complete already")
	default:
		c.Arg[i] = h.Object().Raw
	}
}

// FreeIfAbandoned frees the request of Completing, if the program did so before.
func FreeIfAbandoned(c *libmpi.Call, h libmpi.Handle) {
	if r := libmpi.As[libmpi.Request](h.Object()); r.Extras().General.HalfEnded.Swap(true) {
		c.FailWith(libmpi.AskByRef(&std.RequestFree, r.Raw))
		r.DropNumber()
	}
}

var onQueryRequest, onFreeRequest, onCancelRequest libmpi.Callback

func init() {
	onQueryRequest = libmpi.NewCallback(func(_ *libmpi.Frame, args *libmpi.CallbackArgs) (err error) {
		status := libmpi.Status{Source: libmpi.AnySource, Tag: libmpi.AnyTag}
		if g, _ := generalized.Get(args[0]); g != nil && g.Query != nil {
			err = g.Query(&status)
		}
		libmpi.WriteStatus(args[1], &status)
		return err
	})
	onFreeRequest = libmpi.NewCallback(func(_ *libmpi.Frame, args *libmpi.CallbackArgs) error {
		g, _ := generalized.Get(args[0])
		generalized.Drop(args[0])
		if g == nil {
			return nil
		}
		// The request outlives this, as long as any that was allocated with it.
		free := g.Free
		g.Query, g.Free, g.Cancel = nil, nil, nil
		if free == nil {
			return nil
		}
		return free()
	})
	onCancelRequest = libmpi.NewCallback(func(_ *libmpi.Frame, args *libmpi.CallbackArgs) error {
		if g, _ := generalized.Get(args[0]); g != nil && g.Cancel != nil {
			return g.Cancel(args.Int(1) != 0)
		}
		return nil
	})
	libmpi.CountCallbacks(generalized.Len)
}
