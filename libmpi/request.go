package libmpi

import "sync/atomic"

// A request is the object of a request or a matched message.
type request struct {
	Object
	// owner is the object whose handler gets the request's errors.
	owner  *Object
	pins   [3]*pin
	more   atomic.Pointer[requestExtras]
	flavor requestFlavor
	// active says that a persistent request has been started and not completed.
	active bool
	// listed marks a persistent request within one call, to find it named twice.
	listed bool
	// mib is the size of the largest buffer, rounded down.
	mib uint32
}

type requestFlavor uint8

const (
	persistent requestFlavor = 1 << iota
	cancellable
	partitionedSend
	partitionedRecv
	// fromElsewhere is a request of C's or Fortran's, which may or may not be persistent.
	fromElsewhere
	// singleUse is a persistent request that the library cannot start twice.
	singleUse
	// counted is among the collectives of its owner.
	counted
)

// requestExtras is what few requests need.
type requestExtras struct {
	pins       []*pin
	op         *op
	partitions int
	// completed runs when the request has completed.
	completed func()
	general   *generalRequest
	// arguments made a request that is singleUse.
	arguments []uintptr
	// done is the channel of Done, while the poller is watching.
	done atomic.Pointer[chan struct{}]
}

func (r *request) extras() *requestExtras {
	if r.more.Load() == nil {
		r.more.CompareAndSwap(nil, new(requestExtras))
	}
	return r.more.Load()
}

func whenComplete(h Handle, f func()) { as[request](h.obj).extras().completed = f }

// requestBatch is how many requests are allocated at once.
const requestBatch = 16

func (c *Call) newRequest(k Kind, raw uintptr) *request {
	if len(c.spareRequests) == 0 {
		c.spareRequests = make([]request, requestBatch)
	}
	last := len(c.spareRequests) - 1
	r := &c.spareRequests[last]
	c.spareRequests = c.spareRequests[:last]
	r.state, r.kind, r.raw, r.owner, r.flavor = uint32(k), k, raw, c.on, c.flavor
	return r
}

// GotRequest reads a new request, which takes over what the call holds.
func (c *Call) GotRequest(i int) Handle {
	r := c.newRequest(KindRequest, c.gotRaw(i, KindRequest))
	r.weigh(c.largest)
	if c.on != nil && c.on.kind == KindMessage {
		r.owner, r.flavor = as[request](c.on).owner, cancellable
	}
	if r.flavor&cancellable == 0 {
		r.countAsCollective()
	}
	if len(c.held) > len(r.pins) || c.op != nil {
		more := r.extras()
		more.pins, more.op, c.op = c.takeHeld(nil), c.op, nil
	}
	for k, p := range c.held {
		r.pins[k], c.held[k] = p, nil
	}
	c.held = c.held[:0]
	return Handle{&r.Object}
}

// GotPersistent is GotRequest for a persistent request.
func (c *Call) GotPersistent(i int) Handle {
	c.flavor |= persistent
	return c.GotRequest(i)
}

// GotPartitioned is GotPersistent for a partitioned send or receive.
func (c *Call) GotPartitioned(i, partitions int, sends bool) Handle {
	if c.flavor = partitionedRecv; sends {
		c.flavor = partitionedSend
	}
	h := c.GotPersistent(i)
	as[request](h.obj).extras().partitions = partitions
	return h
}

// letGo releases what the request held, once the library is done with it.
// The call, if there is one, keeps the pins for later use.
func (r *request) letGo(c *Call) {
	more := r.more.Load()
	if more != nil && more.completed != nil {
		more.completed()
	}
	for k, p := range r.pins {
		if p != nil {
			p.releaseTo(c)
			r.pins[k] = nil
		}
	}
	r.dropNumber()
	r.unweigh()
	if r.flavor&counted != 0 {
		r.uncount()
	}
	if more != nil {
		more.pins = releaseAll(more.pins)
		more.op.release()
		more.op, more.completed = nil, nil
	}
}

// request returns the request that the call is on, or nil once the call has failed.
func (c *Call) request() *request {
	if c.err != nil {
		return nil
	}
	return as[request](c.on)
}

// OnRequest is On for a request that the call leaves as it is.
func (c *Call) OnRequest(i int, h Handle) {
	if h.obj != nil && h.obj.load() == spent {
		c.Fail(ErrRequest, "the request has completed")
	}
	c.On(i, KindRequest, h)
}

// InvokeCancel passes a request by reference and is Invoke for MPI_Cancel. To
// cancel a request that has completed does nothing, as in C before the Wait.
func (c *Call) InvokeCancel(i int, h Handle) bool {
	if c.err == nil && h.obj != nil && h.obj.load() == spent {
		return true
	}
	// A wait in another goroutine may hold the request: to end that is what cancelling is for.
	c.OnByRef(i, KindRequest, h)
	switch r := c.request(); {
	case r == nil:
	case r.flavor&cancellable == 0:
		c.Fail(ErrRequest, "only sends, receives and generalized requests can be cancelled")
	case r.flavor&persistent != 0 && r.load() != claimed && !r.active:
		c.Fail(ErrRequest, "the persistent request is not active")
	}
	return c.Invoke()
}

// Partitions refuses partitions that the call's request, an active partitioned
// send or receive, does not have.
func (c *Call) Partitions(sends bool, partitions ...int) {
	r, want, noun := c.request(), partitionedRecv, "receive"
	if sends {
		want, noun = partitionedSend, "send"
	}
	switch {
	case r == nil, r.flavor&fromElsewhere != 0:
		return
	case r.flavor&want == 0:
		c.Fail(ErrRequest, "the request is not that of a partitioned %s", noun)
		return
	case sends && !r.active:
		c.Fail(ErrRequest, "the request has not been started")
	}
	for _, partition := range partitions {
		if limit := r.extras().partitions; partition < 0 || partition >= limit {
			c.Fail(ErrArg, "there is no partition %d among %d", partition, limit)
		}
	}
}

// Ascending refuses a range that ends before it begins.
func (c *Call) Ascending(low, high int) {
	if low > high {
		c.Fail(ErrArg, "the range from %d to %d is empty", low, high)
	}
}

var messageNoProc = predefined["MPI_MESSAGE_NO_PROC"]

// GotMessage reads a matched message.
func (c *Call) GotMessage(i int) Handle {
	raw := c.gotRaw(i, KindMessage)
	if raw == kinds[KindMessage].null {
		return Handle{}
	}
	if raw == messageNoProc.raw {
		return Handle{messageNoProc}
	}
	return Handle{&c.newRequest(KindMessage, raw).Object}
}

// InvokeReceive is Invoke for a procedure that uses up the message that the call is on.
func (c *Call) InvokeReceive() bool {
	m := c.request()
	if m == nil || m.origin == permanent {
		return c.Invoke()
	}
	if !m.swap(uint32(KindMessage), spent) {
		c.Fail(ErrRequest, "the message has been received")
		return false
	}
	m.dropNumber()
	return c.Invoke()
}

// LateInt passes, by reference, an int that a request will deliver.
func (c *Call) LateInt(i int, value *int) {
	if value == nil {
		c.Fail(ErrArg, "the pointer is nil")
		return
	}
	c.Ints(i, []int{*value})
}

// DeliverInt stores the int of LateInt when the request completes.
func (c *Call) DeliverInt(i int, value *int, request Handle) {
	storage := foreign[int32](c.arg[i])
	whenComplete(request, func() { *value = int(*storage) })
}
