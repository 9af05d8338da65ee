package libmpi

import (
	"sync/atomic"
	"unsafe"
)

// A Handle refers to an MPI object; the zero Handle is null. The handle types of
// the generated packages are defined from it.
type Handle struct{ obj *Object }

// AnyHandle is satisfied by the types that are defined from Handle.
type AnyHandle interface{ ~struct{ obj *Object } }

// Handles views a slice of typed handles as plain ones.
func Handles[H AnyHandle](handles []H) []Handle { return *(*[]Handle)(unsafe.Pointer(&handles)) }

// Typed views a slice of plain handles as typed ones.
func Typed[H AnyHandle](handles []Handle) []H { return *(*[]H)(unsafe.Pointer(&handles)) }

// An Object is what all copies of a handle share. It is never reused, so a copy
// that outlives the library's object finds it freed. Each kind's own struct
// starts with one.
type Object struct {
	// state is the kind while the object can be used, so that one comparison
	// checks both. It is accessed atomically once the object is shared.
	state  uint32
	kind   Kind
	origin origin
	raw    uintptr
	// number is the handle of the Fortran-style packages, once one was asked for.
	number int64
}

// The states besides a kind.
const (
	dormant uint32 = 0           // not yet made or described
	freed   uint32 = 1<<8 + iota // through any copy
	claimed                      // a request that a completion call is working on
	spent                        // a completed request or received message
	polled                       // a request that the poller is looking at
)

// origin says who may free an object.
type origin uint8

const (
	owned     origin = iota // made through Go
	borrowed                // made by C or Fortran
	permanent               // predefined
)

// as gives the kind's own struct, of which o is the first field.
func as[T any](o *Object) *T { return (*T)(unsafe.Pointer(o)) }

func (o *Object) load() uint32   { return atomic.LoadUint32(&o.state) }
func (o *Object) store(s uint32) { atomic.StoreUint32(&o.state, s) }
func (o *Object) is(k Kind) bool { return o != nil && o.load() == uint32(k) }
func (o *Object) swap(from, to uint32) bool {
	return atomic.CompareAndSwapUint32(&o.state, from, to)
}

// Valid reports whether h is neither null, nor freed, nor a completed request.
func (h Handle) Valid() bool {
	return h.obj != nil && h.obj.load() != freed && h.obj.load() != spent
}

// usable returns the object of a handle of kind k, or fails the call and returns nil.
func (c *Call) usable(k Kind, h Handle) *Object {
	if h.obj.is(k) {
		return h.obj
	}
	return c.wake(k, h.obj)
}

func (c *Call) wake(k Kind, o *Object) *Object {
	info := &kinds[k]
	switch {
	case c.err != nil:
	case o == nil:
		c.Fail(info.class, "the %s is null", info.noun)
	case o.kind != k:
		c.Fail(info.class, "the handle is not that of a %s", info.noun)
	case o.load() == dormant:
		c.failWith(awaken(o))
		if c.err == nil {
			return o
		}
	case o.is(k), o.load() == claimed, o.load() == polled:
		return o
	default:
		c.Fail(info.class, "the %s has been freed", info.noun)
	}
	return nil
}

// On passes the handle that the call acts on. It comes before other arguments,
// since ranks are checked against it and errors go to its handler.
func (c *Call) On(i int, k Kind, h Handle) {
	o := h.obj
	if !o.is(k) {
		if o = c.wake(k, o); o == nil {
			c.on = kinds[k].fallback
			return
		}
	}
	c.on, c.arg[i] = o, o.raw
	if k <= KindGroup {
		c.peers = as[scope](o).peers
	}
}

// OnByRef is On for a handle that C takes by reference.
func (c *Call) OnByRef(i int, k Kind, h Handle) {
	c.On(i, k, h)
	c.ref(i, cell(c.arg[i]))
}

// Handle passes a handle that is not null.
func (c *Call) Handle(i int, k Kind, h Handle) {
	if o := c.usable(k, h); o != nil {
		c.arg[i] = o.raw
	}
}

// HandleOrNull passes a handle that may be null.
func (c *Call) HandleOrNull(i int, k Kind, h Handle) {
	if h.obj == nil {
		c.arg[i] = kinds[k].null
	} else {
		c.Handle(i, k, h)
	}
}

// Handles passes an array of handles. Only infos may be null.
func (c *Call) Handles(i int, k Kind, handles []Handle) {
	if c.err != nil {
		return
	}
	out := c.handleArray(i, k, len(handles))
	start := c.arg[i]
	for n, h := range handles {
		if k == KindInfo {
			c.HandleOrNull(i, k, h)
		} else {
			c.Handle(i, k, h)
		}
		out.set(n, c.arg[i])
	}
	c.arg[i] = start
}

// A handleArray is an array of the library's handles, which have one of two widths.
type handleArray struct {
	narrow []int32
	wide   []uintptr
}

func (c *Call) handleArray(i int, k Kind, n int) handleArray {
	if kinds[k].narrow {
		return handleArray{narrow: array[int32](c, i, n)}
	}
	return handleArray{wide: array[uintptr](c, i, n)}
}

func (a *handleArray) set(n int, raw uintptr) {
	if a.narrow != nil {
		a.narrow[n] = int32(raw)
	} else {
		a.wide[n] = raw
	}
}

func (a *handleArray) get(n int) uintptr {
	if a.narrow != nil {
		return uintptr(a.narrow[n])
	}
	return a.wide[n]
}

// OutHandle passes storage for a handle.
func (c *Call) OutHandle(i int, k Kind) { c.ref(i, cell(kinds[k].null)) }

func (c *Call) gotRaw(i int, k Kind) uintptr { return k.trim(uintptr(c.cell[i])) }

// GotHandle reads the handle of a new object, which the caller must free.
func (c *Call) GotHandle(i int, k Kind) Handle { return c.own(k, c.gotRaw(i, k)) }

// GotKnownHandle reads the handle of an object that the library keeps.
func (c *Call) GotKnownHandle(i int, k Kind) Handle {
	raw := c.gotRaw(i, k)
	if o := lookup(k, raw); o != nil {
		return Handle{o}
	}
	return c.own(k, raw)
}

// own makes the object for a handle that the library has just handed over.
func (c *Call) own(k Kind, raw uintptr) Handle {
	if raw == kinds[k].null {
		return Handle{}
	}
	if o := lookup(k, raw); o != nil && o.origin == permanent {
		return Handle{o}
	}
	o := newObject(k, raw, owned)
	c.failWith(describe(o))
	c.inherit(o)
	publish(o)
	return Handle{o}
}

// inherit gives a new object what it takes from the call that made it.
func (c *Call) inherit(o *Object) {
	switch o.kind {
	case KindFile:
		countDefaultHandler(o)
		fallthrough
	case KindComm, KindWin, KindSession:
		c.failWith(as[scope](o).install(c.handlerFor(o.kind)))
	case KindDatatype:
		if c.on.is(KindDatatype) {
			t, from := as[datatype](o), as[datatype](c.on)
			t.basic, t.paired, t.mixed = from.basic, from.paired, from.mixed
		}
	}
}
