package tools

import (
	"maps"
	"sync"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/enums"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/tokens"
)

// events holds the closures of an event registration, and the layout of its event.
type events struct {
	mutex    sync.Mutex
	token    uintptr
	handlers map[int]func(instance libmpi.Handle, safety int)
	dropped  func(count, source, safety int)
	freed    func(safety int)

	sizes, offsets []int
}

// registrations keeps each registration until the library says that it is done with it.
var registrations tokens.Table[*toolObject]

const (
	maxEventElements = 1024
)

// OutElements passes storage for the datatypes, displacements and number of an event's elements.
func OutElements(c *libmpi.Call, i int) {
	c.HandleArray(i, libmpi.KindDatatype, maxEventElements)
	libmpi.Array[int](c, i+1, maxEventElements)
	c.Ref(i+2, maxEventElements)
}

// GotElements reads the arrays of OutElements.
func GotElements[H libmpi.AnyHandle](c *libmpi.Call, i int) (types []H, displacements []int) {
	n := min(c.GotInt(i+2), maxEventElements)
	raw := libmpi.HandleArray{Wide: libmpi.ArrayAt[uintptr](c, i, n)}
	if libmpi.KindDatatype.Narrow() {
		raw = libmpi.HandleArray{Narrow: libmpi.ArrayAt[int32](c, i, n)}
	}
	for k := range n {
		types = append(types, H(libmpi.Lookup(libmpi.KindDatatype, raw.Get(k)).Handle()))
	}
	return types, append(displacements, libmpi.ArrayAt[int](c, i+1, n)...)
}

// InvokeEventAlloc passes an index, the object that the event is about, an info
// and storage for a registration, which it returns.
func InvokeEventAlloc(c *libmpi.Call, i, index int, object Bindable, hints libmpi.Handle) libmpi.Handle {
	ItemIndex(c, i, ItemEvent, index)
	if c.Err != nil {
		return libmpi.Handle{}
	}
	e := &events{handlers: map[int]func(libmpi.Handle, int){}}
	info := describing(&std.TEventGetInfo, index, [2]int{1, 9})
	OutElements(info, 4)
	info.Null(8)
	if info.Invoke() {
		var types []libmpi.Handle
		types, e.offsets = GotElements[libmpi.Handle](info, 4)
		for _, t := range types {
			e.sizes = append(e.sizes, toolTypeSize(libmpi.As[libmpi.Datatype](t.Object())))
		}
	}
	binding := info.GotEnum(11, enums.Binding)
	c.FailWith(info.EndInternal())
	bind(c, i+1, binding, object)
	c.HandleOrNull(i+2, libmpi.KindInfo, hints)
	c.OutHandle(i+3, libmpi.KindEventRegistration)
	if !c.Invoke() {
		return libmpi.Handle{}
	}
	r := libmpi.As[toolObject](libmpi.NewObject(libmpi.KindEventRegistration, c.GotRaw(i+3, libmpi.KindEventRegistration), libmpi.Owned))
	r.events, e.token = e, registrations.Add(r)
	libmpi.Publish(&r.Object)
	return r.Handle()
}

// change alters the closures of the call's registration, and returns its token. That
// comes before the call, which may run them, and is undone if the call fails.
func change(c *libmpi.Call, alter func(*events)) uintptr {
	if c.Err != nil {
		return 0
	}
	e := libmpi.As[toolObject](c.Subject).events
	e.mutex.Lock()
	defer e.mutex.Unlock()
	handlers, dropped, freed := maps.Clone(e.handlers), e.dropped, e.freed
	c.Defer(func() {
		if c.Err != nil {
			e.mutex.Lock()
			defer e.mutex.Unlock()
			e.handlers, e.dropped, e.freed = handlers, dropped, freed
		}
	})
	alter(e)
	return e.token
}

// EventCallback passes the user data and the function for events, or null to remove it.
func EventCallback[I, R libmpi.AnyHandle, S ~int](c *libmpi.Call, i int, safety S, f func(I, R, S)) {
	if safety == std.TCbRequireAsyncSignalSafe {
		c.Fail(errs.ErrArg, "a Go function cannot be called from a signal handler")
	}
	on := c.Subject
	c.Arg[i] = change(c, func(e *events) {
		delete(e.handlers, int(safety))
		if f != nil {
			e.handlers[int(safety)] = func(instance libmpi.Handle, safety int) { f(I(instance), R(on.Handle()), S(safety)) }
		}
	})
	c.Arg[i+1] = onEvent.EntryIf(f != nil)
}

// DroppedCallback passes the function for dropped events, or null to remove it.
func DroppedCallback[R libmpi.AnyHandle, S ~int](c *libmpi.Call, i int, f func(int, R, int, S)) {
	on := c.Subject
	change(c, func(e *events) {
		e.dropped = nil
		if f != nil {
			e.dropped = func(count, source, safety int) { f(count, R(on.Handle()), source, S(safety)) }
		}
	})
	c.Arg[i] = onEventDropped.EntryIf(f != nil)
}

// FreedCallback passes the user data and the function for the end of a registration, which may be nil.
func FreedCallback[R libmpi.AnyHandle, S ~int](c *libmpi.Call, i int, f func(R, S)) {
	on := c.Subject
	c.Arg[i] = change(c, func(e *events) {
		if f != nil {
			e.freed = func(safety int) { f(R(on.Handle()), S(safety)) }
		}
	})
	c.Arg[i+1] = onEventFree.Entry()
}

// WholeEvent stands for all the elements in EventData.
const WholeEvent = -1

// EventData passes a buffer for one element of the call's event, or for all.
func EventData(c *libmpi.Call, i, element int, b libmpi.Buffer) {
	if c.Err != nil {
		return
	}
	e, need := libmpi.As[toolObject](c.Subject).events, 0
	if element >= len(e.sizes) {
		c.Fail(errs.ErrArg, "the event has %d elements, and no element %d", len(e.sizes), element)
	}
	for k, size := range e.sizes {
		if element == WholeEvent {
			need = max(need, e.offsets[k]+size)
		} else if k == element {
			need = size
		}
	}
	if have := valueRoom(c, b, 0); have < need {
		c.Fail(errs.ErrBuffer, "the data has %d bytes, and the buffer %d", need, have)
	}
	c.WritesBytes(b, 0, libmpi.BoundOf(b))
	c.Lend(i, b)
}

// deliverEvent runs the least restricted closure that is safe enough, as the library chose it.
func deliverEvent(_ *libmpi.Frame, args *libmpi.CallbackArgs) error {
	r, _ := registrations.Get(args[3])
	if r == nil {
		return nil
	}
	required, best := enums.CallbackSafety.ToStandard(args.Int(2)), std.TCbRequireAsyncSignalSafe
	r.mutex.Lock()
	for safety := range r.handlers {
		if safety >= required {
			best = min(best, safety)
		}
	}
	handler := r.handlers[best]
	r.mutex.Unlock()
	if handler != nil {
		instance := libmpi.As[toolObject](libmpi.NewObject(libmpi.KindEventInstance, args[0], libmpi.Borrowed))
		instance.events = r.events
		instance.SetState(uint32(libmpi.KindEventInstance))
		defer instance.SetState(libmpi.Freed)
		handler(instance.Handle(), required)
	}
	return nil
}

var onEvent, onEventDropped, onEventFree libmpi.Callback

func init() {
	onEvent = libmpi.NewCallback(deliverEvent)
	onEventDropped = libmpi.NewCallback(func(_ *libmpi.Frame, args *libmpi.CallbackArgs) error {
		if r := libmpi.Lookup(libmpi.KindEventRegistration, args[1]); r != nil {
			e := libmpi.As[toolObject](r).events
			e.mutex.Lock()
			dropped := e.dropped
			e.mutex.Unlock()
			if dropped != nil {
				dropped(int(args[0]), args.Int(2), enums.CallbackSafety.ToStandard(args.Int(3)))
			}
		}
		return nil
	})
	onEventFree = libmpi.NewCallback(func(_ *libmpi.Frame, args *libmpi.CallbackArgs) error {
		r, _ := registrations.Get(args[2])
		registrations.Drop(args[2])
		if r != nil && r.freed != nil {
			r.freed(enums.CallbackSafety.ToStandard(args.Int(1)))
		}
		return nil
	})
	libmpi.CountCallbacks(registrations.Len)
}
