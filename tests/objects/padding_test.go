package objects

import (
	"errors"
	"runtime"
	"slices"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/workaround"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

// A reading has padding, so a slice of them has gaps.
type reading struct {
	Value  float64
	Sensor int32
}

func readings(n, from int) (all []reading) {
	for k := range n {
		all = append(all, reading{float64(from + k), int32(from + k)})
	}
	return all
}

func TestPaddedStructs(t *testing.T) {
	mpitest.Run(t, 2, all(
		check{"accumulated doubles", paddedAccumulation[float64](mpi.DoubleInt)},
		check{"accumulated longs", paddedAccumulation[int64](mpi.LongInt)},
		check{"accumulated shorts", paddedAccumulation[int16](mpi.ShortInt)},
		check{"fetched short", fetchedShortPair},
		check{"in partitions", paddedPartitions},
	))
}

func paddedAccumulation[V float64 | int64 | int16](pairType mpi.Datatype) func(*testing.T, mpi.Comm) {
	type pair struct {
		Value V
		Index int32
	}
	return func(t *testing.T, world mpi.Comm) {
		held, fetched, peer := []pair{{10, 0}, {11, 1}, {12, 2}, {13, 3}, {14, 4}}, make([]pair, 3), 1-world.Rank()
		win, everyOther := scoped(world.WinCreate(mpi.Slice(held), mpi.Info{}))(t), scoped(mpi.Committed(pairType.Vector(3, 1, 2)))(t)
		if expect.OK(t, win.Fence(0)); pairType == mpi.ShortInt && workaround.SplitPairsGarbled.On() {
			expect.Is(t, win.Accumulate(mpi.Slice(fetched[:1]), peer, 0, 1, pairType, mpi.Maxloc), mpi.ErrType)
			return
		}
		expect.OK(t, errors.Join(
			win.GetAccumulate(mpi.Slice([]pair{{0, 7}, {50, 7}, {0, 7}}), mpi.Slice(fetched), peer, 1, 3, pairType, mpi.Maxloc), win.Fence(0),
			win.Accumulate(mpi.Slice([]pair{{1, 8}, {60, 8}}), peer, 0, 1, everyOther, mpi.Minloc), win.Fence(mpi.ModeNosucceed)))
		expect.Equal(t, fetched, []pair{{11, 1}, {12, 2}, {13, 3}})
		expect.Equal(t, held, []pair{{1, 8}, {11, 1}, {50, 7}, {13, 3}, {14, 4}})

		expect.OK(t, errors.Join(world.Barrier(), win.LockAll(0)))
		expect.Must(expect.Must(win.RgetAccumulate(mpi.Buffer{}, mpi.Slice(fetched), peer, 0, 1, everyOther, mpi.NoOp))(t).Wait())(t)
		expect.Equal(t, fetched, []pair{{1, 8}, {50, 7}, {14, 4}})
		expect.OK(t, win.UnlockAll())
	}
}

func fetchedShortPair(t *testing.T, world mpi.Comm) {
	expect.SkipOn(t, workaround.SplitPairsGarbled)
	type pair struct {
		Value int16
		Index int32
	}
	_, win := expect.Must2(world.WinAllocate(8, 8, mpi.Info{}))(t)
	first, second, got := pair{1, 1 << 20}, pair{2, 1 << 21}, [3]pair{}
	for k, op := range []mpi.Op{mpi.Replace, mpi.Maxloc, mpi.NoOp} {
		expect.OK(t, errors.Join(win.Fence(0), win.FetchAndOp(mpi.Ptr([]*pair{&first, &second, &first}[k]), mpi.Ptr(&got[k]), 1-world.Rank(), 0, op)))
	}
	expect.OK(t, errors.Join(win.Fence(0), win.Free()))
	expect.Equal(t, got[1:], []pair{first, second})
}

// Each round ends in another way, and the data must be there by then.
func paddedPartitions(t *testing.T, world mpi.Comm) {
	const n = 12
	data := make([]reading, n)
	if world.Rank() == 0 {
		request := scoped(expect.MustIfSupported(world.PsendInit(mpi.Slice(data), 6, 1, 0, mpi.Info{}))(t), nil)(t)
		for round := range 3 {
			expect.OK(t, request.Start())
			copy(data, readings(n, 100*round))
			expect.OK(t, errors.Join(request.PreadyRange(2, 4), request.PreadyList([]int{5, 0}), request.Pready(1)))
			expect.Must(request.Wait())(t)
		}
		return
	}
	request := scoped(expect.MustIfSupported(world.PrecvInit(mpi.Slice(data), 6, 0, 0, mpi.Info{}))(t), nil)(t)
	for round, isOver := range []func() bool{
		func() bool { return expect.Must(request.Parrived(5))(t) },
		func() bool { done, _ := expect.Must2(request.GetStatus())(t); return done },
		func() bool { done, _ := expect.Must2(request.Test())(t); return done },
	} {
		expect.OK(t, request.Start())
		for !isOver() {
			runtime.Gosched()
		}
		expect.Equal(t, data[10:], readings(n, 100*round)[10:])
		expect.Must(request.Wait())(t)
		expect.Equal(t, data, readings(n, 100*round))
	}
	clear(data)
	expect.Must2(request.GetStatus())(t)
	expect.Equal(t, data, make([]reading, n))
}

// From four ranks, the trees of Gather and Scatter have an inner one, which forwards packed data.
func TestLongBuffersOfPaddedStructs(t *testing.T) {
	const ranks = 5
	mpitest.Run(t, ranks, func(t *testing.T, world mpi.Comm) {
		const n = 30_000
		rank, counts := world.Rank(), slices.Repeat([]int{n}, ranks)
		blocks := func(from func(k int) int) (all []reading) {
			for k := range ranks {
				all = append(all, readings(n, from(k))...)
			}
			return all
		}
		wait := func(request mpi.Request, err error) { expect.Must(expect.Must(request, err)(t).Wait())(t) }
		expectSame := func(call string, got, want []reading) {
			if !slices.Equal(got, want) {
				t.Errorf("%s gave other structs", call)
			}
		}
		whole, own, gathered := blocks(func(k int) int { return k }), make([]reading, n), make([]reading, ranks*n)
		wait(world.Iscatter(mpi.Slice(whole), mpi.Slice(own), 0))
		expectSame("Iscatter", own, readings(n, rank))
		if wait(world.Igather(mpi.Slice(own), mpi.Slice(gathered), 0)); rank == 0 {
			expectSame("Igather", gathered, whole)
		}
		rows, columns := blocks(func(k int) int { return ranks*rank + k }), blocks(func(k int) int { return ranks*k + rank })
		exchanged := slices.Clone(rows)
		expect.OK(t, world.Alltoall(mpi.InPlace, mpi.Slice(exchanged)))
		expectSame("Alltoall", exchanged, columns)
		expect.OK(t, world.Alltoallv(mpi.InPlace, nil, nil, mpi.Slice(exchanged), counts, nil))
		expectSame("Alltoallv", exchanged, rows)
		expect.Must(world.SendrecvReplace(mpi.Slice(own), (rank+ranks-1)%ranks, 0, (rank+1)%ranks, 0))(t)
		expectSame("SendrecvReplace", own, readings(n, (rank+1)%ranks))
		greatest := make([]reading, 1100) // for which Intel MPI picks a faulty algorithm
		if expect.OK(t, world.Reduce(mpi.Slice(readings(1100, rank)), mpi.Slice(greatest), mpi.Maxloc, 1)); rank == 1 {
			expectSame("Reduce", greatest, readings(1100, ranks-1))
		}
	})
}
