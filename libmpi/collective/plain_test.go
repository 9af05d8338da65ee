package collective_test

import (
	"slices"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/collective"
	"github.com/mpigen/mpigen/libmpi/internal/shortcut"
	"github.com/mpigen/mpigen/mpitest"
)

func TestPlainWaysAgreeWithTheChecks(t *testing.T) {
	mpitest.Job{Ranks: 1, Unchecked: true}.Run(t, func(t *testing.T, world mpi.Comm) {
		shortcut.Compare(t, libmpi.KindComm, libmpi.Handle(world), reduction)
		shortcut.Compare(t, libmpi.KindComm, libmpi.Handle(world), varying)
	})
}

func reduction(r *shortcut.Random) shortcut.Trial {
	send, recv := r.Buffer(), r.Buffer()
	op := libmpi.Handle(shortcut.Pick(r, mpi.Sum, mpi.Max, mpi.Land, mpi.Bor, mpi.Maxloc, mpi.Replace, mpi.Op{}))
	return shortcut.Trial{
		Short:   func(c *libmpi.Call) bool { return collective.PlainReduce(c, 0, send, recv, op.Object()) },
		General: func(c *libmpi.Call) { collective.CheckedReduce(c, send, recv, op) },
		Passed:  func(c *libmpi.Call) []int64 { return shortcut.Words(c, 5) },
	}
}

func varying(r *shortcut.Random) shortcut.Trial {
	b, n, v := r.Buffer(), r.IntN(4), new(collective.Varying)
	for range r.IntN(5) {
		v.Counts, v.Displacements = append(v.Counts, r.Int()), append(v.Displacements, r.Int())
	}
	return shortcut.Trial{
		Short:   func(c *libmpi.Call) bool { return collective.PlainVarying(c, b, v, n) },
		General: func(c *libmpi.Call) { collective.CheckedVarying(c, b, v, n) },
		Passed: func(c *libmpi.Call) []int64 {
			words := shortcut.Words(c, 4)
			return slices.Concat(words[:1], words[3:], slices.Concat(c.WideArrays[:c.NumWide]...))
		},
	}
}
