package messaging_test

import (
	"math"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/workaround"
	. "github.com/mpigen/mpigen/tests/internal/expect"
)

func TestDatatypes(t *testing.T) {
	run(t, 2, goTypes, contentsOfGoTypes, constructors, boundsAndNames, hugeDatatypes, partialElements, absoluteAddresses,
		fortranKinds, matchingSizes, valueIndexPairs, packing, externalPacking, constructorGuards)
}

// A particle has padding inside and at its end.
type particle struct {
	Kind     int8
	Position [3]float64
	ID       int32
	Alive    bool
}

func sample(n int) particle {
	return particle{int8(n), [3]float64{0.5, float64(n), -1}, int32(-n), n%2 == 0}
}

// travels checks that values arrive whole, and that their datatype has the given size.
func travels[T any](t *testing.T, world mpi.Comm, size int, values ...T) {
	t.Helper()
	_, left, right := ring(world)
	datatype, in := Must(mpi.TypeOf[T]())(t), make([]T, len(values))
	status := Must(world.Sendrecv(mpi.Slice(values), right, 0, mpi.Slice(in), left, 0))(t)
	Equal(t, in, values)
	_, extent := Must2(datatype.GetExtent())(t)
	Equal(t, []int{Must(status.GetCount(datatype))(t), Must(datatype.Size())(t), extent}, []int{len(values), size, int(unsafe.Sizeof(in[0]))})
	Equal(t, Must(mpi.TypeOf[T]())(t) == datatype, true)
	Is(t, datatype.Free(), mpi.ErrType)
}

func goTypes(t *testing.T, world mpi.Comm) {
	type celsius float32
	type nested struct {
		flag   bool
		_      [0]int
		inner  [2]particle
		best   located[float64]
		wave   complex64
		ending struct{}
	}
	travels(t, world, 8, math.MinInt, math.MaxInt)
	travels(t, world, 1, true, false)
	travels(t, world, 2, uint16(1), math.MaxUint16)
	travels(t, world, 4, celsius(-40), 36.6)
	travels(t, world, 16, 1+2i, -3i)
	travels(t, world, 12, [2][3]int16{{1, 2, 3}, {4, 5, 6}}, [2][3]int16{{7}})
	travels(t, world, 6, located[int16]{1, 2}, located[int16]{3, 4})
	travels(t, world, 30, sample(1), sample(2), sample(3))
	travels(t, world, 81, nested{}, nested{flag: true, inner: [2]particle{sample(1), sample(2)}, best: located[float64]{1.5, 2}, wave: 1i, ending: struct{}{}})
	Equal(t, Must(mpi.TypeOf[int]())(t) == mpi.Int64T, true)
	Is(t, errorOf(mpi.TypeOf[struct{ name string }]()), mpi.ErrType)
}

// contentsOfGoTypes frees what GetContents returns, as the standard asks, and then uses the Go type again.
func contentsOfGoTypes(t *testing.T, world mpi.Comm) {
	_, _, _, inner, err := own(Must(mpi.TypeOf[particle]())(t).Contiguous(2))(t).GetContents()
	OK(t, err)
	Equal(t, Must(inner[0].Size())(t), 30)
	OK(t, inner[0].Free())
	travels(t, world, 30, sample(1))
}

// constructors checks which elements of 0, 1, 2... each datatype picks, and what it says it was made from.
func constructors(t *testing.T, world mpi.Comm) {
	_, left, right := ring(world)
	base := mpi.Int64T
	const none, block, cyclic, byDefault = mpi.DistributeNone, mpi.DistributeBlock, mpi.DistributeCyclic, mpi.DistributeDfltDarg
	for _, c := range []struct {
		datatype            mpi.Datatype
		picks               []int
		combiner            mpi.Combiner
		integers, addresses []int
	}{
		{own(base.Dup())(t), []int{0}, mpi.CombinerDup, nil, nil},
		{committed(base.Contiguous(3))(t), []int{0, 1, 2}, mpi.CombinerContiguous, []int{3}, nil},
		{committed(base.Vector(2, 2, 3))(t), []int{0, 1, 3, 4}, mpi.CombinerVector, []int{2, 2, 3}, nil},
		{committed(base.CreateHvector(2, 1, 32))(t), []int{0, 4}, mpi.CombinerHvector, []int{2, 1}, []int{32}},
		{committed(base.Indexed([]int{2, 1}, []int{4, 1}))(t), []int{4, 5, 1}, mpi.CombinerIndexed, []int{2, 2, 1, 4, 1}, nil},
		{committed(base.CreateHindexed([]int{1, 2}, []int{40, 8}))(t), []int{5, 1, 2}, mpi.CombinerHindexed, []int{2, 1, 2}, []int{40, 8}},
		{committed(base.CreateIndexedBlock(2, []int{5, 0}))(t), []int{5, 6, 0, 1}, mpi.CombinerIndexedBlock, []int{2, 2, 5, 0}, nil},
		{committed(base.CreateHindexedBlock(1, []int{24, 8}))(t), []int{3, 1}, mpi.CombinerHindexedBlock, []int{2, 1}, []int{24, 8}},
		{committed(mpi.TypeCreateStruct([]int{2}, []int{16}, []mpi.Datatype{base}))(t), []int{2, 3}, mpi.CombinerStruct, []int{1, 2}, []int{16}},
		{committed(base.CreateResized(-8, 24))(t), []int{0}, mpi.CombinerResized, nil, []int{-8, 24}},
		{
			committed(base.CreateSubarray([]int{3, 4}, []int{2, 2}, []int{1, 2}, mpi.OrderC))(t), []int{6, 7, 10, 11},
			mpi.CombinerSubarray, []int{2, 3, 4, 2, 2, 1, 2, int(mpi.OrderC)}, nil,
		},
		{
			committed(base.CreateSubarray([]int{3, 4}, []int{2, 2}, []int{1, 2}, mpi.OrderFortran))(t), []int{7, 8, 10, 11},
			mpi.CombinerSubarray, []int{2, 3, 4, 2, 2, 1, 2, int(mpi.OrderFortran)}, nil,
		},
		{
			committed(base.CreateDarray(4, 3, []int{2, 6}, []mpi.Distribution{block, cyclic}, []int{byDefault, 2}, []int{2, 2}, mpi.OrderC))(t),
			[]int{8, 9}, mpi.CombinerDarray, []int{4, 3, 2, 2, 6, int(block), int(cyclic), byDefault, 2, 2, 2, int(mpi.OrderC)}, nil,
		},
		{
			committed(base.CreateDarray(2, 1, []int{2, 4}, []mpi.Distribution{none, cyclic}, []int{0, byDefault}, []int{1, 2}, mpi.OrderFortran))(t),
			[]int{2, 3, 6, 7}, mpi.CombinerDarray, []int{2, 1, 2, 2, 4, int(none), int(cyclic), byDefault, byDefault, 1, 2, int(mpi.OrderFortran)}, nil,
		},
	} {
		t.Run(c.combiner.String(), func(t *testing.T) {
			in := blanks(len(c.picks))
			Must(world.Sendrecv(mpi.SliceAs(sequence(0, 12), 1, c.datatype), right, 0, mpi.Slice(in), left, 0))(t)
			Equal(t, in, c.picks)
			Equal(t, Must(c.datatype.Size())(t), 8*len(c.picks))
			Is(t, world.Send(mpi.SliceAs(blanks(slices.Max(c.picks)), 1, c.datatype), right, 0), mpi.ErrBuffer)

			ni, na, nl, nd, combiner, err := c.datatype.GetEnvelope()
			OK(t, err)
			Equal(t, []int{ni, na, nl, nd, int(combiner)}, []int{len(c.integers), len(c.addresses), 0, 1, int(c.combiner)})
			integers, addresses, large, datatypes, err := c.datatype.GetContents()
			OK(t, err)
			Equal(t, integers, c.integers)
			Equal(t, addresses, c.addresses)
			Equal(t, large, nil)
			Equal(t, slices.Equal(datatypes, []mpi.Datatype{base}), true)
		})
	}
}

func boundsAndNames(t *testing.T, _ mpi.Comm) {
	inner := own(mpi.Int32T.Indexed([]int{1, 1}, []int{1, 3}))(t)
	resized := own(inner.CreateResized(-4, 32))(t)
	lb, extent := Must2(resized.GetExtent())(t)
	trueLB, trueExtent := Must2(resized.GetTrueExtent())(t)
	Equal(t, []int{lb, extent, trueLB, trueExtent}, []int{-4, 32, 4, 12})

	_, _, _, parts, err := resized.GetContents()
	OK(t, err)
	Equal(t, Must(parts[0].Size())(t), 8)
	OK(t, parts[0].Free())
	Equal(t, Must(inner.Size())(t), 8)

	Equal(t, Must(mpi.Double.GetName())(t), "MPI_DOUBLE")
	OK(t, inner.SetName("every other"))
	Equal(t, Must(inner.GetName())(t), "every other")
	_, _, _, _, combiner, err := mpi.Double.GetEnvelope()
	OK(t, err)
	Equal(t, combiner, mpi.CombinerNamed)
	Is(t, errorOf(mpi.Double.GetContents()), mpi.ErrType)

	for _, empty := range []mpi.Datatype{
		committed(mpi.Int.Contiguous(0))(t), committed(mpi.Int.Indexed(nil, nil))(t), committed(mpi.TypeCreateStruct(nil, nil, nil))(t),
	} {
		Equal(t, Must(empty.Size())(t), 0)
	}
	Is(t, mpi.CommSelf.Send(mpi.SliceAs(blanks(4), 1, own(inner.Dup())(t)), mpi.ProcNull, 0), mpi.ErrType) // as uncommitted as inner
}

func hugeDatatypes(t *testing.T, world mpi.Comm) {
	const n = 5<<30 + 3
	huge := committed(mpi.Int16T.Contiguous(n))(t)
	_, extent := Must2(huge.GetExtent())(t)
	_, trueExtent := Must2(huge.GetTrueExtent())(t)
	Equal(t, []int{Must(huge.Size())(t), extent, trueExtent}, []int{2 * n, 2 * n, 2 * n})
	Equal(t, Must(own(mpi.Double.Vector(1<<20, 1<<20, 1<<20))(t).Size())(t), 8<<40)
	if size, err := world.PackSize(1, huge); err == nil {
		Equal(t, size >= 2*n, true)
	} else {
		Is(t, err, mpi.ErrCount)
	}
}

func partialElements(t *testing.T, world mpi.Comm) {
	_, left, right := ring(world)
	triple := Must(mpi.TypeOf[[3]int]())(t)
	status := Must(world.Sendrecv(mpi.Slice(blanks(5)), right, 0, mpi.Slice(make([][3]int, 2)), left, 0))(t)
	Equal(t, Must(status.GetCount(triple))(t), mpi.Undefined)
	Equal(t, Must(status.GetElements(triple))(t), 5)
}

func absoluteAddresses(t *testing.T, world mpi.Comm) {
	numbers, fraction := []int{world.Rank(), 7 + world.Rank()}, new(float64(world.Rank())+0.5)
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&numbers[0])
	pinner.Pin(fraction)
	first, second := Must(mpi.GetAddress(mpi.Slice(numbers)))(t), Must(mpi.GetAddress(mpi.Slice(numbers[1:])))(t)
	Equal(t, first, int(uintptr(unsafe.Pointer(&numbers[0]))))
	Equal(t, mpi.AintDiff(second, first), 8)
	addresses := []int{mpi.AintAdd(first, 8), Must(mpi.GetAddress(mpi.Ptr(fraction)))(t)}
	scattered := committed(mpi.TypeCreateStruct([]int{1, 1}, addresses, []mpi.Datatype{mpi.Int64T, mpi.Double}))(t)
	OK(t, world.Bcast(mpi.Raw(nil, 1, scattered), 1))
	Equal(t, numbers, []int{world.Rank(), 8})
	Equal(t, *fraction, 1.5)
}

// adds checks that a datatype is that of T, and that Sum applies to it.
func adds[T int32 | int64 | float32 | float64 | complex64 | complex128](t *testing.T, datatype mpi.Datatype) {
	t.Helper()
	in, inout := []T{1}, []T{2}
	Equal(t, Must(datatype.Size())(t), int(unsafe.Sizeof(in[0])))
	OK(t, mpi.ReduceLocal(mpi.SliceAs(in, 1, datatype), mpi.SliceAs(inout, 1, datatype), mpi.Sum))
	Equal(t, inout[0], 3)
	Is(t, datatype.Free(), mpi.ErrType)
}

func fortranKinds(t *testing.T, _ mpi.Comm) {
	SkipOn(t, workaround.NoSumsOfF90Kinds)
	adds[int32](t, Must(mpi.TypeCreateF90Integer(9))(t))
	adds[float32](t, Must(mpi.TypeCreateF90Real(6, mpi.Undefined))(t))
	adds[complex128](t, Must(mpi.TypeCreateF90Complex(15, 300))(t))
	double := Must(mpi.TypeCreateF90Real(mpi.Undefined, 300))(t)
	adds[float64](t, double)
	integers, _, _, _, err := double.GetContents()
	OK(t, err)
	Equal(t, integers, []int{mpi.Undefined, 300})
}

func matchingSizes(t *testing.T, _ mpi.Comm) {
	adds[int64](t, Must(mpi.TypeMatchSize(mpi.TypeclassInteger, 8))(t))
	adds[float32](t, Must(mpi.TypeMatchSize(mpi.TypeclassReal, 4))(t))
	adds[complex128](t, Must(mpi.TypeMatchSize(mpi.TypeclassComplex, 16))(t))
	Is(t, errorOf(mpi.TypeMatchSize(mpi.TypeclassReal, 3)), mpi.ErrArg)
	Is(t, errorOf(mpi.TypeMatchSize(0, 4)), mpi.ErrArg)
}

func valueIndexPairs(t *testing.T, _ mpi.Comm) {
	Equal(t, MustIfSupported(mpi.Double.GetValueIndex(mpi.Int))(t) == mpi.DoubleInt, true)
	Equal(t, Must(mpi.Double.GetValueIndex(mpi.Double))(t).Valid(), false)
}

func packing(t *testing.T, world mpi.Comm) {
	rank, left, right := ring(world)
	size := Must(world.PackSize(2, mpi.Int64T))(t) + Must(world.PackSize(1, Must(mpi.TypeOf[particle]())(t)))(t)
	Equal(t, size >= 46, true)
	bytes := make([]byte, size)
	middle := Must(world.Pack(mpi.Slice(sequence(rank, 2)), bytes, 0))(t)
	end := Must(world.Pack(mpi.Ptr(new(sample(rank))), bytes, middle))(t)
	Must(world.SendrecvReplace(mpi.SliceAs(bytes, end, mpi.Packed), right, 0, left, 0))(t)

	numbers, p := blanks(2), particle{}
	Equal(t, Must(world.Unpack(bytes, 0, mpi.Slice(numbers)))(t), middle)
	Equal(t, Must(world.Unpack(bytes, middle, mpi.Ptr(&p)))(t), end)
	Equal(t, numbers, sequence(left, 2))
	Equal(t, p, sample(left))

	Equal(t, Must(world.Pack(none, nil, 0))(t), 0)
	Equal(t, Must(world.Unpack(nil, 0, none))(t), 0)
	Is(t, errorOf(world.Pack(mpi.Slice(numbers), bytes[:16], 1)), mpi.ErrTruncate)
	Is(t, errorOf(world.Unpack(bytes[:15], 0, mpi.Slice(numbers))), mpi.ErrTruncate)
	Is(t, errorOf(world.Pack(none, bytes, -1)), mpi.ErrArg)
	Is(t, errorOf(world.Unpack(bytes, size+1, none)), mpi.ErrArg)
	Is(t, errorOf(world.PackSize(-1, mpi.Int)), mpi.ErrCount)
}

func externalPacking(t *testing.T, _ mpi.Comm) {
	SkipOn(t, workaround.ExternalDoublesSwapped)
	const external = "external32"
	Equal(t, Must(mpi.PackExternalSize(external, 3, mpi.Int32T))(t), 12)
	bytes := make([]byte, 12)
	Equal(t, Must(mpi.PackExternal(external, mpi.Slice([]int16{0x0102, 3}), bytes, 0))(t), 4)
	Equal(t, Must(mpi.PackExternal(external, mpi.Slice([]float64{1}), bytes, 4))(t), 12)
	Equal(t, bytes, []byte{1, 2, 0, 3, 0x3f, 0xf0, 0, 0, 0, 0, 0, 0})
	var fraction float64
	Equal(t, Must(mpi.UnpackExternal(external, bytes, 4, mpi.Ptr(&fraction)))(t), 12)
	Equal(t, fraction, 1)
	Is(t, errorOf(mpi.PackExternal(external, mpi.Ptr(&fraction), bytes, 5)), mpi.ErrTruncate)
	Is(t, errorOf(mpi.UnpackExternal(external, bytes, 5, mpi.Ptr(&fraction))), mpi.ErrTruncate)
	Is(t, errorOf(mpi.PackExternalSize("native", 1, mpi.Int)), mpi.ErrArg)
}

func constructorGuards(t *testing.T, _ mpi.Comm) {
	base, one := mpi.Int64T, []int{1}
	blocks := []mpi.Distribution{mpi.DistributeBlock}
	Is(t, errorOf(base.Contiguous(-1)), mpi.ErrCount)
	Is(t, errorOf(base.Contiguous(1<<60)), mpi.ErrCount)
	Is(t, errorOf(base.Vector(1, -1, 1)), mpi.ErrCount)
	Is(t, errorOf(base.Vector(1<<30, 1<<30, 1<<30)), mpi.ErrCount)
	Is(t, errorOf(base.CreateHvector(4, 1, 1<<62)), mpi.ErrCount)
	Is(t, errorOf(base.Indexed(one, nil)), mpi.ErrArg)
	Is(t, errorOf(base.Indexed([]int{-1}, one)), mpi.ErrCount)
	Is(t, errorOf(base.CreateHindexed(one, []int{math.MaxInt})), mpi.ErrCount)
	Is(t, errorOf(base.CreateIndexedBlock(-1, one)), mpi.ErrCount)
	Is(t, errorOf(base.CreateResized(0, math.MinInt)), mpi.ErrCount)
	Is(t, errorOf(mpi.TypeCreateStruct(one, one, nil)), mpi.ErrArg)
	Is(t, errorOf(mpi.TypeCreateStruct(one, one, make([]mpi.Datatype, 1))), mpi.ErrType)
	Is(t, errorOf(base.CreateSubarray([]int{4}, []int{2}, []int{3}, mpi.OrderC)), mpi.ErrArg)
	Is(t, errorOf(base.CreateSubarray(nil, nil, nil, mpi.OrderC)), mpi.ErrArg)
	Is(t, errorOf(base.CreateSubarray(one, one, []int{0}, 0)), mpi.ErrArg)
	Is(t, errorOf(base.CreateDarray(2, 2, []int{4}, blocks, []int{2}, []int{2}, mpi.OrderC)), mpi.ErrRank)
	Is(t, errorOf(base.CreateDarray(2, 0, []int{4}, blocks, []int{2}, []int{3}, mpi.OrderC)), mpi.ErrArg)
	Is(t, errorOf(base.CreateDarray(2, 0, []int{4}, blocks, []int{0}, []int{2}, mpi.OrderC)), mpi.ErrArg)
	Is(t, errorOf(base.CreateDarray(2, 0, []int{4}, blocks, one, []int{2}, mpi.OrderC)), mpi.ErrArg)
	Is(t, errorOf(mpi.DatatypeNull.Contiguous(1)), mpi.ErrType)
	freed := Must(base.Dup())(t)
	OK(t, freed.Free())
	for _, call := range []func() error{freed.Free, freed.Commit, base.Free} {
		Is(t, call(), mpi.ErrType)
	}
}
