package observe

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
)

// A Request is what is known of a request, or of a matched message.
type Request struct {
	Origin
	Ops  []Op
	Core *libmpi.Request
	// Freed says that it ended by being freed, and Err that it failed.
	Freed bool
	Err   errs.Code
	// Check is the checker's own.
	Check any

	active     bool
	cancelling atomic.Bool
	one        [1]Op
}

// Cancelling reports whether the program has asked to cancel it.
func (r *Request) Cancelling() bool { return r.cancelling.Load() }

func requestOf(o *libmpi.Object) *Request { return (*Request)(atomic.LoadPointer(&o.Note)) }

// Spares keeps a few values for reuse, so that a loop of requests allocates nothing.
type Spares[T any] []*T

// Get returns a value as it was put, or a new one.
func (s *Spares[T]) Get() (value *T) {
	last := len(*s) - 1
	if last < 0 {
		return new(T)
	}
	value, *s = (*s)[last], (*s)[:last]
	return value
}

// Put keeps a value that nothing uses any more.
func (s *Spares[T]) Put(value *T) {
	if len(*s) < 256 {
		*s = append(*s, value)
	}
}

// adopt hands the call's operations to the request or message that it made.
func (c *Call) adopt() {
	r := c.spareRequests.Get()
	r.cancelling.Store(false)
	r.Freed, r.Err = false, 0
	r.Origin, r.Core, r.active = c.Origin, libmpi.As[libmpi.Request](c.made), !c.Shape.Persistent
	r.Ops = append(r.one[:0], c.Ops...)
	atomic.StorePointer(&c.made.Note, unsafe.Pointer(r))
	if c.Request = r; r.active {
		c.Started = append(c.Started, r)
	}
}

func (c *Call) readRequests() {
	if c.Shape.Name == "MPI_Cancel" {
		if r := requestOf(c.Subject); r != nil {
			r.cancelling.Store(true)
		}
	}
	for _, core := range c.Claims.List {
		var r *Request
		if core != nil {
			r = requestOf(&core.Object)
			c.Unobserved = c.Unobserved || r == nil
		}
		c.Requests = append(c.Requests, r)
	}
}

// readRequestsOutcome compares each request with what it was before the call.
func (c *Call) readRequestsOutcome() {
	for k, r := range c.Requests {
		if r == nil || c.Shape.Peeks {
			continue
		}
		r.Freed = r.Core.State() == libmpi.Freed
		active := !r.Freed && c.Claims.Raw.Get(k) != libmpi.KindRequest.Null() && (r.Core.Active || !r.Shape.Persistent)
		switch {
		case active && !r.active:
			r.restart()
			c.Started = append(c.Started, r)
		case r.active && !active:
			c.finish(k, r)
			c.Finished = append(c.Finished, r)
		}
		if r.active = active; r.Freed || !active && !r.Shape.Persistent {
			c.Ended = append(c.Ended, r)
		}
	}
	c.InVain = c.Shape.Local && c.Shape.Status >= 0 && len(c.Finished) == 0
}

// recycle runs once the tools are done with the requests that have ended.
func (c *Call) recycle() {
	for _, r := range c.Ended {
		atomic.StorePointer(&r.Core.Note, nil)
		r.Core, r.one[0] = nil, Op{}
		c.spareRequests.Put(r)
	}
}

func (r *Request) restart() {
	r.cancelling.Store(false)
	for i := range r.Ops {
		r.Ops[i].Matched, r.Ops[i].Cancelled = false, false
	}
}

func (c *Call) finish(k int, r *Request) {
	status := c.statusOf(k)
	if r.Err = 0; c.Err != nil && c.Err.Class != errs.ErrInStatus {
		r.Err = c.Err.Class
	} else if c.Err != nil {
		r.Err = libmpi.ClassOf(libmpi.StandardCode(int(*libmpi.PointerTo[int32](status + uintptr(libmpi.Library.Status.Error)))))
	}
	cancelled := false
	if r.Cancelling() && status != 0 {
		flag, _ := libmpi.Ask(&std.TestCancelled, 1, status)
		cancelled = flag[0].Int() != 0
	}
	for i := range r.Ops {
		if r.Ops[i].Cancelled = cancelled; !cancelled {
			r.Ops[i].arrive(status)
		}
	}
}

// statusOf returns the address of the status of the call's request at k, or 0.
func (c *Call) statusOf(k int) uintptr {
	switch s := c.Shape; {
	case s.Status < 0:
		return 0
	case !s.Has(s.Status, proc.Array):
		return c.Arg[s.Status]
	case s.Index >= 0:
		// The statuses are in the order of the indices, whose number comes just before them.
		indices := unsafe.Slice(libmpi.PointerTo[int32](c.Arg[s.Index]), max(c.GotInt(s.Index-1), 0))
		// Libraries give the indices in order, but need not.
		at := len(c.Finished)
		if at >= len(indices) || indices[at] != int32(k) {
			at = slices.Index(indices, int32(k))
		}
		if k = at; k < 0 {
			return 0
		}
	}
	return c.StatusArray + uintptr(k*libmpi.Library.Status.Size)
}
