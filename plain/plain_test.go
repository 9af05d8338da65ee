package plain_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/plain"
)

// An item has padding, and says where it came from and is going.
type item struct {
	From  int8
	Index float64
	To    int16
}

// part is what one rank has for another in a round. Some are empty, and some too long to go eagerly.
func part(round, from, to int) []item {
	items := make([]item, []int{0, 1, 7, 0, 5000}[rand.New(rand.NewSource(int64(100*round+10*from+to))).Intn(5)])
	for k := range items {
		items[k] = item{int8(from), float64(k), int16(to)}
	}
	return items
}

func dealt(comm mpi.Comm, round int) (data []item, counts []int) {
	for to := range comm.Size() {
		items := part(round, comm.Rank(), to)
		data, counts = append(data, items...), append(counts, len(items))
	}
	return data, counts
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %.80s, want %.80s", fmt.Sprint(got), fmt.Sprint(want))
	}
}

// holds checks all the views of Parts. A rank whose part is nil must be left out.
func holds(t *testing.T, comm mpi.Comm, got *plain.Parts[item], of func(rank int) []item) {
	t.Helper()
	var data []item
	var ranks, counts, yielded []int
	for rank := range comm.Size() {
		if want := of(rank); want != nil {
			data, ranks, counts = append(data, want...), append(ranks, rank), append(counts, len(want))
		}
		if !slices.Equal(got.Of(rank), of(rank)) {
			t.Errorf("the part of rank %d is wrong", rank)
		}
	}
	for rank, items := range got.All() {
		if yielded = append(yielded, rank); !slices.Equal(items, of(rank)) || cap(items) != len(items) {
			t.Errorf("the part yielded for rank %d is wrong", rank)
		}
	}
	if !slices.Equal(got.Data, data) || !slices.Equal(got.Ranks, ranks) || !slices.Equal(yielded, ranks) || !slices.Equal(got.Counts, counts) {
		t.Errorf("got counts %v from %v, want %v from %v, or the data is wrong", got.Counts, got.Ranks, counts, ranks)
	}
}

func TestThreeRanks(t *testing.T) {
	mpitest.Run(t, 3, func(t *testing.T, world mpi.Comm) {
		t.Run("results", func(t *testing.T) { testResults(t, world) })
		t.Run("one rank", func(t *testing.T) { testResults(t, mpi.CommSelf) })
		t.Run("large counts", func(t *testing.T) {
			*plain.IntLimit = 10
			testResults(t, world)
			*plain.IntLimit = math.MaxInt32
		})
		t.Run("reductions", func(t *testing.T) { testReductions(t, world) })
		t.Run("sending the result", func(t *testing.T) { testSendingTheResult(t, world) })
		t.Run("bad arguments", func(t *testing.T) { testBadArguments(t, world) })
		t.Run("Recv", func(t *testing.T) { testRecv(t, world) })
	})
}

func testResults(t *testing.T, comm mpi.Comm) {
	var (
		me    = comm.Rank()
		parts *plain.Parts[item]
		items []item
	)
	for round := range 4 {
		root := round % comm.Size()
		data, counts := dealt(comm, round)
		toMe := func(from int) []item { return part(round, from, me) }
		first := func(from int) []item { return part(round, from, 0) }

		parts = must(plain.Alltoall(comm, data, counts, parts))
		holds(t, comm, parts, toMe)
		parts = must(plain.Allgather(comm, first(me), parts))
		holds(t, comm, parts, first)
		if parts = must(plain.Gather(comm, first(me), root, parts)); me == root {
			holds(t, comm, parts, first)
		} else {
			holds(t, comm, parts, func(int) []item { return nil })
		}
		items = must(plain.Scatter(comm, data, counts, root, items))
		equal(t, slices.Equal(items, toMe(root)), true)
		equal(t, slices.Equal(must(plain.Bcast(comm, first(me), root)), first(root)), true)

		addressed := map[int][]item{}
		for to := range comm.Size() {
			addressed[to] = part(round, me, to)
		}
		for range 2 { // back to back, when a quick rank's next message could be taken for this one's
			parts = must(plain.Exchange(comm, addressed, parts))
			holds(t, comm, parts, func(from int) []item { return append([]item(nil), toMe(from)...) })
		}
	}
}

func testReductions(t *testing.T, comm mpi.Comm) {
	me := comm.Rank()
	equal(t, must(plain.Allreduce(comm, me+1, mpi.Sum)), 6)
	equal(t, must(plain.Reduce(comm, float32(me), mpi.Max, 1)), []float32{0, 2, 0}[me])
	equal(t, must(plain.Scan(comm, int8(me+2), mpi.Prod)), []int8{2, 6, 24}[me])
	equal(t, must(plain.Exscan(comm, me+2, mpi.Prod)), []int{0, 2, 6}[me])
	equal(t, must(plain.Allreduce(comm, me == 1, mpi.Lor)), true)
	type located struct {
		Value float64
		Rank  int32
	}
	equal(t, must(plain.Allreduce(comm, located{float64(me % 2), int32(me)}, mpi.Maxloc)), located{1, 1})
	if _, err := plain.Allreduce(comm, "text", mpi.Sum); !errors.Is(err, mpi.ErrType) {
		t.Errorf("got %v", err)
	}
}

func testSendingTheResult(t *testing.T, comm mpi.Comm) {
	data, counts := dealt(comm, 1)
	parts := must(plain.Alltoall(comm, data, counts, nil))
	parts = must(plain.Alltoall(comm, parts.Data, parts.Counts, parts))
	holds(t, comm, parts, func(to int) []item { return part(1, comm.Rank(), to) })

	me, next := comm.Rank(), (comm.Rank()+1)%3
	ring := must(plain.Exchange(comm, map[int][]int{next: slices.Repeat([]int{me}, 10_000)}, nil))
	for range 2 {
		ring = must(plain.Exchange(comm, map[int][]int{next: ring.Data}, ring))
	}
	equal(t, ring.Data, slices.Repeat([]int{me}, 10_000))
	all := []int{7, 8, 9}
	equal(t, must(plain.Scatter(comm, all, []int{1, 1, 1}, 2, all)), []int{7 + me})
}

func failure[T any](_ T, err error) error { return err }

// Rank 1 alone makes each mistake. All ranks get an error, and the next call works.
func testBadArguments(t *testing.T, comm mpi.Comm) {
	wrong, three, ones := comm.Rank() == 1, []int{1, 2, 3}, []int{1, 1, 1}
	either := func(bad, good int) int { return map[bool]int{true: bad, false: good}[wrong] }
	check := func(err error, class mpi.ErrorCode, blamed bool) {
		t.Helper()
		if blamed && !wrong {
			class = mpi.ErrArg
		}
		if !errors.Is(err, class) || blamed && !wrong && !strings.Contains(err.Error(), "rank 1") {
			t.Errorf("got %v, want %v", err, class)
		}
		equal(t, must(plain.Allgather(comm, []int{comm.Rank()}, nil)).Data, []int{0, 1, 2})
	}
	for _, counts := range [][]int{nil, {1, 2}, {2, -1, 2}, {1, 1, 2}, {1, 1, 0}, {math.MaxInt, math.MaxInt, 5}} {
		if !wrong {
			counts = ones
		}
		check(failure(plain.Alltoall(comm, three, counts, nil)), mpi.ErrCount, true)
		check(failure(plain.Scatter(comm, three, counts, 1, nil)), mpi.ErrCount, true)
	}
	check(failure(plain.Bcast(comm, three, either(3, 0))), mpi.ErrRoot, true)
	check(failure(plain.Reduce(comm, 1, mpi.Sum, either(-1, 0))), mpi.ErrRoot, true)
	check(failure(plain.Gather(comm, three, either(2, 0), nil)), mpi.ErrRoot, false)
	check(failure(plain.Exchange(comm, map[int][]int{1: three, either(3, 0): three}, nil)), mpi.ErrRank, true)
	if wrong {
		check(failure(plain.Allgather(comm, []string{"a"}, nil)), mpi.ErrType, true)
		check(failure(plain.Allgather(comm, []int32{1}, nil)), mpi.ErrType, false)
		check(failure(plain.Bcast(comm, []int32{1}, 0)), mpi.ErrType, false)
		check(failure(plain.Exchange(comm, map[int][]int32{0: {1, 2}}, nil)), mpi.ErrType, false)
	} else {
		check(failure(plain.Allgather(comm, three, nil)), mpi.ErrType, true)
		check(failure(plain.Allgather(comm, three, nil)), mpi.ErrType, false)
		check(failure(plain.Bcast(comm, three, 0)), mpi.ErrType, false)
		check(failure(plain.Exchange(comm, map[int][]int{1: three}, nil)), mpi.ErrType, false)
	}
	check(failure(plain.Allgather(mpi.Comm{}, three, nil)), mpi.ErrComm, false)
	check(failure(plain.Allgather(comm, []struct{}{{}}, nil)), mpi.ErrType, false)
}

func testRecv(t *testing.T, comm mpi.Comm) {
	got, status, err := plain.Recv(comm, mpi.ProcNull, 0, []int32{1})
	if len(got) != 0 || status.Source != mpi.ProcNull || err != nil {
		t.Errorf("got %v, %v and %v", got, status, err)
	}
	sizes := []int{3, 0, 100_000, 2}
	switch comm.Rank() {
	case 1:
		equal(t, comm.Send(mpi.Slice([]byte{1, 2, 3}), 0, 9), nil)
		for tag, n := range sizes {
			equal(t, comm.Send(mpi.Slice(slices.Repeat([]int32{int32(n)}, n)), 0, tag), nil)
		}
	case 0:
		if _, status, err := plain.Recv(comm, 1, mpi.AnyTag, got); !errors.Is(err, mpi.ErrType) || status.Tag != 9 {
			t.Errorf("got %v and %v", status, err)
		}
		for tag, n := range sizes {
			got, status, err = plain.Recv(comm, mpi.AnySource, mpi.AnyTag, got)
			if err != nil || status.Source != 1 || status.Tag != tag || !slices.Equal(got, slices.Repeat([]int32{int32(n)}, n)) {
				t.Errorf("got %d numbers, %v and %v", len(got), status, err)
			}
		}
	}
}

func TestBlocks(t *testing.T) {
	for _, n := range []int{0, 1, 2, 5, 6, 7, 100, math.MaxInt} {
		for ranks := 1; ranks < 8; ranks++ {
			next := 0
			for rank := range ranks {
				from, to := plain.Block(n, ranks, rank)
				if extra := to - from - n/ranks; from != next || extra < 0 || extra > 1 {
					t.Errorf("block %d of %d in %d is %d to %d", rank, ranks, n, from, to)
				}
				if next = to; from < to && (plain.Owner(n, ranks, from) != rank || plain.Owner(n, ranks, to-1) != rank) {
					t.Errorf("items %d to %d of %d are not owned by %d of %d", from, to, n, rank, ranks)
				}
			}
			equal(t, next, n)
		}
	}
}

// The peer makes the calls that docs/values.md lists.
func TestBesideC(t *testing.T) {
	program := mpitest.Build(t, "./testdata/peer")
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		peer := lib.C(t).Build(t, "testdata/peer.c")
		if result := lib.Exec(t, mpitest.Job{}, "-n", "1", program, ":", "-n", "1", peer); result.ExitCode != 0 {
			t.Error(result.Output)
		}
	})
}

func TestMoreThanTwoGiB(t *testing.T) {
	if os.Getenv("MPIGEN_TEST_HUGE") == "" {
		t.Skip("set MPIGEN_TEST_HUGE=1 to run this; it needs 7 GB of memory")
	}
	const size = 1<<31 + 100
	mpitest.Run(t, 2, func(t *testing.T, world mpi.Comm) {
		mine := []byte{4}
		if world.Rank() == 0 {
			mine = make([]byte, size)
			mine[0], mine[1<<30], mine[size-1] = 1, 2, 3
		}
		all := must(plain.Allgather(world, mine, nil))
		equal(t, all.Counts, []int{size, 1})
		equal(t, []byte{all.Data[0], all.Data[1<<30], all.Data[size-1], all.Data[size]}, []byte{1, 2, 3, 4})
		all = must(plain.Alltoall(world, mine, []int{len(mine) - 1, 1}, all))
		equal(t, all.Data[len(all.Data)-2:], [][]byte{{0, 0}, {3, 4}}[world.Rank()])
	})
}
