// Package shortcut tests that a short way through the checks does what the general one does.
package shortcut

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/std"
)

// Random makes arguments, of which many are just right or just wrong.
type Random struct {
	*rand.Rand
	Types   []mpi.Datatype
	ints    []int32
	doubles []float64
	bools   []bool
}

// Pick returns one of some values.
func Pick[T any](r *Random, values ...T) T { return values[r.IntN(len(values))] }

// Int returns a small number, and sometimes an odd one.
func (r *Random) Int() int {
	if r.IntN(10) == 0 {
		return Pick(r, -1, math.MaxInt32, math.MaxInt32+1, 1<<62, math.MaxInt, math.MinInt)
	}
	return r.IntN(5)
}

// Buffer returns one that may overlap the others.
func (r *Random) Buffer() libmpi.Buffer {
	from := r.IntN(16)
	to := from + r.IntN(17)
	ints := r.ints[from:to]
	return libmpi.Buffer(Pick(r, mpi.Slice(ints), mpi.Slice(ints), mpi.Slice(r.doubles[from:to]), mpi.Slice(r.bools[from:to]),
		mpi.SliceAs(ints, r.Int(), Pick(r, r.Types...)), mpi.Buffer{}, mpi.InPlace))
}

// A Trial is both ways with the same arguments. Passed reads what one has left for the library.
type Trial struct {
	Short   func(*libmpi.Call) bool
	General func(*libmpi.Call)
	Passed  func(*libmpi.Call) []int64
}

// Words returns the first arguments of a call.
func Words(c *libmpi.Call, n int) (words []int64) {
	for _, word := range c.Arg[:n] {
		words = append(words, int64(word))
	}
	return words
}

// Compare requires that whatever the short way accepts, the general one accepts and passes alike.
func Compare(t *testing.T, kind libmpi.Kind, on libmpi.Handle, draw func(*Random) Trial) {
	t.Helper()
	r := &Random{Rand: rand.New(rand.NewPCG(1, 2)), ints: make([]int32, 32), doubles: make([]float64, 32), bools: make([]bool, 32)} //nolint:gosec // the same cases every time
	gaps, err := mpi.Int32T.Vector(2, 1, 3)
	if err != nil || gaps.Commit() != nil {
		t.Fatal("no vector:", err)
	}
	defer gaps.Free() //nolint:errcheck // nothing depends on it
	r.Types = []mpi.Datatype{mpi.Int32T, mpi.Double, mpi.Byte, gaps, {}}
	run := func(way func(*libmpi.Call) bool, trial Trial) (passed []int64, err error) {
		c := libmpi.BeginInternal(&std.Allreduce) // which is never invoked
		clear(c.Arg[:])
		c.On(libmpi.MaxParams-1, kind, on)
		if way(c) && c.Err == nil {
			passed = append(trial.Passed(c), int64(libmpi.BoolInt(c.Large)))
		}
		return passed, c.EndInternal()
	}
	const trials = 100_000
	accepted := 0
	for k := range trials {
		trial := draw(r)
		// The general way comes first, as it describes predefined objects on their first use.
		general, err := run(func(c *libmpi.Call) bool { trial.General(c); return true }, trial)
		short, _ := run(trial.Short, trial)
		if short == nil {
			continue
		}
		accepted++
		if !slices.Equal(short, general) {
			t.Fatalf("trial %d: the short way passes %v, and the general one %v, %v", k, short, general, err)
		}
	}
	if accepted < trials/500 {
		t.Errorf("the short way took only %d of %d trials", accepted, trials)
	}
}
