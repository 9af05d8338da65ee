package libmpi

import (
	"errors"
	"sync"
	"sync/atomic"
	"unsafe"
)

// A Call is one call of the library on its way. Calls are pooled, so that a
// blocking one allocates nothing.
type Call struct {
	*frame
	proc *Proc
	err  *Error
	// on is the object that the call acts on, and whose handler gets its error.
	on *Object
	// peers bounds the ranks that the call may name.
	peers int
	// lent are the buffers of a blocking call.
	lent       [3]unsafe.Pointer
	lentBounds [3]int
	nlent      int
	flavor     requestFlavor
	// largest is the size in bytes of a nonblocking call's largest buffer.
	largest int
	// large selects the large-count form; wide lists the arrays to narrow without it.
	large bool
	nwide int
	// untidy says that the extras or a spill area are in use. The common call has neither.
	untidy bool

	held     []*pin
	requests requestSet
	// statuses is the address of the array of OutStatuses.
	statuses uintptr
	scratch
	yielder
	recent [2]recentPin
	// sparePins and spareRequests spare a nonblocking call the pool and the allocator.
	sparePins     []*pin
	spareRequests []request
	wide          [4][]int64
	extras
}

// extras is what few calls need.
type extras struct {
	// handler is an error handler among the arguments.
	handler *errhandler
	// op is a user's operation that the call has borrowed.
	op *op
	// pieces splits a reduction that is too long for the library.
	pieces *pieces
	// cleanups run when the call ends, whatever its outcome.
	cleanups []func()
	panicked *callbackPanic
	// announced is an error for the handler that is no failure of the call.
	announced *Error
	// crossed says that the library was called, and failed there.
	crossed bool
}

// The first Call serves whoever finds it free, which is cheaper than the pool.
var (
	firstCall  = &Call{frame: new(frame)}
	firstTaken atomic.Bool
	calls      = sync.Pool{New: func() any { return &Call{frame: new(frame)} }}
)

func takeCall() *Call {
	if firstTaken.CompareAndSwap(false, true) {
		return firstCall
	}
	return calls.Get().(*Call)
}

// Begin starts a call of p.
func Begin(p *Proc) *Call {
	c := takeCall()
	c.maybeYield()
	c.reset(p)
	c.fn = p.fn.Load()
	if c.fn == 0 || !p.When.allowed() {
		if c.err = admit(p); c.err == nil {
			c.resolve()
		}
	}
	return c
}

// open starts a call that the run time makes for itself.
func open(p *Proc) *Call {
	c := takeCall()
	c.reset(p)
	c.resolve()
	return c
}

func (c *Call) reset(p *Proc) {
	c.proc, c.largest = p, 0
	c.peers, c.flavor, c.large, c.nwide, c.used = 0, 0, false, 0, 0
}

func (c *Call) resolve() {
	if c.fn = c.proc.resolve(); c.fn == 0 {
		c.err = c.proc.unsupported()
	}
}

// Invoke calls the library unless an argument was refused, and reports success.
func (c *Call) Invoke() bool {
	if c.err != nil {
		return false
	}
	if c.pieces != nil {
		return c.invokeInPieces()
	}
	if c.large || c.nwide != 0 {
		c.chooseWidth()
	}
	c.cross()
	return int32(c.result)|c.noted|c.failed == 0 || c.collectFailure()
}

// InvokeForValue is Invoke for a procedure whose result is no error code.
func (c *Call) InvokeForValue() bool {
	if c.err != nil {
		return false
	}
	c.cross()
	c.cell[MaxParams-1], c.result = cell(c.result), 0
	return c.noted|c.failed == 0 || c.collectFailure()
}

// Returned is the position at which InvokeForValue leaves the result.
const Returned = MaxParams - 1

// collectFailure finds out why the library, or a callback under it, failed.
func (c *Call) collectFailure() bool {
	// MPICH 5 reports success once a user's handler has returned.
	code := int(int32(c.result))
	if code == 0 {
		code = int(c.noted)
	}
	c.untidy, c.crossed, c.noted = true, true, 0
	if code != 0 {
		c.err = libraryError(c.proc.Name, code)
	}
	if c.failed != 0 {
		c.takeCallbackFailure()
	}
	// A call can succeed although a callback failed, and its results still count.
	return code == 0
}

// End finishes the call, passes its error to the error handler and returns it.
func (c *Call) End() error {
	if c.err != nil || c.untidy {
		return c.endUntidy()
	}
	c.letGo()
	c.recycle()
	return nil
}

func (c *Call) endUntidy() error {
	c.blameRequests()
	on, handler, crossed, err, announced := c.on, c.handler, c.crossed, c.err, c.announced
	quiet := c.proc.When&Tools != 0
	if c.close() == nil {
		if announced != nil {
			raise(on, nil, announced, true)
		}
		return nil
	}
	if !quiet {
		raise(on, handler, err, crossed)
	}
	return err
}

// close is End without the error handler.
func (c *Call) close() error {
	if c.err == nil && !c.untidy {
		return c.End()
	}
	c.letGo()
	for _, cleanup := range c.cleanups {
		cleanup()
	}
	c.op.release()
	c.releaseScratch()
	err, panicked := c.err, c.panicked
	c.err, c.extras, c.untidy = nil, extras{}, false
	c.recycle()
	if panicked != nil {
		panicked.resume()
	}
	if err == nil {
		return nil
	}
	return err
}

// letGo gives up the requests and the pins that the call still has.
func (c *Call) letGo() {
	if len(c.requests.list)|len(c.held) != 0 {
		c.settle()
	}
}

func (c *Call) recycle() {
	c.on = nil // it may hold a closure
	if c.nlent != 0 {
		c.lent, c.nlent = [3]unsafe.Pointer{}, 0
	}
	if c == firstCall {
		firstTaken.Store(false)
	} else {
		calls.Put(c)
	}
}

// later runs cleanup when the call ends.
func (c *Call) later(cleanup func()) {
	c.untidy, c.cleanups = true, append(c.cleanups, cleanup)
}

// Fail refuses the call, unless it has failed already.
func (c *Call) Fail(class Code, format string, args ...any) {
	if c.err == nil {
		c.err = newError(c.proc.Name, class, format, args...)
	}
}

// Failed reports whether the call has failed.
func (c *Call) Failed() bool { return c.err != nil }

// failWith fails the call with the error of one made on its behalf.
func (c *Call) failWith(err error) {
	if c.err != nil || err == nil {
		return
	}
	if e, ok := errors.AsType[*Error](err); ok {
		own := *e
		own.Procedure = c.proc.Name
		c.err = &own
	}
}
