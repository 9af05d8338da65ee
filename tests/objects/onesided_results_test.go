package objects

import (
	"errors"
	"slices"
	"testing"
	"unsafe"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

func TestOneSidedResults(t *testing.T) {
	mpitest.Run(t, 2, all(check{"unaligned", unalignedWindows}, check{"unaligned allocations", unalignedAllocations},
		check{"room to spare", roomToSpare}, check{"types", windowTypes},
		check{"two int32", twoInt32}, check{"bools", windowBools}, check{"no succeed", fenceWithNoSuccessor}))
}

// epoch runs f between two fences.
func epoch(t *testing.T, win mpi.Win, f func()) {
	t.Helper()
	expect.OK(t, win.Fence(0))
	f()
	expect.OK(t, win.Fence(0))
}

func unalignedWindows(t *testing.T, world mpi.Comm) {
	rank, peer := world.Rank(), 1-world.Rank()
	for shift := range 4 {
		memory, first, got := make([]int32, 64), 8+(shift+shift*rank)%4, make([]int32, 2)
		win := scoped(world.WinCreate(mpi.Slice(memory[first:][:4]), mpi.InfoNull))(t)
		holds(t, win, mpi.WinBase, unsafe.Pointer(&memory[first]))
		holds(t, win, mpi.WinSize, 16)
		holds(t, win, mpi.WinDispUnit, 4)
		epoch(t, win, func() {
			expect.OK(t, win.Put(mpi.Slice([]int32{1, 2}), peer, 0, 2, mpi.Int32T))
			expect.OK(t, win.Put(mpi.Slice([]int32{3}), rank, 2, 1, mpi.Int))
			expect.OK(t, win.Accumulate(mpi.Slice([]int32{4}), peer, 3, 1, mpi.Int32T, mpi.Sum))
		})
		epoch(t, win, func() { expect.OK(t, win.Get(mpi.Slice(got), peer, 2, 2, mpi.Int32T)) })
		expect.Equal(t, memory, slices.Concat(make([]int32, first), []int32{1, 2, 3, 4}, make([]int32, 60-first)))
		expect.Equal(t, got, []int32{3, 4})
	}
}

func unalignedAllocations(t *testing.T, world mpi.Comm) {
	for _, allocate := range []func(int, int, mpi.Info) (mpi.Memory, mpi.Win, error){world.WinAllocate, world.WinAllocateShared} {
		for n := 1; n <= 4; n++ {
			memory, win := expect.Must2(allocate(4*n, 4, mpi.InfoNull))(t)
			own := expect.Must(mpi.UnsafeSlice[int32](memory))(t)
			holds(t, scoped(win, nil)(t), mpi.WinBase, memory.Pointer())
			holds(t, win, mpi.WinSize, 4*n)
			sent := slices.Repeat([]int32{int32(world.Rank() + 1)}, n)
			epoch(t, win, func() { expect.OK(t, win.Put(mpi.Slice(sent), 1-world.Rank(), 0, n, mpi.Int32T)) })
			expect.Equal(t, own, slices.Repeat([]int32{int32(2 - world.Rank())}, n))
		}
	}
}

func roomToSpare(t *testing.T, world mpi.Comm) {
	peer, memory := 1-world.Rank(), make([]int64, 8)
	win, spaced := scoped(world.WinCreate(mpi.Slice(memory), mpi.InfoNull))(t), committedType(mpi.Int64T.Vector(2, 1, 2))(t)
	epoch(t, win, func() {
		expect.OK(t, win.Put(mpi.Slice([]int64{1}), peer, 7, 1, mpi.Int64T))
		expect.OK(t, win.Put(mpi.Slice([]int64{2, 3, 4}), peer, 0, 2, spaced))
		expect.OK(t, win.Put(mpi.Buffer{}, peer, 0, 8, mpi.Int64T))
		expect.Is(t, win.Put(mpi.Slice([]int64{1}), peer, 7, 2, mpi.Int64T), mpi.ErrRmaRange)
		expect.Is(t, win.Put(mpi.Slice([]int64{1, 2}), peer, 0, 1, mpi.Int64T), mpi.ErrBuffer)
		expect.Is(t, win.Get(mpi.Slice([]int64{1}), peer, 0, 2, mpi.Int64T), mpi.ErrBuffer)
	})
	epoch(t, win, func() {
		expect.OK(t, win.Accumulate(mpi.Slice([]int64{10}), peer, 0, 1, spaced, mpi.Sum))
		expect.OK(t, win.Accumulate(mpi.Slice([]int64{5}), peer, 5, 3, mpi.Int64T, mpi.Sum))
		expect.OK(t, win.Accumulate(mpi.Buffer{}, peer, 0, 0, mpi.Int64T, mpi.Sum))
		expect.OK(t, win.GetAccumulate(mpi.Buffer{}, mpi.Buffer{}, peer, 0, 0, mpi.Int64T, mpi.Sum))
		expect.Is(t, win.GetAccumulate(mpi.Slice([]int64{0, 9}[:1]), mpi.Slice(make([]int64, 2)), peer, 5, 2, mpi.Int64T, mpi.Sum), mpi.ErrBuffer)
	})
	expect.Equal(t, memory, []int64{12, 0, 3, 4, 0, 5, 0, 1})
	got, fetched := []int64{-1, -1, -1, -1, -1, -1}, []int64{-1, -1}
	epoch(t, win, func() {
		expect.OK(t, win.Get(mpi.SliceAs(got, 2, spaced), peer, 2, 3, mpi.Int64T))
		expect.OK(t, win.GetAccumulate(mpi.Buffer{}, mpi.Slice(fetched), peer, 7, 1, mpi.Int64T, mpi.NoOp))
	})
	expect.Equal(t, [][]int64{got, fetched}, [][]int64{{3, -1, 4, 0, -1, -1}, {1, -1}})
}

func windowTypes(t *testing.T, world mpi.Comm) {
	peer, memory, numbers := 1-world.Rank(), make([]int64, 4), make([]int64, 3)
	win := scoped(world.WinCreate(mpi.Slice(memory), mpi.InfoNull))(t)
	epoch(t, win, func() {
		expect.Is(t, win.Put(mpi.Slice([]float64{1.5}), peer, 0, 1, mpi.Int64T), mpi.ErrType)
		expect.Is(t, win.Get(mpi.Slice(make([]int32, 2)), peer, 0, 1, mpi.Int64T), mpi.ErrType)
		expect.Is(t, failure(win.Rput(mpi.Slice([]float64{1.5}), peer, 0, 1, mpi.Int64T)), mpi.ErrType)
		expect.Is(t, win.GetAccumulate(mpi.Slice(numbers[:2]), mpi.Slice(numbers[1:]), peer, 0, 2, mpi.Int64T, mpi.Sum), mpi.ErrBuffer)
		expect.Is(t, win.FetchAndOp(mpi.Slice(numbers), mpi.Slice(numbers), peer, 0, mpi.Sum), mpi.ErrBuffer)
		expect.OK(t, win.Put(mpi.Slice([]int64{7}), peer, 0, 1, mpi.Long))
		expect.OK(t, win.Put(mpi.Slice([]int64{8}), peer, 1, 8, mpi.Byte))
	})
	expect.Equal(t, memory, []int64{7, 8, 0, 0})
}

func twoInt32(t *testing.T, world mpi.Comm) {
	type both struct{ A, B int32 }
	peer, memory, pair := 1-world.Rank(), []both{{1, 1}, {1, 1}, {5, 9}}, expect.Must(mpi.TypeOf[both]())(t)
	win := scoped(world.WinCreate(mpi.Slice(memory), mpi.InfoNull))(t)
	epoch(t, win, func() {
		expect.OK(t, win.Accumulate(mpi.Slice([]both{{2, 3}}), peer, 0, 2, mpi.Int, mpi.Sum))
		expect.OK(t, win.Accumulate(mpi.Slice([]both{{4, 5}}), peer, 1, 1, pair, mpi.Sum))
		expect.OK(t, win.Accumulate(mpi.Slice([]both{{6, 2}}), peer, 2, 1, pair, mpi.Maxloc))
	})
	expect.Equal(t, memory, []both{{3, 4}, {5, 6}, {6, 2}})
}

func windowBools(t *testing.T, world mpi.Comm) {
	rank, peer, exposed, got := world.Rank(), 1-world.Rank(), make([]bool, 16), make([]bool, 2)
	flags := scoped(world.WinCreate(mpi.Slice(exposed), mpi.InfoNull))(t)
	epoch(t, flags, func() { expect.OK(t, flags.Put(mpi.Slice([]byte{200, 2}), peer, 0, 2, mpi.Byte)) })
	expect.OK(t, errors.Join(flags.Fence(mpi.ModeNosucceed), flags.Lock(mpi.LockExclusive, peer, 0)))
	expect.OK(t, errors.Join(flags.Put(mpi.Slice([]byte{9}), peer, 3, 1, mpi.Byte), flags.Unlock(peer), world.Barrier()))
	expect.OK(t, flags.Lock(mpi.LockShared, rank, 0))
	expect.Equal(t, bytesOf(exposed)[:4], []byte{1, 1, 0, 1})
	expect.OK(t, flags.Unlock(rank))

	bytes := scoped(world.WinCreate(mpi.Slice(slices.Repeat([]byte{77}, 16)), mpi.InfoNull))(t)
	expect.OK(t, errors.Join(bytes.LockAll(0), bytes.Get(mpi.Slice(got[:1]), peer, 0, 1, mpi.Byte), bytes.Flush(peer)))
	expect.Must(expect.Must(bytes.Rget(mpi.Slice(got[1:]), peer, 0, 1, mpi.Byte))(t).Wait())(t)
	expect.Equal(t, bytesOf(got), []byte{1, 1})
	expect.OK(t, bytes.UnlockAll())
}

func fenceWithNoSuccessor(t *testing.T, world mpi.Comm) {
	win := scoped(world.WinCreate(mpi.Slice(make([]int64, 2)), mpi.InfoNull))(t)
	put := func() error { return win.Put(mpi.Slice([]int64{1}), 1-world.Rank(), 0, 1, mpi.Int64T) }
	expect.OK(t, errors.Join(win.Fence(0), put(), win.Fence(mpi.ModeNosucceed|mpi.ModeNostore)))
	expect.Is(t, put(), mpi.ErrRmaSync)
	expect.OK(t, errors.Join(win.Fence(mpi.ModeNoprecede), put(), win.Fence(0)))
}
