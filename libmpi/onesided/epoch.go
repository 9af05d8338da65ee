package onesided

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/bools"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/pin"
)

// epochs is a window's state of synchronization. Libraries without argument checks
// crash on a call that does not suit it. The window's mutex guards it.
type epochs struct {
	fenced, lockedAll, started, posted bool
	// locks counts the targets that are locked one by one.
	locks int
	// access has an entry for each rank, from the first use on.
	access []access
	// pending lists the ranks whose entries may hold a pin.
	pending []int

	// syncs counts the calls that have taken pins.
	syncs atomic.Uint32
	// shared says that other code has the window too, and may have opened an epoch.
	shared atomic.Bool
}

// access is what a window has under way at one target.
type access struct {
	// pins hold all the origin and result buffers, and recent the latest of them.
	pins   []*pin.Pin
	recent [2]pin.Span
	bools  bools.Regions
	// then are the hooks of AfterLocalCompletion.
	then           []func()
	locked, listed bool
}

func (w *window) accessTo(rank int) *access {
	if w.access == nil {
		w.access = make([]access, w.Size)
	}
	return &w.access[rank]
}

func (w *window) passive() bool { return w.lockedAll || w.locks > 0 }

// refuseEpoch fails a call that the epochs do not allow, if we know them all.
func refuseEpoch(c *libmpi.Call, w *window, why string) {
	if w.Origin == libmpi.Owned && !w.shared.Load() {
		c.Fail(errs.ErrRmaSync, "%s", why)
	}
}

// checkAccess refuses an operation on a target outside an epoch.
func checkAccess(c *libmpi.Call, w *window, rank int) {
	if !w.fenced && !w.lockedAll && !w.started && !w.accessTo(rank).locked {
		refuseEpoch(c, w, "no epoch is open at the target; call Lock, LockAll or Start first, or Fence without ModeNosucceed")
	}
}

// InvokeWithRequest is Invoke for a one-sided operation whose request holds its buffers.
func InvokeWithRequest(c *libmpi.Call, rank int) bool {
	if w := subject(c); w != nil && rank != libmpi.ProcNull {
		w.mutex.Lock()
		checkAccess(c, w, rank)
		w.mutex.Unlock()
	}
	return c.Invoke()
}

// InvokeInEpoch is Invoke for a one-sided operation. Its buffers stay pinned until the
// operations on its target have completed locally.
func InvokeInEpoch(c *libmpi.Call, rank int) bool {
	w := subject(c)
	if w == nil || rank == libmpi.ProcNull {
		return c.Invoke()
	}
	syncs := pinForEpoch(c, w, rank)
	ok := c.Invoke()
	if ok && w.syncs.Load() != syncs {
		// Another goroutine's flush took the pin, and may have come before the operation.
		pinForEpoch(c, w, rank)
	}
	return ok
}

func pinForEpoch(c *libmpi.Call, w *window, rank int) (syncs uint32) {
	w.mutex.Lock()
	checkAccess(c, w, rank)
	a := w.accessTo(rank)
	for k := range c.NumLent {
		ptr, reach := c.Lent(k)
		address := uintptr(ptr)
		if a.recent[0].Has(address) || a.recent[1].Has(address) || ptr == nil || c.Err != nil {
			continue
		}
		a.hold(c, ptr, reach)
		a.recent[0], a.recent[1] = pin.Span{Start: address, End: address + uintptr(reach)}, a.recent[0]
	}
	a.bools = c.TakeBools(a.bools)
	w.list(rank)
	syncs = w.syncs.Load()
	w.mutex.Unlock()
	return syncs
}

// ownPins is how many buffers of an epoch get pins of their own, which are cheap to take again. The others share one.
const ownPins = 3

func (a *access) hold(c *libmpi.Call, ptr unsafe.Pointer, reach int) {
	switch len(a.pins) {
	case ownPins:
		a.pins = append(a.pins, c.Pins.New())
		fallthrough
	case ownPins + 1:
		a.pins[ownPins].Add(ptr)
	default:
		a.pins = append(a.pins, c.Pins.Share(ptr, reach))
	}
}

// AfterLocalCompletion runs f once the operations on a target that have begun have completed locally.
func AfterLocalCompletion(win libmpi.Handle, rank int, f func()) {
	if rank == libmpi.ProcNull {
		f()
		return
	}
	w := libmpi.As[window](win.Object())
	w.mutex.Lock()
	defer w.mutex.Unlock()
	a := w.accessTo(rank)
	a.then = append(a.then, f)
	w.list(rank)
}

func (w *window) list(rank int) {
	if a := w.accessTo(rank); !a.listed {
		a.listed, w.pending = true, append(w.pending, rank)
	}
}

// A Sync is what a synchronizing procedure does to the epochs.
type Sync int

// The synchronizations.
const (
	Fence Sync = iota
	Lock
	Unlock
	LockAll
	UnlockAll
	Flush
	Start
	Complete
	Post
	EndExposure
	SyncMemory
	FreeWindow
)

// AllTargets stands for every rank in InvokeSync.
const AllTargets = -1

// InvokeSync is Invoke for a procedure that synchronizes with a rank, or with all. If it completes
// operations, it releases the buffers of those that began before it.
func InvokeSync(c *libmpi.Call, s Sync, rank int) bool {
	w := subject(c)
	if w == nil || rank == libmpi.ProcNull {
		// Some libraries fail on MPI_PROC_NULL, although there is nothing to do.
		return w != nil
	}
	w.mutex.Lock()
	if why := w.objection(s, rank); why != "" {
		refuseEpoch(c, w, why)
	}
	if c.Err == nil && (s == Fence || s == Unlock || s == UnlockAll || s == Flush || s == Complete) {
		takeOrigins(c, w, rank)
	}
	w.mutex.Unlock()
	if s == FreeWindow {
		return c.InvokeFree()
	}
	ok := c.Invoke()
	if ok && s == Flush && !w.hasBools.Load() {
		return true
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if ok {
		w.record(s, rank)
		// The assertion is the first argument of a fence.
		w.fenced = w.fenced && (s != Fence || c.Arg[0]&noSucceed() == 0)
		if rank == w.Rank || rank == AllTargets {
			w.normalizeBools()
		}
	} else {
		// Nothing says now when the library is done with them, so they last as long as the window.
		w.exposed = append(w.exposed, region{pins: c.Pins.Take(nil), bools: c.TakeBools(nil)})
	}
	return ok
}

var noSucceed = sync.OnceValue(func() uintptr { return uintptr(libmpi.Constant("MPI_MODE_NOSUCCEED")) })

// InvokeWinTest is InvokeSync for MPI_Win_test, which ends the exposure only if its flag says so.
func InvokeWinTest(c *libmpi.Call, flag int) bool {
	ok := InvokeSync(c, EndExposure, AllTargets)
	if ok && !c.GotBool(flag) {
		w := subject(c)
		w.mutex.Lock()
		defer w.mutex.Unlock()
		w.posted = true
	}
	return ok
}

// objection says why the epochs do not allow a synchronization.
func (w *window) objection(s Sync, rank int) string {
	switch {
	case s == Flush && !w.lockedAll && (rank == AllTargets && w.locks == 0 || rank != AllTargets && !w.accessTo(rank).locked):
		return "only a locked target can be flushed"
	case s == Flush:
	case s == Lock && (w.lockedAll || w.started || w.accessTo(rank).locked), (s == LockAll || s == Start) && (w.passive() || w.started):
		return "an epoch is open at the target already"
	case s == Unlock && !w.accessTo(rank).locked:
		return "the target was not locked by Lock"
	case s == UnlockAll && !w.lockedAll:
		return "the window was not locked by LockAll"
	case s == Complete && !w.started:
		return "no epoch was opened by Start"
	case s == Post && w.posted:
		return "the window is exposed already"
	case s == EndExposure && !w.posted:
		return "the window was not exposed by Post"
	case (s == Fence || s == FreeWindow) && (w.passive() || w.started || w.posted):
		return "an epoch of Lock, LockAll, Start or Post is still open"
	}
	return ""
}

func (w *window) record(s Sync, rank int) {
	switch s {
	case Fence:
		w.fenced = true
	case Lock:
		w.accessTo(rank).locked, w.fenced = true, false
		w.locks++
	case Unlock:
		w.accessTo(rank).locked = false
		w.locks--
	case LockAll, UnlockAll:
		w.lockedAll, w.fenced = s == LockAll, false
	case Start, Complete:
		w.started, w.fenced = s == Start, false
	case Post, EndExposure:
		w.posted = s == Post
	}
}

// takeOrigins moves the pins of a target, or of all, to the call, which releases them when it ends.
func takeOrigins(c *libmpi.Call, w *window, rank int) {
	if rank != AllTargets {
		takeOrigin(c, w, w.accessTo(rank))
		return
	}
	for _, target := range w.pending {
		w.access[target].listed = false
		takeOrigin(c, w, &w.access[target])
	}
	w.pending = w.pending[:0]
}

func takeOrigin(c *libmpi.Call, w *window, a *access) {
	for _, f := range a.then {
		c.Defer(f)
	}
	a.then = nil
	if len(a.pins) > 0 {
		for k, p := range a.pins {
			c.Pins.Held, a.pins[k] = append(c.Pins.Held, p), nil
		}
		c.AddBools(a.bools...)
		clear(a.bools)
		a.bools = a.bools[:0]
		a.pins, a.recent = a.pins[:0], [2]pin.Span{}
		w.syncs.Add(1)
	}
}
