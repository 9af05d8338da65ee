package messaging_test

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/workaround"
	. "github.com/mpigen/mpigen/tests/internal/expect"
)

func TestReductions(t *testing.T) {
	run(t, 3, inEachForm(reduce, scans, reduceScatter, orderedOperation, reductionGuards), predefinedOperations, numbersOfEachType,
		compositeElements, paddedElements, manyOperations, operationFreedInFlight, operationOnDerivedTypes, panickingOperation, operationGuards)
}

func reduce(t *testing.T, f form) {
	mine, want := []int{f.Rank(), 1 << 40}, []int{3, 3 << 40}
	in := blanks(3)
	f.do("Reduce", mpi.Slice(mine), at(f, 1, mpi.Slice(in), none), mpi.Sum, 1)
	Equal(t, in, at(f, 1, append(want, blank), blanks(3)))
	in = blanks(3)
	f.do("Allreduce", mpi.Slice(mine), mpi.Slice(in), mpi.Sum)
	Equal(t, in, append(want, blank))

	in = slices.Clone(mine)
	f.do("Reduce", at(f, 2, mpi.InPlace, mpi.Slice(in)), at(f, 2, mpi.Slice(in), none), mpi.Sum, 2)
	Equal(t, in, at(f, 2, want, mine))
	f.do("Allreduce", mpi.InPlace, mpi.Slice(mine), mpi.Sum)
	Equal(t, mine, want)
}

func scans(t *testing.T, f form) {
	r := f.Rank()
	mine, got := r+1, blank
	f.do("Scan", mpi.Ptr(&mine), mpi.Ptr(&got), mpi.Sum)
	Equal(t, got, []int{1, 3, 6}[r])
	f.do("Scan", mpi.InPlace, mpi.Ptr(&got), mpi.Sum)
	Equal(t, got, []int{1, 4, 10}[r])

	// What rank 0 gets is undefined.
	f.do("Exscan", mpi.Ptr(&mine), mpi.Ptr(&got), mpi.Sum)
	Equal(t, got, []int{got, 1, 3}[r])
	f.do("Exscan", mpi.InPlace, mpi.Ptr(&mine), mpi.Sum)
	Equal(t, mine, []int{mine, 1, 3}[r])
}

func reduceScatter(t *testing.T, f form) {
	r := f.Rank()
	out, in := sequence(r, 6), blanks(3)
	want := []int{6*r + 3, 6*r + 6}
	f.do("ReduceScatterBlock", mpi.Slice(out), mpi.Slice(in), mpi.Sum)
	Equal(t, in, append(want, blank))
	f.do("ReduceScatterBlock", mpi.InPlace, mpi.Slice(out), mpi.Sum)
	Equal(t, out[:2], want)

	out, in, want = sequence(r, 3), blanks(r), [][]int{{}, {3}, {6, 9}}[r]
	f.do("ReduceScatter", mpi.Slice(out), mpi.Slice(in), ramp, mpi.Sum)
	Equal(t, in, want)
	f.do("ReduceScatter", mpi.InPlace, mpi.Slice(out), ramp, mpi.Sum)
	Equal(t, out[:r], want)

	vectors, share := slices.Repeat([][2]int{{r, 1}}, 3), make([][2]int, r)
	f.do("ReduceScatter", mpi.Slice(vectors), mpi.Slice(share), ramp, mpi.Sum)
	Equal(t, share, slices.Repeat([][2]int{{3, 3}}, r))
}

// digits is a decimal numeral. Joining them is associative but not commutative, and the struct ends in padding.
type digits struct {
	Value  int
	Length int8
}

func join(in, inout []digits) {
	for k, right := range inout {
		inout[k] = digits{in[k].Value*int(math.Pow10(int(right.Length))) + right.Value, in[k].Length + right.Length}
	}
}

func orderedOperation(t *testing.T, f form) {
	r, op := f.Rank(), own(mpi.OpCreate(join, false))(t)
	out, all := mpi.Slice(slices.Repeat([]digits{{r + 1, 1}}, 3)), digits{123, 3}
	last := func(method string, n int, arguments ...any) digits {
		in := make([]digits, n)
		f.do(method, append([]any{out, mpi.Slice(in)}, arguments...)...)
		Equal(t, in[0], in[n-1])
		return in[n-1]
	}
	Equal(t, last("Allreduce", 3, op), all)
	Equal(t, last("Reduce", 3, op, 1), at(f, 1, all, digits{}))
	Equal(t, last("Scan", 3, op), []digits{{1, 1}, {12, 2}, all}[r])
	got := last("Exscan", 3, op)
	Equal(t, got, []digits{got, {1, 1}, {12, 2}}[r])
	Equal(t, last("ReduceScatterBlock", 1, op), all)
	Equal(t, last("ReduceScatter", 1, []int{1, 1, 1}, op), all)
	if !workaround.EmptyAllreduceAborts.On() {
		f.do("Allreduce", none, none, op)
	}
	f.do("Scan", mpi.Slice[digits](nil), none, op)
}

func reductionGuards(t *testing.T, f form) {
	ints := func(n int) mpi.Buffer { return mpi.Slice(blanks(n)) }
	same := ints(2)
	for _, method := range []string{"Allreduce", "Scan", "Exscan"} {
		if method != "Exscan" || f.Rank() > 0 { // where nothing is received, any buffer will do
			Is(t, f.try(method, ints(2), ints(1), mpi.Sum), mpi.ErrBuffer)
		}
		Is(t, f.try(method, same, same, mpi.Sum), mpi.ErrBuffer)
		Is(t, f.try(method, ints(2), mpi.InPlace, mpi.Sum), mpi.ErrBuffer)
		Is(t, f.try(method, ints(2), mpi.Slice(make([]float64, 2)), mpi.Sum), mpi.ErrType)
		Is(t, f.try(method, ints(2), mpi.Slice(make([]uint, 2)), mpi.Max), mpi.ErrType)
	}
	for _, op := range []mpi.Op{mpi.OpNull, mpi.Minloc, mpi.Replace, mpi.NoOp} {
		Is(t, f.try("Allreduce", ints(1), ints(1), op), mpi.ErrOp)
	}
	Is(t, f.try("Allreduce", mpi.InPlace, mpi.Slice([]float64{1}), mpi.Band), mpi.ErrOp)
	Is(t, f.try("Allreduce", mpi.InPlace, mpi.Slice([]complex64{1}), mpi.Max), mpi.ErrOp)
	Is(t, f.try("Allreduce", mpi.InPlace, mpi.Slice([]bool{true}), mpi.Sum), mpi.ErrOp)
	Is(t, f.try("Allreduce", mpi.InPlace, mpi.Slice([]particle{{}}), mpi.Sum), mpi.ErrOp)
	Is(t, f.try("Reduce", ints(2), none, mpi.Sum, f.Rank()), mpi.ErrBuffer)
	Is(t, f.try("Reduce", mpi.InPlace, ints(2), mpi.Sum, (f.Rank()+1)%3), mpi.ErrBuffer)
	Is(t, f.try("ReduceScatterBlock", ints(4), ints(2), mpi.Sum), mpi.ErrBuffer)
	Is(t, f.try("ReduceScatterBlock", ints(6), ints(1), mpi.Sum), mpi.ErrBuffer)
	Is(t, f.try("ReduceScatter", ints(6), ints(1), []int{2, 2, 2}, mpi.Sum), mpi.ErrBuffer)
	Is(t, f.try("ReduceScatter", ints(5), ints(2), []int{2, 2, 2}, mpi.Sum), mpi.ErrBuffer)
	Is(t, f.try("ReduceScatter", ints(6), ints(2), []int{2, 2}, mpi.Sum), mpi.ErrArg)
	Is(t, f.try("ReduceScatter", ints(6), ints(2), []int{2, 2, -2}, mpi.Sum), mpi.ErrCount)
}

// combines checks an operation on two values, in buffers long enough for vector instructions.
func combines[T comparable](t *testing.T, op mpi.Op, a, b, want T) {
	t.Helper()
	for _, n := range []int{1, 131} {
		inout := slices.Repeat([]T{b}, n)
		OK(t, mpi.ReduceLocal(mpi.Slice(slices.Repeat([]T{a}, n)), mpi.Slice(inout), op))
		if k := slices.IndexFunc(inout, func(got T) bool { return got != want }); k >= 0 {
			t.Errorf("%T %v and %v give %v at %d of %d, want %v", a, a, b, inout[k], k, n, want)
		}
	}
}

type located[T any] struct {
	Value T
	Index int32
}

func locates[T int | int16 | int32 | float32 | float64](t *testing.T) {
	t.Helper()
	combines(t, mpi.Minloc, located[T]{-3, 7}, located[T]{2, 1}, located[T]{-3, 7})
	combines(t, mpi.Maxloc, located[T]{2, 7}, located[T]{2, 1}, located[T]{2, 1})
}

func predefinedOperations(t *testing.T, _ mpi.Comm) {
	for op, want := range map[mpi.Op]int{
		mpi.Sum: 18, mpi.Prod: 72, mpi.Min: 6, mpi.Max: 12, mpi.Band: 4, mpi.Bor: 14, mpi.Bxor: 10, mpi.Land: 1, mpi.Lor: 1, mpi.Lxor: 0,
	} {
		combines(t, op, 12, 6, want)
		Equal(t, Must(op.Commutative())(t), true)
	}
	combines(t, mpi.Land, true, false, false)
	combines(t, mpi.Lor, true, false, true)
	combines(t, mpi.Lxor, true, true, false)
	combines(t, mpi.Prod, complex64(2i), 3i, -6)
	combines(t, mpi.Sum, 1+2i, 3i, 1+5i)
	locates[int](t)
	locates[int16](t)
	locates[int32](t)
	locates[float32](t)
	locates[float64](t)
}

// behavesAsInGo checks arithmetic at the ends of a type's range.
func behavesAsInGo[T int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | uintptr | float32 | float64](t *testing.T, low, high T) {
	t.Helper()
	combines(t, mpi.Max, low, high, high)
	combines(t, mpi.Min, low, high, low)
	combines(t, mpi.Sum, low, high, low+high)
	combines(t, mpi.Sum, high, high, high+high)
	combines(t, mpi.Prod, high, 3, high*3)
}

func numbersOfEachType(t *testing.T, _ mpi.Comm) {
	behavesAsInGo[int](t, math.MinInt, math.MaxInt)
	behavesAsInGo[int8](t, math.MinInt8, math.MaxInt8)
	behavesAsInGo[int16](t, math.MinInt16, math.MaxInt16)
	behavesAsInGo[int32](t, math.MinInt32, math.MaxInt32)
	behavesAsInGo[int64](t, math.MinInt64, math.MaxInt64)
	behavesAsInGo[uint](t, 1, math.MaxUint)
	behavesAsInGo[uint8](t, 1, math.MaxUint8)
	behavesAsInGo[uint16](t, 1, math.MaxUint16)
	behavesAsInGo[uint32](t, 1, math.MaxUint32)
	behavesAsInGo[uint64](t, 1, math.MaxUint64)
	behavesAsInGo[uintptr](t, 1, math.MaxUint64)
	behavesAsInGo[float32](t, -1.5, 1e30)
	behavesAsInGo[float64](t, -1.5, 1e300)
}

func compositeElements(t *testing.T, _ mpi.Comm) {
	type point struct{ X, Y float64 }
	type cell struct{ Row, Column int32 } // which is also the pair type of Minloc
	type area struct {
		Corner cell
		Size   int32
	}
	combines(t, mpi.Sum, [3]int{1, 2, 3}, [3]int{10, 20, 30}, [3]int{11, 22, 33})
	combines(t, mpi.Max, point{1, 4}, point{2, 3}, point{2, 4})
	combines(t, mpi.Sum, cell{1, 2}, cell{10, 20}, cell{11, 22})
	combines(t, mpi.Min, [2]cell{{1, 4}, {5, 6}}, [2]cell{{2, 3}, {0, 9}}, [2]cell{{1, 3}, {0, 6}})
	combines(t, mpi.Sum, area{cell{1, 2}, 3}, area{cell{1, 1}, 1}, area{cell{2, 3}, 4})
	combines(t, mpi.Minloc, [2]cell{{1, 4}, {5, 6}}, [2]cell{{2, 3}, {0, 9}}, [2]cell{{1, 4}, {0, 9}})
}

// paddedElements is long enough that libraries reduce it in segments.
func paddedElements(t *testing.T, world mpi.Comm) {
	op := own(mpi.OpCreate(func(in, inout []digits) {
		for k := range in {
			inout[k] = digits{in[k].Value + inout[k].Value, in[k].Length + inout[k].Length}
		}
	}, true))(t)
	data, want := make([]digits, 20_001), make([]digits, 20_001)
	for k := range data {
		data[k], want[k] = digits{k + world.Rank(), 1}, digits{3*k + 3, 3}
	}
	OK(t, world.Allreduce(mpi.InPlace, mpi.Slice(data), op))
	Equal(t, slices.Equal(data, want), true)
	Equal(t, Must(op.Commutative())(t), true)
}

// sumPlus adds a constant each time that it combines two numbers.
func sumPlus(constant int) (mpi.Op, error) {
	return mpi.OpCreate(func(in, inout []int) {
		for k := range in {
			inout[k] += in[k] + constant
		}
	}, true)
}

func manyOperations(t *testing.T, world mpi.Comm) {
	var requests []mpi.Request
	sums, want := make([]int, 100), make([]int, 100)
	for k := range sums {
		sums[k], want[k] = world.Rank(), 3+2*k
		requests = append(requests, Must(world.Iallreduce(mpi.InPlace, mpi.Ptr(&sums[k]), own(sumPlus(k))(t)))(t))
	}
	wait(t, requests...)
	Equal(t, sums, want)
}

func operationFreedInFlight(t *testing.T, world mpi.Comm) {
	op, sum := Must(sumPlus(10))(t), world.Rank()
	request := Must(world.Iallreduce(mpi.InPlace, mpi.Ptr(&sum), op))(t)
	OK(t, op.Free())
	own(sumPlus(1000))(t) // which may get the library's handle of the first
	runtime.GC()
	wait(t, request)
	Equal(t, sum, 23)

	op = own(sumPlus(10))(t)
	request = own(world.AllreduceInit(mpi.InPlace, mpi.Ptr(&sum), op, mpi.InfoNull))(t)
	OK(t, op.Free())
	for _, want := range []int{89, 287} {
		OK(t, request.Start())
		wait(t, request)
		Equal(t, sum, want)
	}
}

func operationOnDerivedTypes(t *testing.T, world mpi.Comm) {
	op := own(sumPlus(10))(t)
	combines(t, op, [2]int{1, 2}, [2]int{3, 4}, [2]int{14, 16})
	combines(t, own(mpi.OpCreate(join, false))(t), [1][2]digits{{{1, 1}, {2, 1}}}, [1][2]digits{{{3, 1}, {4, 1}}}, [1][2]digits{{{13, 2}, {24, 2}}})
	for n := 1; n <= 3; n++ {
		datatype, data := committed(mpi.Int64T.Contiguous(n))(t), slices.Repeat([]int{1}, 2*n)
		OK(t, world.Allreduce(mpi.InPlace, mpi.SliceAs(data, 2, datatype), op))
		Equal(t, data, slices.Repeat([]int{23}, 2*n))
		OK(t, datatype.Free())
	}
}

func panickingOperation(t *testing.T, _ mpi.Comm) {
	op := own(mpi.OpCreate(func(_, _ []int) { panic("in the operation") }, true))(t)
	defer func() { Equal(t, recover() != nil, true) }()
	t.Error("returned", mpi.ReduceLocal(mpi.Slice(blanks(1)), mpi.Slice(blanks(1)), op))
}

func operationGuards(t *testing.T, _ mpi.Comm) {
	op := own(mpi.OpCreate(join, false))(t)
	Equal(t, Must(op.Commutative())(t), false)
	in, inout := mpi.Slice(blanks(2)), mpi.Slice(blanks(2))
	Is(t, mpi.ReduceLocal(in, inout, op), mpi.ErrType)
	Is(t, mpi.ReduceLocal(mpi.Slice([]float64{1}), mpi.Slice([]float64{1}), own(sumPlus(0))(t)), mpi.ErrType)
	Is(t, mpi.ReduceLocal(mpi.InPlace, inout, mpi.Sum), mpi.ErrBuffer)
	Is(t, mpi.ReduceLocal(in, mpi.Slice(blanks(1)), mpi.Sum), mpi.ErrBuffer)
	Is(t, errorOf(mpi.OpCreate[int](nil, true)), mpi.ErrArg)
	Is(t, errorOf(mpi.OpCreate(func(_, _ []string) {}, true)), mpi.ErrType)
	Is(t, errorOf(mpi.OpCreate(func(_, _ []struct{}) {}, true)), mpi.ErrType)
	Is(t, mpi.Sum.Free(), mpi.ErrOp)
	OK(t, op.Free())
	Is(t, op.Free(), mpi.ErrOp)
	Is(t, mpi.ReduceLocal(in, inout, op), mpi.ErrOp)
}
