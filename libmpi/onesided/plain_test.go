package onesided_test

import (
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/internal/shortcut"
	"github.com/mpigen/mpigen/libmpi/onesided"
	"github.com/mpigen/mpigen/mpitest"
)

func TestThePlainTargetAgreesWithTheChecks(t *testing.T) {
	mpitest.Job{Ranks: 2, Unchecked: true}.Run(t, func(t *testing.T, world mpi.Comm) {
		win, err := world.WinCreate(mpi.Slice(make([]int32, 8<<world.Rank())), mpi.Info{})
		if err != nil {
			t.Fatal(err)
		}
		shortcut.Compare(t, libmpi.KindWin, libmpi.Handle(win), transfer)
		if err := win.Free(); err != nil {
			t.Error(err)
		}
	})
}

func transfer(r *shortcut.Random) shortcut.Trial {
	local, puts := r.Buffer(), r.IntN(2) == 0
	to := onesided.Target{
		Rank: shortcut.Pick(r, 0, 1, 1, 2, mpi.ProcNull), Displacement: r.Int(),
		Count: shortcut.Pick(r, local.Len(), local.Len(), r.Int()), Datatype: libmpi.Handle(shortcut.Pick(r, r.Types...)),
	}
	return shortcut.Trial{
		Short:   func(c *libmpi.Call) bool { c.Buffer(0, local); return onesided.PlainTarget(c, 3, &to, local) },
		General: func(c *libmpi.Call) { c.Buffer(0, local); onesided.Transfer(c, 0, local, to, puts) },
		Passed:  func(c *libmpi.Call) []int64 { return shortcut.Words(c, 7) },
	}
}
