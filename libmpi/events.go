package libmpi

import (
	"maps"
	"sync"
)

// events holds the closures of an event registration, and the layout of its event.
type events struct {
	mutex    sync.Mutex
	token    uintptr
	handlers map[int]func(instance Handle, safety int)
	dropped  func(count, source, safety int)
	freed    func(safety int)

	sizes, offsets []int
}

// registrations keeps each registration until the library says that it is done with it.
var registrations tokens[*toolObject]

const (
	maxEventElements = 1024
	signalSafe       = 63
)

// OutElements passes storage for the datatypes, displacements and number of an event's elements.
func (c *Call) OutElements(i int) {
	c.handleArray(i, KindDatatype, maxEventElements)
	array[int](c, i+1, maxEventElements)
	c.ref(i+2, maxEventElements)
}

// GotElements reads the arrays of OutElements.
func GotElements[H AnyHandle](c *Call, i int) (types []H, displacements []int) {
	n := min(c.GotInt(i+2), maxEventElements)
	raw := handleArray{wide: arrayAt[uintptr](c, i, n)}
	if kinds[KindDatatype].narrow {
		raw = handleArray{narrow: arrayAt[int32](c, i, n)}
	}
	for k := range n {
		types = append(types, H{lookup(KindDatatype, raw.get(k))})
	}
	return types, append(displacements, arrayAt[int](c, i+1, n)...)
}

var procEventInfo = Proc{Name: "MPI_T_event_get_info"}

// InvokeEventAlloc passes an index, the object that the event is about, an info
// and storage for a registration, which it returns.
func (c *Call) InvokeEventAlloc(i, index int, object Bindable, hints Handle) Handle {
	if c.Item(i, ItemEvent, index); c.err != nil {
		return Handle{}
	}
	e := &events{handlers: map[int]func(Handle, int){}}
	info := describing(&procEventInfo, 12, index, [2]int{1, 9})
	info.OutElements(4)
	info.Null(8)
	if info.Invoke() {
		var types []Handle
		types, e.offsets = GotElements[Handle](info, 4)
		for _, t := range types {
			e.sizes = append(e.sizes, toolTypeSize(as[datatype](t.obj)))
		}
	}
	binding := info.GotEnum(11, BindingEnum)
	c.failWith(info.close())
	c.bind(i+1, binding, object)
	c.HandleOrNull(i+2, KindInfo, hints)
	c.OutHandle(i+3, KindEventRegistration)
	if !c.Invoke() {
		return Handle{}
	}
	r := as[toolObject](newObject(KindEventRegistration, c.gotRaw(i+3, KindEventRegistration), owned))
	r.events, e.token = e, registrations.add(r)
	publish(&r.Object)
	return Handle{&r.Object}
}

// change alters the closures of the call's registration, and returns its token. That
// comes before the call, which may run them, and is undone if the call fails.
func (c *Call) change(alter func(*events)) uintptr {
	if c.err != nil {
		return 0
	}
	e := as[toolObject](c.on).events
	e.mutex.Lock()
	defer e.mutex.Unlock()
	handlers, dropped, freed := maps.Clone(e.handlers), e.dropped, e.freed
	c.later(func() {
		if c.err != nil {
			e.mutex.Lock()
			defer e.mutex.Unlock()
			e.handlers, e.dropped, e.freed = handlers, dropped, freed
		}
	})
	alter(e)
	return e.token
}

func (which callback) entryIf(present bool) uintptr {
	if present {
		return which.entry()
	}
	return 0
}

// EventCallback passes the user data and the function for events, or null to remove it.
func EventCallback[I, R AnyHandle, S ~int](c *Call, i int, safety S, f func(I, R, S)) {
	if safety == signalSafe {
		c.Fail(ErrArg, "a Go function cannot be called from a signal handler")
	}
	on := c.on
	c.arg[i] = c.change(func(e *events) {
		if delete(e.handlers, int(safety)); f != nil {
			e.handlers[int(safety)] = func(instance Handle, safety int) { f(I(instance), R{on}, S(safety)) }
		}
	})
	c.arg[i+1] = onEvent.entryIf(f != nil)
}

// DroppedCallback passes the function for dropped events, or null to remove it.
func DroppedCallback[R AnyHandle, S ~int](c *Call, i int, f func(int, R, int, S)) {
	on := c.on
	c.change(func(e *events) {
		if e.dropped = nil; f != nil {
			e.dropped = func(count, source, safety int) { f(count, R{on}, source, S(safety)) }
		}
	})
	c.arg[i] = onEventDropped.entryIf(f != nil)
}

// FreedCallback passes the user data and the function for the end of a registration, which may be nil.
func FreedCallback[R AnyHandle, S ~int](c *Call, i int, f func(R, S)) {
	on := c.on
	c.arg[i] = c.change(func(e *events) {
		if f != nil {
			e.freed = func(safety int) { f(R{on}, S(safety)) }
		}
	})
	c.arg[i+1] = onEventFree.entry()
}

// WholeEvent stands for all the elements in EventData.
const WholeEvent = -1

// EventData passes a buffer for one element of the call's event, or for all.
func (c *Call) EventData(i, element int, b Buffer) {
	if c.err != nil {
		return
	}
	e, need := as[toolObject](c.on).events, 0
	if element >= len(e.sizes) {
		c.Fail(ErrArg, "the event has %d elements, and no element %d", len(e.sizes), element)
	}
	for k, size := range e.sizes {
		if element == WholeEvent {
			need = max(need, e.offsets[k]+size)
		} else if k == element {
			need = size
		}
	}
	if have := c.valueRoom(b, 0); have < need {
		c.Fail(ErrBuffer, "the data has %d bytes, and the buffer %d", need, have)
	}
	c.address(i, b)
}

func init() {
	callbacks[onEvent] = deliverEvent
	callbacks[onEventDropped] = func(_ *frame, args *callbackArgs) error {
		if r := lookup(KindEventRegistration, args[1]); r != nil {
			e := as[toolObject](r).events
			e.mutex.Lock()
			dropped := e.dropped
			if e.mutex.Unlock(); dropped != nil {
				dropped(int(args[0]), args.int(2), CallbackSafetyEnum.toStandard(args.int(3)))
			}
		}
		return nil
	}
	callbacks[onEventFree] = func(_ *frame, args *callbackArgs) error {
		r, _ := registrations.get(args[2])
		if registrations.drop(args[2]); r != nil && r.freed != nil {
			r.freed(CallbackSafetyEnum.toStandard(args.int(1)))
		}
		return nil
	}
}

// deliverEvent runs the least restricted closure that is safe enough, as the library chose it.
func deliverEvent(_ *frame, args *callbackArgs) error {
	r, _ := registrations.get(args[3])
	if r == nil {
		return nil
	}
	required, best := CallbackSafetyEnum.toStandard(args.int(2)), signalSafe
	r.mutex.Lock()
	for safety := range r.handlers {
		if safety >= required {
			best = min(best, safety)
		}
	}
	handler := r.handlers[best]
	r.mutex.Unlock()
	if handler != nil {
		instance := as[toolObject](newObject(KindEventInstance, args[0], borrowed))
		instance.events, instance.state = r.events, uint32(KindEventInstance)
		defer instance.store(freed)
		handler(Handle{&instance.Object}, required)
	}
	return nil
}
