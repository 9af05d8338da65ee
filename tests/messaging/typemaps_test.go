package messaging_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/typemap"
	"github.com/mpigen/mpigen/libmpi/workaround"
	. "github.com/mpigen/mpigen/tests/internal/expect"
)

func TestTypeMaps(t *testing.T) {
	t.Setenv("MALLOC_PERTURB_", "165") // so that a read of unset memory always shows
	run(t, 1, randomDatatypes, emptyBlocks, hollowFields)
}

// A maker makes random datatypes, and frees them when its test ends.
type maker struct {
	*rand.Rand
	t *testing.T
}

func (m maker) between(low, high int) int { return low + m.IntN(high-low+1) }

func (m maker) several(n, low, high int) []int {
	numbers := make([]int, n)
	for k := range numbers {
		numbers[k] = m.between(low, high)
	}
	return numbers
}

// datatype returns one that is nested so deep, and how it was made.
func (m maker) datatype(depth int) (mpi.Datatype, string) {
	if depth == 0 {
		basic := []mpi.Datatype{mpi.Byte, mpi.Short, mpi.Int, mpi.Double, mpi.DoubleInt, mpi.ShortInt}[m.IntN(6)]
		return basic, basic.String()
	}
	old, recipe := m.datatype(depth - 1)
	filled := Must(old.Size())(m.t) > 0 // Open MPI distributes nothing else
	n, length, stride := m.between(1, 3), m.between(0, 3), m.between(-4, 4)
	lengths, places, order := m.several(n, 0, 2), m.several(n, -6, 12), []mpi.Order{mpi.OrderC, mpi.OrderFortran}[m.IntN(2)]
	inBytes := make([]int, n)
	for k := range places {
		inBytes[k] = 8 * places[k]
	}
	made := func(name string, arguments ...any) func(mpi.Datatype, error) (mpi.Datatype, string) {
		return func(datatype mpi.Datatype, err error) (mpi.Datatype, string) {
			return own(datatype, err)(m.t), fmt.Sprintf("%s.%s%v", recipe, name, arguments)
		}
	}
	switch m.IntN(12) {
	case 0:
		return made("Contiguous", n)(old.Contiguous(n))
	case 1:
		return made("Vector", n, length, stride)(old.Vector(n, length, stride))
	case 2:
		return made("Hvector", n, length, 8*stride)(old.CreateHvector(n, length, 8*stride))
	case 3:
		return made("Indexed", lengths, places)(old.Indexed(lengths, places))
	case 4:
		return made("Hindexed", lengths, inBytes)(old.CreateHindexed(lengths, inBytes))
	case 5:
		return made("IndexedBlock", length, places)(old.CreateIndexedBlock(length, places))
	case 6:
		return made("HindexedBlock", length, inBytes)(old.CreateHindexedBlock(length, inBytes))
	case 7:
		other, its := m.datatype(m.IntN(depth))
		return made("Struct", lengths, inBytes, its)(mpi.TypeCreateStruct(lengths, inBytes, []mpi.Datatype{old, other, old}[:n]))
	case 8:
		sizes, parts, starts := m.several(n, 3, 4), m.several(n, 1, 2), m.several(n, 0, 1)
		return made("Subarray", sizes, parts, starts, order)(old.CreateSubarray(sizes, parts, starts, order))
	case 9:
		if !filled {
			break
		}
		rank, sizes, arguments := m.IntN(4), m.several(2, 1, 7), []int{m.between(1, 3), mpi.DistributeDfltDarg}
		ways := []mpi.Distribution{mpi.DistributeCyclic, []mpi.Distribution{mpi.DistributeCyclic, mpi.DistributeBlock}[m.IntN(2)]}
		array, err := old.CreateDarray(4, rank, sizes, ways, arguments, []int{2, 2}, order)
		if workaround.CyclicRowsMisplaced.On() && ways[1] == mpi.DistributeBlock && arguments[0] > 1 && order == mpi.OrderC {
			Is(m.t, err, mpi.ErrType)
			break
		}
		return made("Darray", rank, sizes, ways, arguments, order)(array, err)
	}
	return made("Resized", inBytes[0], 8*stride)(old.CreateResized(inBytes[0], 8*stride))
}

// A receive must be accepted exactly if its data lies within the slice, and must write that and nothing else.
func randomDatatypes(t *testing.T, world mpi.Comm) {
	const guard = 1 << 16
	seeds := []uint64{10963} // which raises SIGFPE in MPICH without the remedy for empty vectors
	for seed := range uint64(2100) {
		seeds = append(seeds, seed)
	}
	for _, seed := range seeds {
		m := maker{rand.New(rand.NewPCG(seed, 1)), t}
		inner, recipe := m.datatype(m.between(1, 3))
		count := m.between(1, 3)
		_ = mpi.SliceAs([]int8{0}, 0, inner) // which works the map out
		if mapOf(inner) == nil && (workaround.NegativeExtents.On() || workaround.StrideMinusOne.On()) {
			Is(t, world.Send(mpi.SliceAs([]int8{0}, 1, committed(inner.Dup())(t)), mpi.ProcNull, 0), mpi.ErrType)
			continue
		}
		low, high := mapOf(inner).Block(0, count).Bounds()
		datatype, err := mpi.Committed(mpi.TypeCreateStruct([]int{count}, []int{-low}, []mpi.Datatype{inner}))
		size := Must(own(datatype, err)(t).Size())(t)
		memory := make([]byte, guard+high-low+guard)
		receive := func(length int) error {
			return errorOf(world.Sendrecv(mpi.Slice(bytes.Repeat([]byte{1}, size)), 0, 0, mpi.SliceAs(memory[guard:][:length], 1, datatype), 0, 0))
		}
		if err := receive(high - low); errors.Is(err, mpi.ErrType) && mapOf(inner).Unspaced && count > 1 {
			continue
		} else if err != nil {
			t.Fatalf("%d of %s: %v", count, recipe, err)
		}
		want := make([]byte, len(memory))
		mapOf(inner).Block(guard-low, count).Runs(func(from, to int) bool {
			copy(want[from:to], bytes.Repeat([]byte{1}, to-from))
			return true
		})
		if !slices.Equal(memory, want) {
			t.Errorf("%d of %s: wrote from %d to %d, and the map has 0 to %d", count, recipe, bytes.IndexByte(memory, 1)-guard, bytes.LastIndexByte(memory, 1)+1-guard, high-low)
		}
		if size > 0 {
			Is(t, receive(high-low-1), mpi.ErrBuffer)
		}
	}
}

func mapOf(datatype mpi.Datatype) *typemap.Map {
	return libmpi.As[libmpi.Datatype](libmpi.Handle(datatype).Object()).Map()
}

func emptyBlocks(t *testing.T, world mpi.Comm) {
	hollow := own(mpi.Int64T.Vector(2, 0, 3))(t)
	for _, datatype := range []mpi.Datatype{
		committed(mpi.Int64T.Indexed([]int{1, 0, 0}, []int{0, 1 << 20, -1 << 20}))(t),
		committed(mpi.TypeCreateStruct([]int{1, 0}, []int{0, 1 << 40}, []mpi.Datatype{mpi.Int64T, mpi.Double}))(t),
		committed(mpi.TypeCreateStruct([]int{1, 1}, []int{0, 1 << 20}, []mpi.Datatype{mpi.Int64T, hollow}))(t),
	} {
		got := blanks(1)
		Must(world.Sendrecv(mpi.SliceAs([]int{7}, 1, datatype), 0, 0, mpi.SliceAs(got, 1, datatype), 0, 0))(t)
		Equal(t, got, []int{7})
	}
}

func hollowFields(t *testing.T, world mpi.Comm) {
	for _, hollow := range []mpi.Datatype{own(mpi.Short.Vector(3, 0, 4))(t), own(mpi.Short.CreateHindexedBlock(0, []int{16, 80}))(t)} {
		pairs := own(mpi.ShortInt.CreateHindexedBlock(1, []int{0, 16}))(t)
		inner := own(mpi.TypeCreateStruct([]int{2, 1}, []int{8, 0}, []mpi.Datatype{hollow, pairs}))(t)
		datatype, got := committed(mpi.TypeCreateStruct([]int{1}, []int{8}, []mpi.Datatype{inner}))(t), make([]byte, 32)
		Must(world.Sendrecv(mpi.Slice(bytes.Repeat([]byte{1}, 12)), 0, 0, mpi.SliceAs(got, 1, datatype), 0, 0))(t)
		Equal(t, bytes.Count(got, []byte{1}), 12)
	}
}
