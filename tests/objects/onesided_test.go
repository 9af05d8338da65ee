package objects

import (
	"errors"
	"io"
	"math"
	"slices"
	"testing"
	"weak"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/identity"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

func TestOneSided(t *testing.T) {
	var checks []check
	for _, flavor := range []mpi.WinFlavor{mpi.WinFlavorCreate, mpi.WinFlavorAllocate, mpi.WinFlavorShared, mpi.WinFlavorDynamic} {
		checks = append(checks, check{flavor.String(), func(t *testing.T, world mpi.Comm) {
			r := newRing(t, world, flavor)
			all(check{"fence", r.fence}, check{"lock", r.lock}, check{"post and start", r.postAndStart}, check{"flush", r.flush},
				check{"accumulate", r.accumulate}, check{"atomics", r.atomics}, check{"requests", r.requests},
				check{"derived target", r.derivedTarget}, check{"refusals", r.refusals})(t, world)
		}})
	}
	mpitest.Run(t, 3, all(append(checks,
		check{"uneven bounds", unevenBounds},
		check{"exposed memory is pinned", exposedMemory},
		check{"attach", attachAndDetach},
		check{"shared query", sharedQuery},
		check{"allocation", allocation},
		check{"properties", windowProperties},
		check{"one rank", windowOfOneRank},
	)...))
}

const cells = 8

// A ring is a window of int64 cells, in which each rank works on the one to its right.
type ring struct {
	mpi.Win
	world           mpi.Comm
	local           []int64
	me, left, right int
	// base is the displacement of the right rank's first cell, and step that between cells.
	base, step int
}

func newRing(t *testing.T, world mpi.Comm, flavor mpi.WinFlavor) *ring {
	r := &ring{world: world, local: make([]int64, cells), me: world.Rank(), step: 1}
	r.left, r.right = neighbours(world)
	switch flavor {
	case mpi.WinFlavorCreate:
		r.Win = scoped(world.WinCreate(mpi.Slice(r.local), mpi.Info{}))(t)
	case mpi.WinFlavorDynamic:
		r.Win = scoped(world.WinCreateDynamic(mpi.Info{}))(t)
		expect.OK(t, r.Attach(mpi.Slice(r.local)))
		address := expect.Must(mpi.GetAddress(mpi.Slice(r.local)))(t)
		expect.Must(world.Sendrecv(mpi.Ptr(&address), r.left, 0, mpi.Ptr(&r.base), r.right, 0))(t)
		r.step = 8
	default:
		allocate := world.WinAllocate
		if flavor == mpi.WinFlavorShared {
			allocate = world.WinAllocateShared
		}
		memory, win := expect.Must2(allocate(8*cells, 8, mpi.Info{}))(t)
		r.Win, r.local = scoped(win, nil)(t), expect.Must(mpi.UnsafeSlice[int64](memory))(t)
	}
	holds(t, r.Win, mpi.WinCreateFlavor, flavor)
	return r
}

func (r *ring) at(cell int) int { return r.base + cell*r.step }

// locally runs f on this rank's cells while no other rank touches them.
func (r *ring) locally(t *testing.T, f func()) {
	expect.OK(t, r.world.Barrier())
	expect.OK(t, r.Lock(mpi.LockExclusive, r.me, 0))
	expect.OK(t, r.Sync())
	f()
	expect.OK(t, r.Unlock(r.me))
	expect.OK(t, r.world.Barrier())
}

// fill sets each cell to 100 times the rank, plus its index.
func (r *ring) fill(t *testing.T) {
	r.locally(t, func() {
		for i := range r.local {
			r.local[i] = int64(100*r.me + i)
		}
	})
}

func (r *ring) has(t *testing.T, first int, want ...int64) {
	t.Helper()
	var got []int64
	r.locally(t, func() { got = append(got, r.local[first:first+len(want)]...) })
	expect.Equal(t, got, want)
}

// exchange puts and gets in an epoch, with an origin that only the window keeps alive.
func (r *ring) exchange(t *testing.T, open, complete func() error) {
	r.fill(t)
	before, origin, got := pins(), &[3]int64{-1, -2, int64(r.me)}, make([]int64, 2)
	watched := weak.Make(origin)
	expect.OK(t, open())
	expect.OK(t, r.Put(mpi.Slice(origin[:]), r.right, r.at(cells-3), 3, mpi.Int64T))
	expect.OK(t, r.Get(mpi.Slice(got), r.right, r.at(1), 2, mpi.Int64T))
	expect.OK(t, r.Put(mpi.Slice(got), mpi.ProcNull, 0, 2, mpi.Int64T))
	collect()
	expect.Equal(t, []any{pins() - before, watched.Value() != nil}, []any{2, true})
	expect.OK(t, complete())
	collect()
	expect.Equal(t, []any{pins() - before, watched.Value() != nil}, []any{0, false})
	expect.Equal(t, got, []int64{int64(100*r.right + 1), int64(100*r.right + 2)})
	r.has(t, cells-3, -1, -2, int64(r.left))
}

func (r *ring) fence(t *testing.T, _ mpi.Comm) {
	r.exchange(t, func() error { return r.Fence(mpi.ModeNoprecede) }, func() error { return r.Fence(mpi.ModeNosucceed) })
}

func (r *ring) lock(t *testing.T, _ mpi.Comm) {
	for _, kind := range []mpi.LockType{mpi.LockExclusive, mpi.LockShared} {
		r.exchange(t, func() error { return r.Lock(kind, r.right, 0) }, func() error { return r.Unlock(r.right) })
	}
	r.exchange(t, func() error { return r.LockAll(mpi.ModeNocheck) }, r.UnlockAll)
	expect.OK(t, errors.Join(r.Lock(mpi.LockShared, mpi.ProcNull, 0), r.Flush(mpi.ProcNull), r.Unlock(mpi.ProcNull)))
}

func (r *ring) postAndStart(t *testing.T, _ mpi.Comm) {
	group := scoped(r.GetGroup())(t)
	left, right := scoped(group.Incl([]int{r.left}))(t), scoped(group.Incl([]int{r.right}))(t)
	open := func() error { return errors.Join(r.Post(left, 0), r.Start(right, 0)) }
	r.exchange(t, open, func() error { return errors.Join(r.Complete(), r.Wait()) })
	r.exchange(t, open, func() error {
		err := r.Complete()
		for done := false; !done && err == nil; {
			done, err = r.Test()
		}
		return err
	})
}

func (r *ring) flush(t *testing.T, _ mpi.Comm) {
	r.fill(t)
	before := pins()
	expect.OK(t, r.LockAll(0))
	for cell, flush := range []func() error{
		func() error { return r.Flush(r.right) }, func() error { return r.FlushLocal(r.right) }, r.FlushAll, r.FlushLocalAll,
	} {
		got := new(int64)
		expect.OK(t, r.Get(mpi.Ptr(got), r.right, r.at(cell), 1, mpi.Int64T))
		expect.OK(t, r.Flush(r.left))
		expect.Equal(t, pins(), before+1)
		expect.OK(t, flush())
		expect.Equal(t, pins(), before)
		expect.Equal(t, *got, int64(100*r.right+cell))
	}
	// Many buffers take few pins, and none is collected.
	var watched []weak.Pointer[[4]int64]
	for range 20 {
		got := new([4]int64)
		watched = append(watched, weak.Make(got))
		expect.OK(t, r.Get(mpi.Slice(got[:1]), r.right, r.at(0), 1, mpi.Int64T))
	}
	collect()
	expect.Equal(t, pins(), before+4)
	expect.Equal(t, slices.ContainsFunc(watched, func(p weak.Pointer[[4]int64]) bool { return p.Value() == nil }), false)
	expect.OK(t, r.UnlockAll())
}

func (r *ring) accumulate(t *testing.T, _ mpi.Comm) {
	r.fill(t)
	theirs, mine := int64(100*r.right), int64(100*r.me)
	old, read := make([]int64, 2), make([]int64, 2)
	expect.OK(t, r.Lock(mpi.LockExclusive, r.right, 0))
	expect.OK(t, r.Accumulate(mpi.Slice([]int{10, 20}), r.right, r.at(0), 2, mpi.Long, mpi.Sum))
	expect.OK(t, r.Accumulate(mpi.Ptr(new(int64(7))), r.right, r.at(2), 1, mpi.Int64T, mpi.Replace))
	expect.OK(t, r.GetAccumulate(mpi.Slice([]int64{-1, 999}), mpi.Slice(old), r.right, r.at(3), 2, mpi.Int64T, mpi.Max))
	expect.OK(t, r.GetAccumulate(mpi.Buffer{}, mpi.Slice(read), r.right, r.at(5), 2, mpi.Int64T, mpi.NoOp))
	expect.OK(t, r.Unlock(r.right))
	expect.Equal(t, [][]int64{old, read}, [][]int64{{theirs + 3, theirs + 4}, {theirs + 5, theirs + 6}})
	r.has(t, 0, mine+10, mine+21, 7, mine+3, 999, mine+5)
}

func (r *ring) atomics(t *testing.T, _ mpi.Comm) {
	r.fill(t)
	theirs, got := int64(100*r.right), make([]int64, 4)
	value := func(v int64) mpi.Buffer { return mpi.Ptr(&v) }
	expect.OK(t, r.Lock(mpi.LockShared, r.right, 0))
	expect.OK(t, r.FetchAndOp(value(5), mpi.Ptr(&got[0]), r.right, r.at(0), mpi.Sum))
	expect.OK(t, r.FetchAndOp(mpi.Buffer{}, mpi.Ptr(&got[1]), r.right, r.at(1), mpi.NoOp))
	expect.OK(t, r.CompareAndSwap(value(-7), value(theirs+2), mpi.Ptr(&got[2]), r.right, r.at(2)))
	expect.OK(t, r.CompareAndSwap(value(-7), value(-1), mpi.Ptr(&got[3]), r.right, r.at(3)))
	expect.OK(t, r.Unlock(r.right))
	expect.Equal(t, got, []int64{theirs, theirs + 1, theirs + 2, theirs + 3})
	mine := int64(100 * r.me)
	r.has(t, 0, mine+5, mine+1, -7, mine+3)
}

func (r *ring) requests(t *testing.T, _ mpi.Comm) {
	r.fill(t)
	before, got := pins(), make([]int64, 2)
	expect.OK(t, r.LockAll(0))
	requests := []mpi.Request{
		expect.Must(r.Rput(mpi.Ptr(new(int64(-5))), r.right, r.at(0), 1, mpi.Int64T))(t),
		expect.Must(r.Rget(mpi.Slice(got[:1]), r.right, r.at(1), 1, mpi.Int64T))(t),
		expect.Must(r.Raccumulate(mpi.Ptr(new(int64(10))), r.right, r.at(2), 1, mpi.Int64T, mpi.Sum))(t),
		expect.Must(r.RgetAccumulate(mpi.Ptr(new(int64(2))), mpi.Slice(got[1:]), r.right, r.at(3), 1, mpi.Int64T, mpi.Prod))(t),
		expect.Must(r.Rput(mpi.Slice(got), mpi.ProcNull, 0, 2, mpi.Int64T))(t),
	}
	expect.Equal(t, pins() > before, true)
	collect()
	for _, request := range requests {
		expect.Must(request.Wait())(t)
	}
	expect.Equal(t, pins(), before)
	expect.OK(t, r.UnlockAll())
	expect.Equal(t, got, []int64{int64(100*r.right + 1), int64(100*r.right + 3)})
	mine := int64(100 * r.me)
	r.has(t, 0, -5, mine+1, mine+12, 2*(mine+3))
}

func (r *ring) derivedTarget(t *testing.T, _ mpi.Comm) {
	r.fill(t)
	alternate := scoped(mpi.Int64T.Vector(2, 1, 2))(t)
	expect.OK(t, alternate.Commit())
	expect.OK(t, r.Lock(mpi.LockExclusive, r.right, 0))
	expect.OK(t, r.Put(mpi.Slice([]int64{-1, -2}), r.right, r.at(0), 1, alternate))
	expect.OK(t, r.Accumulate(mpi.Slice([]int64{1000, 2000}), r.right, r.at(1), 1, alternate, mpi.Sum))
	expect.OK(t, r.Unlock(r.right))
	mine := int64(100 * r.me)
	r.has(t, 0, -1, mine+1001, -2, mine+2003)
}

func (r *ring) refusals(t *testing.T, _ mpi.Comm) {
	r.fill(t)
	one, two := mpi.Ptr(new(int64)), mpi.Slice(make([]int64, 2))
	// Only a rank's own part of a dynamic window has known bounds.
	target, last := r.right, cells-1
	if r.step != 1 {
		target, last = r.me, expect.Must(mpi.GetAddress(mpi.Ptr(&r.local[cells-1])))(t)
	}
	expect.OK(t, r.LockAll(0))
	expect.Is(t, r.Put(two, target, last, 2, mpi.Int64T), mpi.ErrRmaRange)
	expect.Is(t, r.Get(one, target, last+r.step, 1, mpi.Int64T), mpi.ErrRmaRange)
	expect.Is(t, r.Put(one, target, math.MaxInt, 1, mpi.Int64T), mpi.ErrRmaRange)
	expect.Is(t, r.Accumulate(two, target, last, 2, mpi.Int64T, mpi.Sum), mpi.ErrRmaRange)
	expect.Is(t, r.GetAccumulate(two, two, target, last, 2, mpi.Int64T, mpi.Sum), mpi.ErrRmaRange)
	expect.Is(t, r.FetchAndOp(one, one, target, last+r.step, mpi.Sum), mpi.ErrRmaRange)
	expect.Is(t, r.CompareAndSwap(one, one, one, target, last+r.step), mpi.ErrRmaRange)
	expect.Is(t, failure(r.Rget(two, target, last, 2, mpi.Int64T)), mpi.ErrRmaRange)
	expect.Is(t, r.Put(one, target, -1, 1, mpi.Int64T), mpi.ErrDisp)
	expect.Is(t, r.Put(one, 3, last, 1, mpi.Int64T), mpi.ErrRank)
	expect.Is(t, r.Put(one, target, last, -1, mpi.Int64T), mpi.ErrCount)
	expect.Is(t, r.Get(one, target, last-r.step, 2, mpi.Int64T), mpi.ErrBuffer)
	expect.Is(t, r.GetAccumulate(two, one, target, last, 1, mpi.Int64T, mpi.Sum), mpi.ErrBuffer)
	expect.Is(t, r.Accumulate(one, target, last, 1, mpi.Double, mpi.Sum), mpi.ErrType)
	expect.Is(t, r.Accumulate(one, target, last, 1, mpi.Int64T, mpi.Minloc), mpi.ErrOp)
	expect.Is(t, r.Accumulate(one, target, last, 1, mpi.Int64T, mpi.NoOp), mpi.ErrOp)
	expect.Is(t, r.FetchAndOp(mpi.Ptr(new(int32)), one, target, last, mpi.Sum), mpi.ErrType)
	float := mpi.Ptr(new(float64))
	expect.Is(t, r.CompareAndSwap(float, float, float, target, last), mpi.ErrType)
	expect.OK(t, r.UnlockAll())
	expect.Is(t, r.Lock(99, target, 0), mpi.ErrLocktype)
	expect.Is(t, r.Fence(1), mpi.ErrAssert)
	r.has(t, cells-1, int64(100*r.me+cells-1))
}

func unevenBounds(t *testing.T, world mpi.Comm) {
	shorts, doubles := make([]int16, 4), make([]float64, 2)
	win := scoped(world.WinCreate([]mpi.Buffer{{}, mpi.Slice(shorts), mpi.Slice(doubles)}[world.Rank()], mpi.Info{}))(t)
	expect.OK(t, win.Fence(0))
	if short, double := mpi.Ptr(new(int16(9))), mpi.Ptr(new(2.5)); world.Rank() == 0 {
		expect.Is(t, win.Put(short, 0, 0, 1, mpi.Int16T), mpi.ErrRmaRange)
		expect.Is(t, win.Put(double, 1, 1, 1, mpi.Double), mpi.ErrRmaRange)
		expect.Is(t, win.Put(short, 2, 2, 1, mpi.Int16T), mpi.ErrRmaRange)
		expect.OK(t, win.Put(mpi.Buffer{}, 0, 0, 0, mpi.Double))
		expect.OK(t, win.Put(short, 1, 3, 1, mpi.Int16T))
		expect.OK(t, win.Put(double, 2, 1, 1, mpi.Double))
	}
	expect.OK(t, win.Fence(0))
	expect.Equal(t, float64(shorts[3])+doubles[1], []float64{0, 9, 2.5}[world.Rank()])
}

func exposedMemory(t *testing.T, world mpi.Comm) {
	memory := &[64]int64{63: int64(world.Rank() + 1)}
	watched := weak.Make(memory)
	win := expect.Must(world.WinCreate(mpi.Slice(memory[:]), newInfo(t, mpi.CheckTargetsKey, "false")))(t)
	collect()
	_, right := neighbours(world)
	var got int64
	expect.OK(t, errors.Join(win.Fence(0), win.Get(mpi.Ptr(&got), right, 63, 1, mpi.Int64T), win.Fence(0)))
	expect.Equal(t, []any{got, watched.Value() != nil}, []any{int64(right + 1), true})
	expect.OK(t, win.Free())
	collect()
	expect.Equal(t, watched.Value() == nil, true)
	expect.Is(t, win.Fence(0), mpi.ErrWin)
	expect.Is(t, failure(world.WinCreate(mpi.Slice(make([]*int, 1)), mpi.Info{})), mpi.ErrType)
}

func attachAndDetach(t *testing.T, world mpi.Comm) {
	win := scoped(world.WinCreateDynamic(mpi.Info{}))(t)
	before, memory := pins(), make([]int64, 512)
	expect.OK(t, win.Attach(mpi.Slice(memory)))
	expect.Equal(t, pins(), before+1)
	expect.Is(t, win.Attach(mpi.Slice(memory[4:])), mpi.ErrRmaAttach)
	expect.Is(t, win.Detach(mpi.Slice(memory[1:])), mpi.ErrBase)
	expect.OK(t, win.Detach(mpi.Slice(memory)))
	expect.Equal(t, pins(), before)
	expect.Is(t, win.Detach(mpi.Slice(memory)), mpi.ErrBase)
	expect.OK(t, win.Attach(mpi.Slice(memory[:0])))
	expect.OK(t, win.Detach(mpi.Slice(memory[:0])))
	expect.Is(t, failure2(win.SharedQuery(0)), mpi.ErrRmaFlavor)

	static := scoped(plainWindow(world))(t)
	expect.Is(t, static.Attach(mpi.Slice(memory)), mpi.ErrRmaFlavor)
	expect.Is(t, static.Detach(mpi.Slice(memory)), mpi.ErrRmaFlavor)
}

func sharedQuery(t *testing.T, world mpi.Comm) {
	mine, win := expect.Must2(world.WinAllocateShared(8*world.Rank(), 4, mpi.Info{}))(t)
	expect.OK(t, win.Fence(0))
	if world.Rank() > 0 {
		expect.Must(mine.WriteAt([]byte{byte(world.Rank())}, 7))(t)
	}
	expect.OK(t, win.Fence(0))
	for rank, owner := range map[int]int{1: 1, 2: 2, mpi.ProcNull: 1} {
		memory, unit := expect.Must2(win.SharedQuery(rank))(t)
		expect.Equal(t, []int{memory.Len(), unit}, []int{8 * owner, 4})
		expect.Equal(t, expect.Must(mpi.UnsafeSlice[byte](memory))(t)[7], byte(owner))
	}
	empty, _ := expect.Must2(win.SharedQuery(0))(t)
	expect.Equal(t, empty.Len(), 0)
	expect.Is(t, failure2(win.SharedQuery(3)), mpi.ErrRank)
	last, _ := expect.Must2(win.SharedQuery(2))(t)
	expect.Is(t, mpi.FreeMem(last), mpi.ErrBase)
	expect.OK(t, win.Free())
	expect.Is(t, failure(last.ReadAt(make([]byte, 1), 0)), mpi.ErrBase)
}

func allocation(t *testing.T, _ mpi.Comm) {
	memory := expect.Must(mpi.AllocMem(16, mpi.Info{}))(t)
	n, err := memory.WriteAt([]byte("abcdef"), 12)
	expect.Equal(t, []any{n, err}, []any{4, io.ErrShortWrite})
	text := make([]byte, 4)
	n, err = memory.ReadAt(text, 13)
	expect.Equal(t, []any{string(text[:n]), err}, []any{"bcd", io.EOF})
	expect.Equal(t, len(expect.Must(mpi.UnsafeSlice[int32](memory))(t)), 4)
	expect.Is(t, failure(mpi.UnsafeSlice[*int](memory)), mpi.ErrType)
	expect.OK(t, mpi.FreeMem(memory))
	expect.Is(t, mpi.FreeMem(memory), mpi.ErrBase)
	expect.Is(t, failure(mpi.UnsafeSlice[byte](memory)), mpi.ErrBase)
	expect.Equal(t, memory.Pointer(), nil)
	expect.OK(t, mpi.FreeMem(expect.Must(mpi.AllocMem(0, mpi.Info{}))(t)))
	expect.Is(t, failure(mpi.AllocMem(-1, mpi.Info{})), mpi.ErrSize)
	expect.Is(t, failure(mpi.AllocMem(math.MaxInt, mpi.Info{})), mpi.ErrNoMem)
}

func windowProperties(t *testing.T, world mpi.Comm) {
	win := scoped(world.WinCreate(mpi.Slice(make([]byte, 8)), newInfo(t, "no_locks", "true")))(t)
	expect.OK(t, win.SetName("halo"))
	expect.Equal(t, expect.Must(win.GetName())(t), "halo")
	expect.Equal(t, expect.Must(scoped(win.GetGroup())(t).Compare(scoped(world.Group())(t)))(t), mpi.Ident)
	expect.OK(t, win.SetInfo(newInfo(t, "accumulate_ordering", "none")))
	expect.OK(t, win.SetInfo(mpi.Info{}))
	expect.Is(t, failure2(world.WinAllocate(8, 0, mpi.Info{})), mpi.ErrDisp)
	hints := entries(t, scoped(win.GetInfo())(t))
	expect.Equal(t, hints["no_locks"], "true")
}

func windowOfOneRank(t *testing.T, world mpi.Comm) {
	win, err := mpi.CommSelf.WinCreate(mpi.Slice(make([]byte, 16)), mpi.Info{})
	if err != nil && expect.From(identity.OpenMPI) {
		contains(t, err.Error(), "MPI_Win_allocate")
		win, err = plainWindow(mpi.CommSelf)
	}
	holds(t, scoped(win, err)(t), mpi.WinSize, 16)
	expect.Is(t, win.Post(scoped(world.Group())(t), 0), mpi.ErrGroup)
	expect.Is(t, win.Start(scoped(world.Group())(t), 0), mpi.ErrGroup)
	expect.OK(t, errors.Join(win.Post(mpi.GroupEmpty, 0), win.Start(mpi.GroupEmpty, 0), win.Complete(), win.Wait()))
}
