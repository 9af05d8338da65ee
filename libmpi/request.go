package libmpi

import (
	"cmp"
	"math"
	"sync/atomic"

	"github.com/mpigen/mpigen/libmpi/bools"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/pin"
	"github.com/mpigen/mpigen/libmpi/wait"
)

// A GeneralRequest holds the functions of a generalized request until the library frees it.
type GeneralRequest struct {
	Query     func(*Status) error
	Free      func() error
	Cancel    func(complete bool) error
	Completed atomic.Bool
	// HalfEnded says that the request has been freed or completed. The library hears of
	// the first only after the second, since MPICH would call free at once.
	HalfEnded atomic.Bool
}

// A Request is the object of a request or a matched message.
type Request struct {
	Object
	// Owner is the object whose handler gets the request's errors.
	Owner  *Object
	Pins   [3]*pin.Pin
	More   atomic.Pointer[RequestExtras]
	Flavor requestFlavor
	// Active says that a persistent request has been started and not completed.
	Active bool
	// listed marks a persistent request within one call, to find it named twice.
	listed bool
	// Transfer is the size of the largest buffer.
	Transfer wait.Transfer
	// Room is that size in bytes, for a request that is MayOverrun.
	Room int32
}

type requestFlavor uint16

// The flavours of request.
const (
	Persistent requestFlavor = 1 << iota
	// Cancellable is a plain send or receive, or a generalized request.
	Cancellable
	PartitionedSend
	PartitionedRecv
	// FromElsewhere is a request of C's or Fortran's, which may or may not be persistent.
	FromElsewhere
	// SingleUse is a persistent request that the library cannot start twice.
	SingleUse
	// NoPartner is a partitioned request with MPI_PROC_NULL, which the library takes for a plain one.
	NoPartner
	// counted is among the collectives of its owner.
	counted
	// MayOverrun is a receive for which the library may not report that the message was too long.
	MayOverrun
)

// RequestExtras is what few requests need.
type RequestExtras struct {
	bools      bools.Regions
	pins       []*pin.Pin
	Partitions int
	// Copy is set if the library works on a copy of the partitions.
	Copy func(first, last int) error
	// The hooks of OnStart and OnCompletion. Those of the latter are due from a start to its completion.
	onStart, onCompletion []func() error
	due                   bool
	General               *GeneralRequest
	// Arguments made a request that is SingleUse.
	Arguments []uintptr
	// Done is the channel of Done, while the poller is watching.
	Done atomic.Pointer[chan struct{}]
}

// Extras returns what few requests need, and makes it if need be.
func (r *Request) Extras() *RequestExtras {
	if r.More.Load() == nil {
		r.More.CompareAndSwap(nil, new(RequestExtras))
	}
	return r.More.Load()
}

// OnStart runs f before each start of a persistent request. Its error refuses the start.
func OnStart(request Handle, f func() error) {
	more := As[Request](request.obj).Extras()
	more.onStart = append(more.onStart, f)
}

// OnCompletion runs f each time that a new request completes. Its error becomes that of the wait or test.
func OnCompletion(request Handle, f func() error) {
	r := As[Request](request.obj)
	more := r.Extras()
	more.onCompletion, more.due = append(more.onCompletion, f), r.Flavor&Persistent == 0
}

func runAll(hooks []func() error) (err error) {
	for _, hook := range hooks {
		err = cmp.Or(err, hook())
	}
	return err
}

func (more *RequestExtras) complete() error {
	if !more.due {
		return nil
	}
	more.due = false
	return runAll(more.onCompletion)
}

// requestBatch is how many requests are allocated at once.
const requestBatch = 16

func (c *Call) newRequest(k Kind, raw uintptr) *Request {
	if len(c.spareRequests) == 0 {
		c.spareRequests = make([]Request, requestBatch)
	}
	last := len(c.spareRequests) - 1
	r := &c.spareRequests[last]
	c.spareRequests = c.spareRequests[:last]
	r.state, r.Kind, r.Raw, r.Owner, r.Flavor = uint32(k), k, raw, c.Subject, c.Flavor
	c.TellMade(&r.Object)
	return r
}

// GotRequest reads a new request, which takes over what the call holds.
func (c *Call) GotRequest(i int) Handle {
	r := c.newRequest(KindRequest, c.GotRaw(i, KindRequest))
	r.Transfer, r.Room = wait.BeginTransfer(c.largest), int32(min(c.largest, math.MaxInt32))
	switch {
	case c.Subject != nil && c.Subject.Kind == KindMessage:
		r.Owner, r.Flavor = As[Request](c.Subject).Owner, Cancellable
	case c.Proc.Collective:
		r.countAsCollective()
	case r.Owner != nil && r.Owner.Kind == KindComm && r.Flavor&(PartitionedSend|PartitionedRecv) == 0:
		r.Flavor |= Cancellable
	}
	if len(c.bools) > 0 {
		r.Extras().bools = c.TakeBools(nil)
	}
	if len(c.Pins.Held) > len(r.Pins) {
		r.Extras().pins = c.Pins.Take(nil)
	}
	for k, p := range c.Pins.Held {
		r.Pins[k], c.Pins.Held[k] = p, nil
	}
	c.Pins.Held = c.Pins.Held[:0]
	return Handle{&r.Object}
}

// GotPersistent is GotRequest for a persistent request.
func (c *Call) GotPersistent(i int) Handle {
	c.Flavor |= Persistent
	return c.noteEachStart(c.GotRequest(i))
}

// Release releases what the request held, once the library is done with it.
// The set, if there is one, keeps the pins for later use.
func (r *Request) Release(spare *pin.Set) {
	more := r.More.Load()
	if more != nil {
		r.Arrived()
		_ = more.complete() // no call is left to hear of a failure
	}
	for k, p := range r.Pins {
		if p != nil {
			p.ReleaseTo(spare)
			r.Pins[k] = nil
		}
	}
	r.DropNumber()
	r.Transfer.End()
	if r.Flavor&counted != 0 {
		r.uncount()
	}
	if more != nil {
		more.pins = pin.ReleaseAll(more.pins)
		more.onStart, more.onCompletion, more.bools = nil, nil, nil
	}
}

// SubjectRequest returns the request that the call is on, or nil once the call has failed.
func (c *Call) SubjectRequest() *Request {
	if c.Err != nil {
		return nil
	}
	return As[Request](c.Subject)
}

// OnRequest is On for a request that the call leaves as it is.
func (c *Call) OnRequest(i int, h Handle) {
	if h.obj != nil && h.obj.State() == Completed {
		c.Fail(errs.ErrRequest, "the request has completed")
	}
	c.On(i, KindRequest, h)
}

var messageNoProc = predefined["MPI_MESSAGE_NO_PROC"]

// GotMessage reads a matched message.
func (c *Call) GotMessage(i int) Handle {
	raw := c.GotRaw(i, KindMessage)
	if raw == KindMessage.Null() {
		return Handle{}
	}
	if raw == messageNoProc.Raw {
		return Handle{messageNoProc}
	}
	return Handle{&c.newRequest(KindMessage, raw).Object}
}

// InvokeReceive is Invoke for a procedure that uses up the message that the call is on.
func (c *Call) InvokeReceive() bool {
	m := c.SubjectRequest()
	if m == nil || m.Origin == Permanent {
		return c.Invoke()
	}
	if !m.SwapState(uint32(KindMessage), Completed) {
		c.Fail(errs.ErrRequest, "the message has been received")
		return false
	}
	m.DropNumber()
	return c.Invoke()
}

// LateInt passes, by reference, an int that a request will deliver.
func (c *Call) LateInt(i int, value *int) {
	if value == nil {
		c.Fail(errs.ErrArg, "the pointer is nil")
		return
	}
	c.Ints(i, []int{*value})
}

// DeliverInt stores the int of LateInt when the request completes.
func (c *Call) DeliverInt(i int, value *int, request Handle) {
	storage := PointerTo[int32](c.Arg[i])
	OnCompletion(request, func() error {
		*value = int(*storage)
		return nil
	})
}

// Arrived makes what r has received fit for the program, which is about to hear that it may look.
func (r *Request) Arrived() {
	if more := r.More.Load(); more != nil {
		more.bools.Normalize()
	}
}

// CopyPartitions moves some to or from the copy that the library works on, if there is one.
func (r *Request) CopyPartitions(first, last int) error {
	if more := r.More.Load(); more != nil && more.Copy != nil {
		return more.Copy(first, last)
	}
	return nil
}

// Starting runs the hooks of OnStart.
func (r *Request) Starting() error {
	if more := r.More.Load(); more != nil {
		return runAll(more.onStart)
	}
	return nil
}

// Activate records that r has been started.
func (r *Request) Activate() {
	if more := r.More.Load(); more != nil {
		more.due = true
	}
	r.Active = true
}

// Deactivate records that r has completed, and runs the hooks of OnCompletion.
func (r *Request) Deactivate() error {
	more, wasActive := r.More.Load(), r.Active
	r.Active = false
	if more == nil {
		return nil
	}
	return more.deactivate(wasActive)
}

func (more *RequestExtras) deactivate(wasActive bool) error {
	if wasActive {
		more.bools.Normalize()
	}
	return more.complete()
}
