package objects

import (
	"errors"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/identity"
	"github.com/mpigen/mpigen/libmpi/workaround"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

func TestLifeOfAProcess(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		call(t, lib, mpitest.Job{Ranks: 2}, func() {
			outsideTheWorld(t, false, "before Init")
			early, err := mpi.InfoCreate()
			expect.Equal(t, err == nil, libmpi.Has("MPI_Session_init"))
			if err == nil {
				expect.OK(t, early.Set("made", "early"))
			}
			expect.Is(t, failure(mpi.InitThread(99)), mpi.ErrArg)
			provided := expect.Must(mpi.InitThread(mpi.ThreadFunneled))(t)
			expect.Equal(t, provided >= mpi.ThreadSerialized, true)
			expect.Equal(t, expect.Must(mpi.QueryThread())(t), provided)
			expect.Is(t, mpi.Init(), mpi.ErrOther)
			if err == nil {
				expect.Equal(t, entries(t, early), map[string]string{"made": "early"})
			}
			inquiries(t)

			// The attributes of CommSelf are deleted first, the latest first, while MPI still works.
			var deleted []any
			for _, name := range []string{"first", "second"} {
				key := expect.Must(mpi.CommCreateKeyval(nil, func(_ mpi.Comm, _ mpi.CommKeyval, value any) error {
					main, err := mpi.IsThreadMain()
					deleted = append(deleted, value, main)
					return errors.Join(err, mpi.CommWorld.Barrier(), errCallback)
				}))(t)
				expect.OK(t, mpi.CommSelf.SetAttr(key, name))
			}
			forgotten := expect.Must(mpi.CommWorld.Dup())(t)
			expect.Is(t, mpi.Finalize(), errCallback)
			expect.Equal(t, deleted, []any{"second", true, "first", true})
			expect.Equal(t, forgotten.Valid(), false)
			expect.Equal(t, libmpi.TakeCensus(), libmpi.Census{})
			outsideTheWorld(t, true, "after Finalize")
			expect.Is(t, mpi.Init(), mpi.ErrOther)
		})
	})
}

func outsideTheWorld(t *testing.T, ended bool, complaint string) {
	expect.Equal(t, expect.Must(mpi.Initialized())(t), ended && !workaround.InitializedResets.On())
	expect.Equal(t, expect.Must(mpi.Finalized())(t), ended)
	version, _ := expect.Must2(mpi.GetVersion())(t)
	expect.Equal(t, version >= 3 && version <= 5, true)
	expect.Equal(t, expect.From(identity.OpenMPI) || expect.From(identity.MPICH), true)
	expect.Equal(t, strings.ContainsAny(expect.Must(mpi.GetLibraryVersion())(t), "0123456789"), true)
	expect.Equal(t, math.IsNaN(mpi.Wtime()), true)
	expect.Equal(t, mpi.CommWorld.Rank(), mpi.Undefined)
	for _, err := range []error{mpi.CommWorld.Barrier(), mpi.Finalize(), failure(mpi.CommCreateKeyval(nil, nil)),
		failure(mpi.Int.Contiguous(1)), mpi.CommSelf.SetErrhandler(mpi.ErrorsPanic), mpi.FileDelete("x", mpi.Info{}),
		failure(mpi.AllocMem(1, mpi.Info{})), failure(mpi.AddErrorClass()), failure(mpi.QueryThread())} {
		if err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("got the error %v, want one that says %q", err, complaint)
		}
	}
}

func inquiries(t *testing.T) {
	expect.Equal(t, []bool{expect.Must(mpi.Initialized())(t), expect.Must(mpi.Finalized())(t)}, []bool{true, false})
	expect.Equal(t, expect.Must(mpi.IsThreadMain())(t), false)
	host, _, _ := strings.Cut(expect.Must(os.Hostname())(t), ".")
	contains(t, expect.Must(mpi.GetProcessorName())(t), host)
	expect.OK(t, mpi.Pcontrol(1))
	start := mpi.Wtime()
	time.Sleep(2 * time.Millisecond)
	expect.Equal(t, mpi.Wtime()-start > 0.001 && mpi.Wtick() > 0 && mpi.Wtick() < 0.1, true)
	if info, err := mpi.GetHwResourceInfo(); has(t, "MPI_Get_hw_resource_info", err) {
		for _, bound := range entries(t, info) {
			expect.Equal(t, bound == "true" || bound == "false", true)
		}
	}
}

func TestAbortGivesItsCodeToTheLauncher(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		result := lib.Call(t, mpitest.Job{Ranks: 2}, func() {
			expect.OK(t, mpi.Init())
			if mpi.CommWorld.Rank() == 1 {
				t.Error(mpi.CommWorld.Abort(42))
			}
			time.Sleep(time.Hour)
		})
		// MPICH's launcher may add the signal with which it ends the other rank.
		expect.Equal(t, result.ExitCode&42, 42)
	})
}
