package libmpi

import (
	"slices"
	"sync"
	"unsafe"
)

// The flavours of window, by the standard's values.
const (
	flavorCreate   = 311
	flavorAllocate = 312
	flavorDynamic  = 313
	flavorShared   = 314
)

type window struct {
	scope
	flavor int
	// targets holds the bounds of each rank's memory, where those are known.
	targets []target

	mutex sync.Mutex
	// exposed is the window's own memory and what has been attached to it.
	exposed []region
	epochs
	// partners holds the latest groups that were found to lie within the window's.
	partners [4]*Object
}

type target struct{ size, unit int }

type region struct {
	start uintptr
	size  int
	pins  []*pin
}

// CheckTargetsKey is the info key that, set to "false", stops the exchange of
// bounds when a window is made. Ranks written in C would not take part in it.
const CheckTargetsKey = "mpigen_check_targets"

var (
	procWinGroup  = Proc{Name: "MPI_Win_get_group"}
	procAllgather = Proc{Name: "MPI_Allgather"}
)

func (w *window) describe() error {
	got, err := ask(&procWinGroup, 1, w.raw)
	if err != nil {
		return err
	}
	group := KindGroup.trim(uintptr(got[0]))
	defer askByRef(&procGroupFree, group) //nolint:errcheck // It is our own reference.
	if value, found := rawAttr(&w.Object, predefined["MPI_WIN_CREATE_FLAVOR"].raw); found {
		w.flavor = WinFlavorEnum.toStandard(int(*foreign[int32](value)))
	}
	return w.describeGroup(group)
}

func (w *window) discard() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, r := range w.exposed {
		releaseAll(r.pins)
	}
	for _, rank := range w.pending {
		w.access[rank].pin.release()
	}
	w.exposed, w.access, w.pending = nil, nil, nil
}

// WithUnit is size bytes of b, for a window with the given displacement unit.
func WithUnit(b Buffer, size, unit int) Buffer {
	if b.typ != nil && b.typ.fault != nil {
		return b
	}
	if unit < 1 {
		return Faulty(ErrDisp, "the displacement unit %d is not positive", unit)
	}
	t := &datatype{size: 1, extent: 1, trueExtent: 1, unit: unit}
	t.stride.Store(1)
	return Buffer{b.ptr, size, b.bounds, t}
}

// Exposed passes the address and size of memory for a window.
func (c *Call) Exposed(i int, b Buffer) {
	c.NotNegative(ErrSize, b.count)
	c.Word(i+1, c.bytes(b))
	c.address(i, b)
}

// Unit passes the displacement unit of b.
func (c *Call) Unit(i int, b Buffer) {
	if t := c.typeOf(b); t != nil && t.unit != 0 {
		c.DisplacementUnit(i, t.unit)
	} else if t != nil {
		c.DisplacementUnit(i, max(t.extent, 1))
	}
}

// DisplacementUnit passes a displacement unit.
func (c *Call) DisplacementUnit(i, unit int) {
	if unit < 1 {
		c.Fail(ErrDisp, "the displacement unit %d is not positive", unit)
	}
	c.Wide(i, unit)
}

// InvokeWinCreate is Invoke for MPI_Win_create.
func (c *Call) InvokeWinCreate() bool {
	if c.Invoke() {
		return true
	}
	if c.crossed && c.err.Class == ErrWin && c.peers == 1 {
		c.err.Text += "; some builds of Open MPI cannot expose existing memory on a single rank, where MPI_Win_allocate works"
	}
	return false
}

// GotWindow reads a new window. The size, displacement unit and info stand in
// that order from argument sizeAt.
func (c *Call) GotWindow(i, sizeAt int) Handle {
	h := c.GotHandle(i, KindWin)
	w := as[window](h.obj)
	w.exposed = []region{{pins: c.takeHeld(nil)}}
	if check, _ := infoValue(c.arg[sizeAt+2], CheckTargetsKey); check == "false" || c.err != nil {
		return h
	}
	targets := make([]target, w.size)
	targets[w.rank] = target{int(c.arg[sizeAt]), int(c.arg[sizeAt+1])}
	exchange := open(&procAllgather)
	exchange.unused(0, native.inPlace)
	exchange.address(3, Slice(targets))
	exchange.arg[4], exchange.arg[5], exchange.arg[6] = unsafe.Sizeof(target{}), byteType.raw, c.on.raw
	if exchange.Invoke() {
		w.targets = targets
	}
	c.failWith(exchange.close())
	return h
}

func (c *Call) window() *window {
	if c.err != nil {
		return nil
	}
	return as[window](c.on)
}

// Partners passes a group of processes of the call's window. Libraries crash on any other.
func (c *Call) Partners(i int, group Handle) {
	c.Handle(i, KindGroup, group)
	w := c.window()
	if w == nil {
		return
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if slices.Contains(w.partners[:], group.obj) {
		return
	}
	if c.within(group, &procWinGroup); c.err == nil {
		copy(w.partners[1:], w.partners[:])
		w.partners[0] = group.obj
	}
}

// InvokeAttach passes the address and size of memory for a dynamic window, and is
// Invoke for MPI_Win_attach. Libraries never see empty memory, which Open MPI cannot detach.
func (c *Call) InvokeAttach(i int, b Buffer) bool {
	if w := c.window(); w != nil && w.flavor != flavorDynamic {
		c.Fail(ErrRmaFlavor, "memory can be attached only to a dynamic window")
	}
	c.Exposed(i, b)
	w := c.window()
	if w == nil {
		return false
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	added := region{start: c.arg[i], size: int(c.arg[i+1])}
	if slices.ContainsFunc(w.exposed, added.overlaps) {
		c.Fail(ErrRmaAttach, "part of this memory is attached already")
	}
	if added.size > 0 && !c.Invoke() {
		return false
	}
	added.pins = c.takeHeld(nil)
	w.exposed = append(w.exposed, added)
	return true
}

func (r region) overlaps(other region) bool {
	return max(r.start, other.start) < min(r.start+uintptr(r.size), other.start+uintptr(other.size))
}

// InvokeDetach passes the address of attached memory, and is Invoke for MPI_Win_detach.
func (c *Call) InvokeDetach(i int, b Buffer) bool {
	w := c.window()
	if w == nil {
		return false
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	c.arg[i] = uintptr(b.ptr)
	k := slices.IndexFunc(w.exposed, func(r region) bool { return r.start == c.arg[i] })
	if w.flavor != flavorDynamic {
		c.Fail(ErrRmaFlavor, "memory can be detached only from a dynamic window")
	} else if k < 0 {
		c.Fail(ErrBase, "this memory is not attached to the window")
	}
	if c.err != nil || w.exposed[k].size > 0 && !c.Invoke() {
		return false
	}
	releaseAll(w.exposed[k].pins)
	w.exposed = slices.Delete(w.exposed, k, k+1)
	return true
}

func (w *window) hasAttached(low, high int) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return slices.ContainsFunc(w.exposed, func(r region) bool { return low >= int(r.start) && high <= int(r.start)+r.size })
}
