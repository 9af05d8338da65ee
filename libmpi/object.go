package libmpi

import (
	"sync/atomic"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi/observe/caller"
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
	Kind   Kind
	Origin origin
	Raw    uintptr
	// Number is the handle of the Fortran-style packages, once one was asked for.
	Number int64
	// Note is the observer's own.
	Note unsafe.Pointer
}

// The states besides a kind.
const (
	uninitialized uint32 = 0           // not yet made or described
	Freed         uint32 = 1<<8 + iota // through any copy
	Claimed                            // a request that a completion call is working on
	Completed                          // a completed request or received message
	Freeing                            // a call is freeing it
	Polled                             // a request that the poller is looking at
)

// origin says who may free an object.
type origin uint8

// The origins.
const (
	Owned     origin = iota // made through Go
	Borrowed                // made by C or Fortran
	Permanent               // predefined
)

// As gives the kind's own struct, of which o is the first field.
func As[T any](o *Object) *T { return (*T)(unsafe.Pointer(o)) }

// State returns the kind of a usable object, or why it is not.
func (o *Object) State() uint32 { return atomic.LoadUint32(&o.state) }

// SetState changes the state for every copy of the handle.
func (o *Object) SetState(s uint32) { atomic.StoreUint32(&o.state, s) }

// Is reports whether o, which may be nil, is a usable object of kind k.
func (o *Object) Is(k Kind) bool { return o != nil && o.State() == uint32(k) }

// SwapState changes the state if it is from, and reports whether it was.
func (o *Object) SwapState(from, to uint32) bool {
	return atomic.CompareAndSwapUint32(&o.state, from, to)
}

// Object returns what h refers to, or nil. The types that are defined from Handle lack this method.
func (h Handle) Object() *Object { return h.obj }

// Handle returns the handle of o, which is null for nil.
func (o *Object) Handle() Handle { return Handle{o} }

// Valid reports whether h is neither null, nor freed, nor a completed request.
func (h Handle) Valid() bool {
	return h.obj != nil && h.obj.State() != Freed && h.obj.State() != Completed
}

// Usable returns the object of a handle of kind k, or fails the call and returns nil.
func (c *Call) Usable(k Kind, h Handle) *Object {
	if h.obj.Is(k) {
		return h.obj
	}
	return c.checkHandle(k, h.obj)
}

func (c *Call) checkHandle(k Kind, o *Object) *Object {
	info := &kinds[k]
	switch {
	case c.Err != nil:
	case o == nil:
		c.Fail(info.class, "the %s is null", info.noun)
	case o.Kind != k:
		c.Fail(info.class, "the handle is not that of a %s", info.noun)
	case o.State() == uninitialized:
		c.FailWith(initialize(o))
		if c.Err == nil {
			return o
		}
	case o.Is(k), o.State() == Claimed, o.State() == Polled, o.State() == Freeing && deleter.Load() == caller.Current():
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
	c.Subject = o // before the check, so that a call that frees it either sees this one or is seen
	if !o.Is(k) {
		o = c.checkHandle(k, o)
		if o == nil {
			c.Subject = kinds[k].fallback
			return
		}
	}
	c.Arg[i] = o.Raw
	if k.has(hasRanks) {
		c.NumPeers = As[Scope](o).Peers
	}
}

// OnByRef is On for a handle that C takes by reference.
func (c *Call) OnByRef(i int, k Kind, h Handle) {
	c.On(i, k, h)
	c.Ref(i, Cell(c.Arg[i]))
}

// Handle passes a handle that is not null.
func (c *Call) Handle(i int, k Kind, h Handle) {
	if o := c.Usable(k, h); o != nil {
		c.Arg[i] = o.Raw
	}
}

// HandleOrNull passes a handle that may be null.
func (c *Call) HandleOrNull(i int, k Kind, h Handle) {
	if h.obj == nil {
		c.Arg[i] = k.Null()
	} else {
		c.Handle(i, k, h)
	}
}

// Handles passes an array of handles. Only infos may be null.
func (c *Call) Handles(i int, k Kind, handles []Handle) {
	if c.Err != nil {
		return
	}
	out := c.HandleArray(i, k, len(handles))
	start := c.Arg[i]
	for n, h := range handles {
		if k == KindInfo {
			c.HandleOrNull(i, k, h)
		} else {
			c.Handle(i, k, h)
		}
		out.Set(n, c.Arg[i])
	}
	c.Arg[i] = start
}

// A HandleArray is an array of the library's handles, which have one of two widths.
type HandleArray struct {
	Narrow []int32
	Wide   []uintptr
}

// HandleArray passes room for n handles of kind k.
func (c *Call) HandleArray(i int, k Kind, n int) HandleArray {
	if k.Narrow() {
		return HandleArray{Narrow: Array[int32](c, i, n)}
	}
	return HandleArray{Wide: Array[uintptr](c, i, n)}
}

// Set writes the handle at an index.
func (a *HandleArray) Set(n int, raw uintptr) {
	if a.Narrow != nil {
		a.Narrow[n] = int32(raw)
	} else {
		a.Wide[n] = raw
	}
}

// Get reads the handle at an index.
func (a *HandleArray) Get(n int) uintptr {
	if a.Narrow != nil {
		return uintptr(a.Narrow[n])
	}
	return a.Wide[n]
}

// OutHandle passes storage for a handle.
func (c *Call) OutHandle(i int, k Kind) { c.Ref(i, Cell(k.Null())) }

// GotRaw reads a handle as the library has it.
func (c *Call) GotRaw(i int, k Kind) uintptr { return k.Trim(uintptr(c.Cell[i])) }

// GotHandle reads the handle of a new object, which the caller must free.
func (c *Call) GotHandle(i int, k Kind) Handle { return c.Own(k, c.GotRaw(i, k)) }

// GotKnownHandle reads the handle of an object that the library keeps.
func (c *Call) GotKnownHandle(i int, k Kind) Handle {
	raw := c.GotRaw(i, k)
	if o := Lookup(k, raw); o != nil {
		return Handle{o}
	}
	return c.Own(k, raw)
}

// Own makes the object for a handle that the library has just handed over.
func (c *Call) Own(k Kind, raw uintptr) Handle {
	if raw == k.Null() {
		return Handle{}
	}
	if o := Lookup(k, raw); o != nil && o.Origin == Permanent {
		return Handle{o}
	}
	o := NewObject(k, raw, Owned)
	c.FailWith(DescribeObject(o))
	c.inherit(o)
	if hook := kinds[k].hooks.Made; hook != nil {
		hook(c, o)
	}
	c.TellMade(o)
	Publish(o)
	return Handle{o}
}

// inherit gives a new object what it takes from the call that made it.
func (c *Call) inherit(o *Object) {
	if o.Kind == KindFile {
		countDefaultHandler(o)
	}
	if o.Kind.has(hasHandler) {
		c.FailWith(As[Scope](o).Install(c.HandlerFor(o.Kind)))
	}
}

// OnNamed is On for an object whose name the call writes to the next two arguments. Null has one too.
func (c *Call) OnNamed(i int, k Kind, h Handle) {
	if h.obj != nil {
		c.On(i, k, h)
		return
	}
	c.Arg[i] = k.Null()
	c.Substitute(func(c *Call) bool {
		c.Cell[i+2] = Cell(len(nullNames[k]))
		copy(ArrayAt[byte](c, i+1, stringRoom), nullNames[k]+"\x00")
		return true
	})
}
