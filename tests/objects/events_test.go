package objects

import (
	"errors"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/generated/mpit"
	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/dl"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

func TestEventsOfAMock(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		if lib.Family == abi.OpenMPI {
			t.Skip("Open MPI's header does not declare events")
		}
		path, job := fixture(2, func() string { return lib.C(t).Build(t, "-shared", "-fPIC", "testdata/events.c") })
		job.Env = append(job.Env, "LD_PRELOAD="+path)
		lib.Run(t, job, all(check{"descriptions", eventDescriptions},
			check{"delivery", func(t *testing.T, world mpi.Comm) { eventDelivery(t, world, dl.Object(path)) }}))
	})
}

func eventDescriptions(t *testing.T, _ mpi.Comm) {
	startTools(t)
	expect.Equal(t, []int{expect.Must(mpit.EventGetNum())(t), expect.Must(mpit.SourceGetNum())(t)}, []int{1, 1})
	expect.Equal(t, expect.Must(mpit.EventGetIndex("sampled"))(t), 0)
	expect.Is(t, failure(mpit.EventGetIndex("other")), mpit.ErrInvalidName)
	name, verbosity, types, offsets, names, info, description, binding, err := mpit.EventGetInfo(0)
	scoped(info, err)(t)
	expect.Equal(t, []any{name, verbosity, offsets, names.Valid(), description, binding},
		[]any{"sampled", mpit.VerbosityTunerAll, []int{0, 8}, false, "A sample.", mpit.BindMpiComm})
	expect.Equal(t, [2]mpi.Datatype(types) == [2]mpi.Datatype{mpi.Int, mpi.Double}, true)
	name, description, order, perSecond, most, info, err := mpit.SourceGetInfo(0)
	scoped(info, err)(t)
	expect.Equal(t, []any{name, description, order, perSecond, most}, []any{"clock", "A clock.", mpit.SourceUnordered, 1000, 1 << 50})
	expect.Equal(t, expect.Must(mpit.SourceGetTimestamp(0))(t), 1<<41)
}

func eventDelivery(t *testing.T, world mpi.Comm, mock dl.Object) {
	startTools(t)
	expect.Is(t, failure(mpit.EventHandleAlloc(1, world, mpi.Info{})), mpit.ErrInvalidIndex)
	expect.Is(t, failure(mpit.EventHandleAlloc(0, mpi.Int, mpi.Info{})), mpi.ErrComm)
	r := expect.Must(mpit.EventHandleAlloc(0, world, mpi.Info{}))(t)
	const safe = mpit.CbRequireThreadSafe
	expect.OK(t, errors.Join(r.SetInfo(newInfo(t, "of", "handle")), r.CallbackSetInfo(safe, newInfo(t, "of", "callback"))))
	expect.Equal(t, entries(t, scoped(r.GetInfo())(t))["of"], "handle")
	expect.Equal(t, entries(t, scoped(r.CallbackGetInfo(safe))(t))["of"], "callback")

	type sample struct {
		rank    int32
		seconds float64
	}
	var seen []any
	var kept mpit.EventInstance
	onEvent := func(e mpit.EventInstance, of mpit.EventRegistration, safety mpit.CallbackSafety) {
		var whole, parts sample
		expect.Is(t, errors.Join(e.Copy(mpi.Ptr(&whole)), e.Read(0, mpi.Ptr(&parts.rank)), e.Read(1, mpi.Ptr(&parts.seconds))), nil)
		expect.Is(t, e.Copy(mpi.Ptr(&parts.seconds)), mpi.ErrBuffer)
		expect.Is(t, e.Read(1, mpi.Ptr(&parts.rank)), mpi.ErrBuffer)
		expect.Is(t, e.Read(2, mpi.Ptr(&whole)), mpi.ErrArg)
		source, _ := e.GetSource()
		ticks, _ := e.GetTimestamp()
		seen, kept = append(seen, whole, parts, source, ticks, of == r, safety), e
	}
	expect.Is(t, r.RegisterCallback(mpit.CbRequireAsyncSignalSafe, mpi.Info{}, onEvent), mpi.ErrArg)
	expect.OK(t, r.RegisterCallback(safe, mpi.Info{}, onEvent))
	// The mock refuses this level, so the closure must never run.
	expect.Is(t, r.RegisterCallback(mpit.CbRequireMpiRestricted, mpi.Info{}, func(mpit.EventInstance, mpit.EventRegistration, mpit.CallbackSafety) {
		t.Error("a refused callback ran")
	}), mpit.ErrInvalid)
	expect.OK(t, r.SetDroppedHandler(func(count int, of mpit.EventRegistration, source int, safety mpit.CallbackSafety) {
		seen = append(seen, count, of == r, source, safety)
	}))
	collect()
	mock.Call("raise_event", 1<<33)
	want := sample{int32(world.Rank()), 2.5}
	expect.Equal(t, seen, []any{want, want, 0, 1 << 40, true, mpit.CbRequireMpiRestricted, 1 << 33, true, 0, mpit.CbRequireNone})
	expect.Is(t, failure(kept.GetSource()), mpit.ErrInvalidHandle)

	seen = nil
	expect.OK(t, errors.Join(r.RegisterCallback(safe, mpi.Info{}, nil), r.SetDroppedHandler(nil)))
	mock.Call("raise_event", 1)
	expect.OK(t, r.Free(func(of mpit.EventRegistration, safety mpit.CallbackSafety) { seen = append(seen, of == r, safety) }))
	expect.Equal(t, seen, []any{true, mpit.CbRequireNone})
	expect.Is(t, r.Free(nil), mpit.ErrInvalidHandle)
}
