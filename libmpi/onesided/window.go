package onesided

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/bools"
	"github.com/mpigen/mpigen/libmpi/enums"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/loader"
	"github.com/mpigen/mpigen/libmpi/pin"
	"github.com/mpigen/mpigen/libmpi/process"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

type window struct {
	libmpi.Scope
	flavor int
	// targets holds the bounds of each rank's memory, where those are known, or one for all.
	targets []target
	// own is the caller's. Its unit is zero in a window that Go did not make, or that is dynamic.
	own target

	mutex sync.Mutex
	// exposed is the window's own memory and what has been attached to it.
	exposed []region
	// hasBools says that some of that memory holds bools.
	hasBools atomic.Bool
	epochs
	// partners holds the latest groups that were found to lie within the window's.
	partners [4]*libmpi.Object
}

// A target is one rank's memory. If pad is not zero, the library's window begins so many bytes earlier, and counts in bytes.
type target struct{ size, unit, pad int }

// displacement returns the library's for one of the program's.
func (t target) displacement(d int) uintptr {
	if t.pad != 0 {
		d = d*t.unit + t.pad
	}
	return uintptr(d)
}

// padding returns the pad of the memory that the call exposes as its first two arguments.
func padding(c *libmpi.Call) int {
	if !workaround.WindowBaseRounded.On() || c.Arg[1] == 0 {
		return 0
	}
	return int(c.Arg[0] % 16)
}

// invokePadded is Invoke for MPI_Win_create from an aligned address. The other ranks learn the pad with the bounds.
func invokePadded(c *libmpi.Call, pad uintptr) bool {
	if !exchangesBounds(c, c.Arg[3]) {
		c.Fail(errs.ErrBase, "%s misplaces a window that does not begin at a multiple of 16 bytes; align it, or use WinAllocate", libmpi.Library.Version)
	}
	c.TellObserver()
	given := c.Arg
	c.Arg[0], c.Arg[1], c.Arg[2] = given[0]-pad, given[1]+pad, 1
	ok := c.Invoke()
	c.Arg = given
	return ok
}

type region struct {
	start uintptr
	size  int
	pins  []*pin.Pin
	bools bools.Regions
}

// CheckTargetsKey is the info key that says whether the ranks of a new window exchange their
// bounds. Without it they do, unless some rank of the job is known not to be written in Go.
const CheckTargetsKey = "mpigen_check_targets"

func (w *window) describe() error {
	got, err := libmpi.Ask(&std.WinGetGroup, 1, w.Raw)
	if err != nil {
		return err
	}
	group := libmpi.KindGroup.Trim(uintptr(got[0]))
	defer libmpi.AskByRef(&std.GroupFree, group) //nolint:errcheck // It is our own reference.
	if value, found := libmpi.RawAttr(&w.Object, libmpi.PredefinedObject("MPI_WIN_CREATE_FLAVOR").Raw); found {
		w.flavor = enums.WinFlavor.ToStandard(int(*libmpi.PointerTo[int32](value)))
	}
	return w.DescribeGroup(group)
}

func (w *window) discard() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, r := range w.exposed {
		r.release()
	}
	for _, rank := range w.pending {
		pin.ReleaseAll(w.access[rank].pins)
	}
	w.exposed, w.access, w.pending, w.Attributes = nil, nil, nil, nil
}

// Exposed passes the address and size of memory for a window.
func Exposed(c *libmpi.Call, i int, b libmpi.Buffer) {
	c.NotNegative(errs.ErrSize, b.Len())
	size := c.ExtentOf(b)
	c.Word(i+1, size)
	if c.Err == nil {
		c.WritesBytes(b, 0, size)
	}
	c.Lend(i, b)
}

// Unit passes the displacement unit of b.
func Unit(c *libmpi.Call, i int, b libmpi.Buffer) {
	if t := c.TypeOf(b); t != nil && t.DispUnit != 0 {
		DisplacementUnit(c, i, t.DispUnit)
	} else if t != nil {
		DisplacementUnit(c, i, max(t.Extent, 1))
	}
}

// DisplacementUnit passes a displacement unit.
func DisplacementUnit(c *libmpi.Call, i, unit int) {
	if unit < 1 {
		c.Fail(errs.ErrDisp, "the displacement unit %d is not positive", unit)
	}
	c.Wide(i, unit)
}

// InvokeWinCreate is Invoke for MPI_Win_create.
func InvokeWinCreate(c *libmpi.Call) bool {
	if pad := padding(c); pad != 0 && c.Err == nil {
		return invokePadded(c, uintptr(pad))
	}
	if c.Invoke() {
		return true
	}
	if c.LibraryFailed && c.Err.Class == errs.ErrWin && c.NumPeers == 1 {
		c.Err.Text += "; some builds of Open MPI cannot expose existing memory on a single rank, where MPI_Win_allocate works"
	}
	return false
}

// InvokeWinAllocate is Invoke for MPI_Win_allocate. A host's ranks get their memory one after another,
// so each base is aligned if each size is.
func InvokeWinAllocate(c *libmpi.Call) bool {
	if !workaround.WindowBaseRounded.On() {
		return c.Invoke()
	}
	c.TellObserver()
	size := c.Arg[0]
	c.Arg[0] += -size % 16
	ok := c.Invoke()
	c.Arg[0] = size
	return ok
}

// GotWindow reads a new window. The size, displacement unit and info stand in
// that order from argument sizeAt.
func GotWindow(c *libmpi.Call, i, sizeAt int) libmpi.Handle {
	h := c.GotHandle(i, libmpi.KindWin)
	w := libmpi.As[window](h.Object())
	w.exposed = []region{{pins: c.Pins.Take(nil), bools: c.TakeBools(nil)}}
	w.hasBools.Store(w.exposed[0].bools != nil)
	w.own = target{size: int(c.Arg[sizeAt]), unit: int(c.Arg[sizeAt+1])}
	if w.flavor == std.WinFlavorCreate && padding(c) != 0 {
		w.own.pad = padding(c)
		w.Attributes = map[string]any{
			"MPI_WIN_BASE": unsafe.Pointer(libmpi.PointerTo[byte](c.Arg[0])), "MPI_WIN_SIZE": w.own.size, "MPI_WIN_DISP_UNIT": w.own.unit,
		}
	} else if w.flavor == std.WinFlavorAllocate && workaround.WindowBaseRounded.On() {
		w.Attributes = map[string]any{"MPI_WIN_SIZE": w.own.size}
	}
	if !exchangesBounds(c, c.Arg[sizeAt+2]) {
		return h
	}
	if alikeEverywhere(c, w.own) {
		w.targets = []target{w.own}
		return h
	}
	targets := make([]target, w.Size)
	targets[w.Rank] = w.own
	exchange := libmpi.BeginInternal(&std.Allgather)
	exchange.Unused(0, libmpi.Native.InPlace)
	exchange.Lend(3, libmpi.Slice(targets))
	exchange.Arg[4], exchange.Arg[5], exchange.Arg[6] = unsafe.Sizeof(target{}), libmpi.ByteType.Raw, c.Subject.Raw
	if exchange.Invoke() {
		w.targets = targets
	}
	c.FailWith(exchange.EndInternal())
	return h
}

// alikeEverywhere reports whether all ranks have the same bounds. Then a window need not keep each one's.
func alikeEverywhere(c *libmpi.Call, own target) bool {
	extremes := []int{own.size, -own.size, own.unit, -own.unit, own.pad, -own.pad}
	t, highest := c.TypeOf(libmpi.Slice(extremes)), c.Usable(libmpi.KindOp, libmpi.Predefined("MPI_MAX"))
	if c.Err != nil {
		return false
	}
	exchange := libmpi.BeginInternal(&std.Allreduce)
	copy(exchange.Arg[:], []uintptr{libmpi.Native.InPlace, 0, uintptr(len(extremes)), t.Raw, highest.Raw, c.Subject.Raw})
	exchange.Lend(1, libmpi.Slice(extremes))
	ok := exchange.Invoke()
	c.FailWith(exchange.EndInternal())
	return ok && extremes[0] == -extremes[1] && extremes[2] == -extremes[3] && extremes[4] == -extremes[5]
}

// boundsOf returns those of a rank, in a window that has targets.
func (w *window) boundsOf(rank int) target { return w.targets[min(rank, len(w.targets)-1)] }

// exchangesBounds reports whether the ranks of a new window tell each other their bounds. All must come
// to the same answer, and one that is not written in Go would not take part.
func exchangesBounds(c *libmpi.Call, info uintptr) bool {
	if c.Err != nil {
		return false
	}
	if check, found := libmpi.InfoValue(info, CheckTargetsKey); found {
		return check != "false"
	}
	return c.NumPeers == 1 || libmpi.Library.Peers() != loader.Mixed
}

func (r region) release() {
	r.bools.Normalize()
	pin.ReleaseAll(r.pins)
}

// normalizeBools is for the calls after which a rank may read what others have put into its memory.
func (w *window) normalizeBools() {
	for k := 0; w.hasBools.Load() && k < len(w.exposed); k++ {
		w.exposed[k].bools.Normalize()
	}
}

func subject(c *libmpi.Call) *window {
	if c.Err != nil {
		return nil
	}
	return libmpi.As[window](c.Subject)
}

// Partners passes a group of processes of the call's window. Libraries crash on any other.
func Partners(c *libmpi.Call, i int, group libmpi.Handle) {
	c.Handle(i, libmpi.KindGroup, group)
	w := subject(c)
	if w == nil {
		return
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if slices.Contains(w.partners[:], group.Object()) {
		return
	}
	process.Within(c, group, &std.WinGetGroup)
	if c.Err == nil {
		copy(w.partners[1:], w.partners[:])
		w.partners[0] = group.Object()
	}
}

// InvokeAttach passes the address and size of memory for a dynamic window, and is
// Invoke for MPI_Win_attach. Libraries never see empty memory, which Open MPI cannot detach.
func InvokeAttach(c *libmpi.Call, i int, b libmpi.Buffer) bool {
	if w := subject(c); w != nil && w.flavor != std.WinFlavorDynamic {
		c.Fail(errs.ErrRmaFlavor, "memory can be attached only to a dynamic window")
	}
	Exposed(c, i, b)
	w := subject(c)
	if w == nil {
		return false
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	added := region{start: c.Arg[i], size: int(c.Arg[i+1])}
	if slices.ContainsFunc(w.exposed, added.overlaps) {
		c.Fail(errs.ErrRmaAttach, "part of this memory is attached already")
	}
	if added.size > 0 && !c.Invoke() {
		return false
	}
	added.pins, added.bools = c.Pins.Take(nil), c.TakeBools(nil)
	if added.bools != nil {
		w.hasBools.Store(true)
	}
	w.exposed = append(w.exposed, added)
	return true
}

func (r region) overlaps(other region) bool {
	return max(r.start, other.start) < min(r.start+uintptr(r.size), other.start+uintptr(other.size))
}

// InvokeDetach passes the address of attached memory, and is Invoke for MPI_Win_detach.
func InvokeDetach(c *libmpi.Call, i int, b libmpi.Buffer) bool {
	w := subject(c)
	if w == nil {
		return false
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	c.Arg[i] = uintptr(libmpi.AddressOf(b))
	k := slices.IndexFunc(w.exposed, func(r region) bool { return r.start == c.Arg[i] })
	if w.flavor != std.WinFlavorDynamic {
		c.Fail(errs.ErrRmaFlavor, "memory can be detached only from a dynamic window")
	} else if k < 0 {
		c.Fail(errs.ErrBase, "this memory is not attached to the window")
	}
	if c.Err != nil || w.exposed[k].size > 0 && !c.Invoke() {
		return false
	}
	w.exposed[k].release()
	w.exposed = slices.Delete(w.exposed, k, k+1)
	return true
}

func (w *window) hasAttached(low, high int) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return slices.ContainsFunc(w.exposed, func(r region) bool { return low >= int(r.start) && high <= int(r.start)+r.size })
}

func init() {
	libmpi.KindWin.Implement(libmpi.Hooks{
		New:      libmpi.Allocate[window],
		Describe: func(o *libmpi.Object) error { return libmpi.As[window](o).describe() },
		Export:   func(o *libmpi.Object) { libmpi.As[window](o).shared.Store(true) },
		Discard:  func(o *libmpi.Object) { libmpi.As[window](o).discard() },
	})
}
