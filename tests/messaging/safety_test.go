package messaging_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/mpigen/mpigen/generated/mpi"
	. "github.com/mpigen/mpigen/tests/internal/expect"
)

func TestMemoryAndResults(t *testing.T) {
	run(t, 2, boolsInMessages, boolsInStructs, overlappingMessages, slicesOfOtherNumbers, closuresGetCopies, typesFreedAfterOperations,
		nullPartitions,
		inEachForm(boolsInCollectives, overlappingCollectives, overlappingBlocks, partsOfOneArray, mismatchedBlocks, operationsOnLayouts, nothingToMove))
}

func bytesOf[T any](elements []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&elements[0])), len(elements)*int(unsafe.Sizeof(elements[0])))
}

var wild, tamed = []byte{0, 200, 2, 1, 0, 0, 0, 0, 255}, []byte{0, 1, 1, 1, 0, 0, 0, 0, 1}

func boolsInMessages(t *testing.T, world mpi.Comm) {
	peer, flags := 1-world.Rank(), make([]bool, len(wild))
	persistent := own(world.RecvInit(mpi.Slice(flags), peer, 0))(t)
	posted := func() mpi.Request { return Must(world.Irecv(mpi.Slice(flags), peer, 0))(t) }
	started := func() mpi.Request { OK(t, persistent.Start()); return persistent }
	// looked checks the bools as soon as look has said that they are there.
	looked := func(r mpi.Request, look func(mpi.Request)) {
		look(r)
		Equal(t, bytesOf(flags), tamed)
		wait(t, r)
	}
	status := func(r mpi.Request) { until(t, func() bool { done, _, _ := r.GetStatus(); return done }) }
	for _, receive := range []func(){
		func() { Must(world.Recv(mpi.Slice(flags), peer, 0))(t) },
		func() { Must(world.Recv(mpi.SliceAs(flags, len(flags), mpi.Byte), peer, 0))(t) },
		func() { m, _ := Must2(world.Mprobe(peer, 0))(t); Must(m.Mrecv(mpi.Slice(flags)))(t) },
		func() { Must(posted().Wait())(t) },
		func() { Must(posted().WaitContext(t.Context()))(t) },
		func() { looked(posted(), func(r mpi.Request) { <-r.Done() }) },
		func() { looked(posted(), status) },
		func() { wait(t, started()) },
		func() { Must2(mpi.Waitany([]mpi.Request{started()}))(t) },
		func() { looked(started(), status) },
	} {
		clear(flags)
		send := Must(world.Isend(mpi.Slice(wild), peer, 0))(t)
		receive()
		Equal(t, bytesOf(flags), tamed)
		wait(t, send)
	}
	clear(flags)
	Must(world.Unpack(wild, 0, mpi.Slice(flags)))(t)
	Equal(t, bytesOf(flags), tamed)
}

func boolsInStructs(t *testing.T, world mpi.Comm) {
	type cell struct {
		Level uint8
		Alive [2]bool
		Age   uint8
	}
	peer, sent := 1-world.Rank(), mpi.Slice([]byte{7, 7, 0, 7, 9, 0, 9, 9})
	for _, as := range []func([]cell) mpi.Buffer{mpi.Slice[cell], func(cells []cell) mpi.Buffer { return mpi.SliceAs(cells, 8, mpi.Byte) }} {
		cells := make([]cell, 2)
		Must(world.Sendrecv(sent, peer, 0, as(cells), peer, 0))(t)
		Equal(t, bytesOf(cells), []byte{7, 1, 0, 7, 9, 0, 1, 9})
	}
}

func boolsInCollectives(t *testing.T, f form) {
	flags := make([]bool, len(wild))
	f.do("Bcast", at(f, 0, mpi.Slice(slices.Clone(wild)), mpi.Slice(flags)), 0)
	Equal(t, bytesOf(flags), at(f, 0, make([]byte, len(wild)), tamed))
	clear(flags)
	f.do("Allgatherv", mpi.Slice([]byte{200, 0}), mpi.Slice(flags), []int{2, 2}, []int{7, 1})
	Equal(t, bytesOf(flags), []byte{0, 1, 0, 0, 0, 0, 0, 1, 0})
	flags = []bool{true, false}
	f.do("Allreduce", mpi.InPlace, mpi.SliceAs(flags, 2, mpi.Uint8T), mpi.Sum)
	Equal(t, bytesOf(flags), []byte{1, 0})
}

func overlappingMessages(t *testing.T, world mpi.Comm) {
	peer, grid, column := 1-world.Rank(), sequence(100*world.Rank(), 12), committed(mpi.Int64T.Vector(3, 1, 4))(t)
	exchange := func(send, recv mpi.Buffer) error { return errorOf(world.Sendrecv(send, peer, 0, recv, peer, 0)) }
	Is(t, exchange(mpi.Slice(grid[:4]), mpi.Slice(grid[3:])), mpi.ErrBuffer)
	Is(t, exchange(mpi.Slice(grid[3:]), mpi.Slice(grid[:4])), mpi.ErrBuffer)
	Is(t, exchange(mpi.SliceAs(grid, 1, column), mpi.Slice(grid[8:11])), mpi.ErrBuffer)
	Is(t, mpi.ReduceLocal(mpi.Slice(grid[:4]), mpi.Slice(grid[1:]), mpi.Sum), mpi.ErrBuffer)
	Is(t, errorOf(world.Pack(mpi.Slice(grid[:2]), bytesOf(grid), 8)), mpi.ErrBuffer)
	if _, err := world.Isendrecv(mpi.Slice(grid[:4]), peer, 0, mpi.Slice(grid[3:]), peer, 0); !errors.Is(err, errors.ErrUnsupported) {
		Is(t, err, mpi.ErrBuffer)
	}
	for range 2 { // the second time, the answer is remembered
		OK(t, exchange(mpi.SliceAs(grid[1:], 1, column), mpi.SliceAs(grid, 1, column)))
		Is(t, exchange(mpi.SliceAs(grid, 1, column), mpi.SliceAs(grid, 1, column)), mpi.ErrBuffer)
	}
	Equal(t, []int{grid[0], grid[4], grid[8]}, []int{100*peer + 1, 100*peer + 5, 100*peer + 9})
	OK(t, errorOf(world.Sendrecv(mpi.Slice(grid), mpi.ProcNull, 0, mpi.Slice(grid), mpi.ProcNull, 0)))
}

func overlappingCollectives(t *testing.T, f form) {
	x, ones, types := blanks(8), []int{1, 1}, []mpi.Datatype{mpi.Int64T, mpi.Int64T}
	low, high := mpi.Slice(x[:2]), mpi.Slice(x[1:5])
	for method, arguments := range map[string][]any{
		"Allreduce": {low, high, mpi.Sum}, "Scan": {high, mpi.Slice(x), mpi.Sum}, "Reduce": {low, high, mpi.Sum, f.Rank()},
		"ReduceScatterBlock": {low, high, mpi.Sum}, "ReduceScatter": {low, high, ones, mpi.Sum},
		"Allgather": {low, high}, "Gather": {low, high, f.Rank()}, "Scatter": {low, high, f.Rank()}, "Alltoall": {low, high},
		"Allgatherv": {mpi.Slice(x[3:4]), high, ones, []int{0, 2}}, "Scatterv": {mpi.Slice(x), ones, []int{1, 7}, high, f.Rank()},
		"Alltoallv": {low, ones, packed, high, ones, packed}, "Alltoallw": {low, ones, packed, types, high, ones, packed, types},
	} {
		if err := f.try(method, arguments...); !errors.Is(err, mpi.ErrBuffer) || !strings.Contains(err.Error(), "overlap") {
			t.Errorf("%s: got %v", method, err)
		}
	}
}

func overlappingBlocks(t *testing.T, f form) {
	in, out, twos, types := mpi.Slice(blanks(4)), mpi.Slice(blanks(8)), []int{2, 2}, []mpi.Datatype{mpi.Int64T, mpi.Int64T}
	own := mpi.Slice(blanks(2))
	for method, arguments := range map[string][]any{
		"Allgatherv": {own, out, twos, []int{0, 1}}, "Gatherv": {own, out, twos, []int{3, 2}, f.Rank()},
		"Alltoallv": {in, twos, packed, out, twos, []int{0, 0}}, "Alltoallw": {in, twos, packed, types, out, twos, []int{0, 8}, types},
	} {
		if err := f.try(method, arguments...); !errors.Is(err, mpi.ErrBuffer) || !strings.Contains(err.Error(), "overlap") {
			t.Errorf("%s: got %v", method, err)
		}
	}
	// Blocks may come in any order, and columns interleave.
	r, got := f.Rank(), blanks(4)
	f.do("Allgatherv", mpi.Slice([]int{r, r}), mpi.Slice(got), twos, []int{2, 0})
	Equal(t, got, []int{1, 1, 0, 0})
	column := committed(committed(mpi.Int64T.Vector(2, 1, 2))(t).CreateResized(0, 8))(t)
	f.do("Allgatherv", mpi.Slice([]int{r, r}), mpi.SliceAs(got, 2, column), []int{1, 1}, []int{0, 1})
	Equal(t, got, []int{0, 1, 0, 1})
}

func partsOfOneArray(t *testing.T, f form) {
	r, ones := f.Rank(), []int{1, 1}
	x := []int{r + 1, 0, 0}
	f.do("Allgatherv", mpi.Slice(x[:1]), mpi.Slice(x), ones, []int{1, 2})
	Equal(t, x, []int{r + 1, 1, 2})
	x = []int{10 + r, 0, 20 + r, 0}
	f.do("Alltoallv", mpi.Slice(x), ones, []int{0, 2}, mpi.Slice(x), []int{1, 1}, []int{1, 3})
	Equal(t, x, []int{10 + r, 10 + 10*r, 20 + r, 11 + 10*r})
	x, types := []int{10 + r, 0, 20 + r, 0}, []mpi.Datatype{mpi.Int64T, mpi.Int64T}
	f.do("Alltoallw", mpi.Slice(x), ones, []int{0, 16}, types, mpi.Slice(x), []int{1, 1}, []int{8, 24}, types)
	Equal(t, x, []int{10 + r, 10 + 10*r, 20 + r, 11 + 10*r})
	x = []int{r + 1, 0, 0}
	f.do("Allgather", mpi.Slice(x[:1]), mpi.SliceAs(x, 2, committed(mpi.Int64T.CreateHindexed([]int{1}, []int{8}))(t)))
	Equal(t, x, []int{r + 1, 1, 2})
	x = []int{0, r + 1}
	f.do("Allreduce", mpi.Slice(x[1:]), mpi.Slice(x), mpi.Sum)
	Equal(t, x, []int{3, r + 1})
}

func mismatchedBlocks(t *testing.T, f form) {
	type mixed struct {
		N int64
		X float64
	}
	type swapped struct {
		X float64
		N int64
	}
	reals, ints, ones := func(n int) mpi.Buffer { return mpi.Slice(make([]float64, n)) }, mpi.Slice(blanks(2)), []int{1, 1}
	for method, arguments := range map[string][]any{
		"Allgather": {reals(1), ints}, "Gather": {reals(1), ints, f.Rank()}, "Scatter": {reals(2), ints, f.Rank()}, "Alltoall": {reals(2), ints},
		"Allgatherv": {reals(1), ints, ones, packed}, "Scatterv": {reals(2), ones, packed, ints, f.Rank()},
		"Alltoallv": {reals(2), ones, packed, ints, ones, packed},
		"Alltoallw": {ints, ones, packed, []mpi.Datatype{mpi.Int, mpi.Int}, mpi.Slice(blanks(2)), ones, packed, []mpi.Datatype{mpi.Int, mpi.Int}},
	} {
		if err := f.try(method, arguments...); !errors.Is(err, mpi.ErrType) {
			t.Errorf("%s: got %v", method, err)
		}
	}
	Is(t, f.try("Allgather", mpi.Slice([]mixed{{}}), mpi.Slice(make([]swapped, 2))), mpi.ErrType)
	f.do("Allgather", mpi.Slice([]mixed{{}, {}}), mpi.Slice(make([][2]mixed, 2)))
	f.do("Allgather", reals(1), mpi.Slice(make([]byte, 16)))
	f.do("Allgather", mpi.SliceAs([]int{1}, 1, mpi.Long), ints)
}

func slicesOfOtherNumbers(t *testing.T, world mpi.Comm) {
	type record struct {
		N int
		X float64
	}
	send := func(b mpi.Buffer) error { return world.Send(b, mpi.ProcNull, 0) }
	halves := committed(mpi.TypeCreateStruct([]int{1, 1}, []int{0, 8}, []mpi.Datatype{mpi.Int, mpi.Double}))(t)
	Is(t, world.Allreduce(mpi.InPlace, mpi.SliceAs(blanks(2), 2, mpi.Int), mpi.Sum), mpi.ErrType)
	Is(t, send(mpi.SliceAs(blanks(4), 1, committed(mpi.Int.Vector(2, 1, 2))(t))), mpi.ErrType)
	Is(t, send(mpi.SliceAs(blanks(1), 1, mpi.Double)), mpi.ErrType)
	Is(t, send(mpi.SliceAs([]record{{}}, 1, halves)), mpi.ErrType)
	OK(t, errors.Join(send(mpi.SliceAs(blanks(1), 1, mpi.Long)), send(mpi.SliceAs(blanks(1), 8, mpi.Packed)),
		send(mpi.SliceAs(make([]byte, 8), 1, mpi.Double)), send(mpi.SliceAs([]complex128{0}, 2, mpi.Double)),
		send(mpi.SliceAs([]record{{}}, 1, mpi.Int64T)), send(mpi.SliceAs(make([]uint64, 2), 1, halves))))
}

func addAll(in, inout []int) {
	for k := range in {
		inout[k] += in[k]
	}
}

func operationsOnLayouts(t *testing.T, f form) {
	add := own(mpi.OpCreate(addAll, true))(t)
	column := own(mpi.Int64T.Vector(3, 1, 4))(t)
	for _, c := range []struct {
		datatype mpi.Datatype
		count    int
		summed   []int
	}{
		{committed(mpi.Int64T.CreateSubarray([]int{3, 4}, []int{1, 2}, []int{1, 1}, mpi.OrderC))(t), 1, []int{5, 6}},
		{committed(column.Dup())(t), 1, []int{0, 4, 8}},
		{committed(column.CreateResized(0, 8))(t), 2, []int{0, 4, 8, 1, 5, 9}},
		{committed(own(mpi.Int64T.CreateHindexed([]int{1}, []int{16}))(t).CreateResized(0, 24))(t), 4, []int{2, 5, 8, 11}},
	} {
		got, want := blanks(12), blanks(12)
		for _, k := range c.summed {
			want[k] = 2*k + 100
		}
		f.do("Allreduce", mpi.SliceAs(sequence(100*f.Rank(), 12), c.count, c.datatype), mpi.SliceAs(got, c.count, c.datatype), add)
		Equal(t, got, want)
	}
}

func closuresGetCopies(t *testing.T, world mpi.Comm) {
	const n = 1 << 20 // which the library maps and unmaps
	var kept [][]int
	keep := own(mpi.OpCreate(func(in, inout []int) { addAll(in, inout); kept = append(kept[:0], in, inout) }, true))(t)
	got := make([]int, n)
	OK(t, world.Allreduce(mpi.Slice(sequence(0, n)), mpi.Slice(got), keep))
	for _, argument := range kept {
		clear(argument)
	}
	Equal(t, slices.IndexFunc(got[1:], func(sum int) bool { return sum == 0 }), -1)
	Equal(t, got[n-1], 2*(n-1))
}

func typesFreedAfterOperations(t *testing.T, world mpi.Comm) {
	deleted, add := 0, own(mpi.OpCreate(addAll, true))(t)
	key := own(mpi.TypeCreateKeyval(nil, func(mpi.Datatype, mpi.TypeKeyval, any) error { deleted++; return nil }))(t)
	for round := range 2 {
		pair := committed(mpi.Int64T.Contiguous(2))(t)
		OK(t, errors.Join(pair.SetAttr(key, round), world.Allreduce(mpi.InPlace, mpi.SliceAs(blanks(2), 1, pair), add), pair.Free()))
		Equal(t, deleted, round+1)
	}
}

func nothingToMove(t *testing.T, f form) {
	r, got, zeros := f.Rank(), blanks(1), []int{0, 0}
	for _, op := range []mpi.Op{mpi.Sum, mpi.Land, mpi.Maxloc} {
		f.do("Allreduce", none, none, op)
		f.do("Reduce", none, none, op, 0)
		f.do("ReduceScatter", none, none, zeros, op)
	}
	f.do("Exscan", mpi.Slice([]int{4}), at(f, 0, none, mpi.Slice(got)), mpi.Sum)
	Equal(t, got, at(f, 0, blanks(1), []int{4}))
	pair := blanks(1 + r)
	f.do("Exscan", mpi.Slice([]int{4, 5}), mpi.Slice(pair), mpi.Sum)
	Equal(t, pair, at(f, 0, blanks(1), []int{4, 5}))
	for _, far := range []int{1 << 20, -1 << 20, 1 << 40, math.MaxInt} {
		f.do("Allgatherv", at(f, 0, mpi.Slice([]int{far}), none), mpi.Slice(got), []int{1, 0}, []int{0, far})
		Equal(t, got, []int{far})
	}
	f.do("Scatterv", mpi.Slice([]int{5}), []int{0, 1}, []int{1 << 40, 0}, at(f, 0, none, mpi.Slice(got)), 0)
	Equal(t, got[0] == 5, r == 1)
}

func nullPartitions(t *testing.T, world mpi.Comm) {
	send := own(world.PsendInit(mpi.Slice(blanks(2)), 2, mpi.ProcNull, 0, mpi.InfoNull))(t)
	recv := own(world.PrecvInit(mpi.Slice(blanks(2)), 2, mpi.ProcNull, 0, mpi.InfoNull))(t)
	Equal(t, Must(mpi.RequestNull.Parrived(0))(t) && Must(recv.Parrived(0))(t), true)
	for range 2 {
		OK(t, errors.Join(send.Start(), recv.Start(), send.Pready(0), send.PreadyList([]int{1})))
		Equal(t, Must(recv.Parrived(1))(t), true)
		wait(t, send, recv)
	}
}

func checksAllocateNothing(t *testing.T, world mpi.Comm) {
	peer, grid, flags, ones := 1-world.Rank(), blanks(12), make([]bool, 4), []int{1, 1}
	column, add := committed(mpi.Int64T.Vector(3, 1, 4))(t), own(mpi.OpCreate(addAll, true))(t)
	even, odd := []int{0, 2}, []int{1, 3}
	allocatesNothing(t, map[string]func(){
		"bools": func() { _, _ = world.Sendrecv(mpi.Slice(flags[:2]), peer, 0, mpi.Slice(flags[2:]), peer, 0) },
		"columns": func() {
			_, _ = world.Sendrecv(mpi.SliceAs(grid[1:], 1, column), peer, 0, mpi.SliceAs(grid, 1, column), peer, 0)
		},
		"blocks":  func() { _ = world.Alltoallv(mpi.Slice(grid), ones, even, mpi.Slice(grid), ones, odd) },
		"closure": func() { _ = world.Allreduce(mpi.InPlace, mpi.SliceAs(grid, 1, column), add) },
		"Exscan":  func() { _ = world.Exscan(mpi.Slice(grid[:1]), mpi.Slice(grid[1:][:world.Rank()]), mpi.Sum) },
	})
}
