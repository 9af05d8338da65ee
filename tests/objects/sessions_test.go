package objects

import (
	"errors"
	"slices"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/workaround"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

func TestSessionsBesideAWorld(t *testing.T) {
	mpitest.Run(t, 2, all(check{"process sets", processSets}, check{"communicators", sessionCommunicators}, check{"end", sessionEnd}))
}

func TestSessionsWithoutAWorld(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		call(t, lib, mpitest.Job{Ranks: 2}, func() {
			first, err := mpi.SessionInit(mpi.Info{}, mpi.Errhandler{})
			if !has(t, "MPI_Session_init", err) {
				expect.OK(t, errors.Join(mpi.Init(), mpi.Finalize()))
				return
			}
			expect.Equal(t, expect.Must(mpi.Initialized())(t), workaround.SessionCountsAsInit.On())
			expect.Is(t, mpi.CommWorld.Barrier(), mpi.ErrComm)
			for _, c := range []check{{"process sets", processSets}, {"communicators", sessionCommunicators}, {"end", sessionEnd},
				{"errors with no object", errorsWithoutSelf}, {"windows and files", sessionWindowsAndFiles}} {
				t.Run(c.name, func(t *testing.T) { c.run(t, mpi.Comm{}) })
			}
			expect.OK(t, first.Finalize())
			expect.Is(t, failure(mpi.Int.Size()), mpi.ErrOther)

			again, err := mpi.SessionInit(mpi.Info{}, mpi.Errhandler{})
			if workaround.NoRestart.On() {
				contains(t, err.Error(), "keep one session open")
				return
			}
			expect.OK(t, err)
			t.Run("again", func(t *testing.T) { sessionCommunicators(t, mpi.Comm{}) })
			expect.OK(t, again.Finalize())
		})
	})
}

func newSession(t *testing.T) mpi.Session {
	t.Helper()
	session := expect.MustIfSupported(mpi.SessionInit(mpi.Info{}, mpi.ErrorsReturn))(t)
	t.Cleanup(func() { expect.OK(t, session.Finalize()) })
	return session
}

func everyone(t *testing.T, session mpi.Session, handler mpi.Errhandler) mpi.Comm {
	t.Helper()
	group := scoped(session.GroupFromSessionPset("mpi://WORLD"))(t)
	return scoped(group.CommCreateFromGroup(t.Name()[len(t.Name())-8:], mpi.Info{}, handler))(t)
}

func processSets(t *testing.T, _ mpi.Comm) {
	session := newSession(t)
	var names []string
	for n := range expect.Must(session.GetNumPsets(mpi.Info{}))(t) {
		names = append(names, expect.Must(session.GetNthPset(mpi.Info{}, n))(t))
	}
	expect.Equal(t, slices.Contains(names, "mpi://WORLD") && slices.Contains(names, "mpi://SELF"), true)
	expect.Is(t, failure(session.GetNthPset(mpi.Info{}, len(names))), mpi.ErrArg)
	expect.Equal(t, entries(t, scoped(session.GetPsetInfo("mpi://WORLD"))(t))["mpi_size"], "2")
	expect.Equal(t, scoped(session.GroupFromSessionPset("mpi://SELF"))(t).Size(), 1)
	expect.Is(t, failure(session.GetPsetInfo("mpi://nowhere")), mpi.ErrArg)
	expect.Equal(t, entries(t, scoped(session.GetInfo())(t))["thread_level"], "MPI_THREAD_MULTIPLE")
}

func sessionCommunicators(t *testing.T, _ mpi.Comm) {
	var ofSession log[mpi.Session]
	session := expect.MustIfSupported(mpi.SessionInit(newInfo(t, "thread_level", "MPI_THREAD_SINGLE"), scoped(mpi.SessionCreateErrhandler(ofSession.add))(t)))(t)
	t.Cleanup(func() { expect.OK(t, session.Finalize()) })
	ofSession.saw(t, session, failure(session.GroupFromSessionPset("mpi://nowhere")))

	plain := everyone(t, session, mpi.Errhandler{})
	type pair struct{ a, b int32 }
	shared := pair{int32(plain.Rank()), 5}
	expect.OK(t, plain.Bcast(mpi.Ptr(&shared), 1))
	expect.Equal(t, shared, pair{1, 5})
	expect.Is(t, truncate(plain), mpi.ErrTruncate)

	var l log[mpi.Comm]
	handled := everyone(t, session, scoped(mpi.CommCreateErrhandler(l.add))(t))
	l.saw(t, handled, truncate(handled))
	child := scoped(handled.Dup())(t)
	l.saw(t, child, truncate(child))
	panicking := everyone(t, session, mpi.ErrorsPanic)
	err, _ := panicOf(func() { _ = truncate(panicking) }).(error)
	expect.Is(t, err, mpi.ErrTruncate)
}

func sessionEnd(t *testing.T, _ mpi.Comm) {
	session := expect.MustIfSupported(mpi.SessionInit(mpi.Info{}, mpi.Errhandler{}))(t)
	group := expect.Must(session.GroupFromSessionPset("mpi://WORLD"))(t)
	comm := expect.Must(group.CommCreateFromGroup("forgotten", mpi.Info{}, mpi.Errhandler{}))(t)
	expect.OK(t, group.Free())
	// A library may refuse to end a session that is in use. Either way nothing crashes.
	err := session.Finalize()
	expect.OK(t, errors.Join(comm.Barrier(), comm.Free()))
	if err != nil {
		expect.OK(t, session.Finalize())
	}
	expect.Is(t, session.Finalize(), mpi.ErrSession)
	expect.Is(t, failure(session.GetNumPsets(mpi.Info{})), mpi.ErrSession)
}

func errorsWithoutSelf(t *testing.T, world mpi.Comm) {
	expect.Is(t, failure(mpi.Int.Contiguous(-1)), mpi.ErrCount)
	infoRefusals(t, world)
	expect.SkipOn(t, workaround.SessionsNeedAWorld)
	expect.Is(t, failure(mpi.TypeMatchSize(mpi.TypeclassInteger, 3)), mpi.ErrArg)
	expect.Equal(t, failure(mpi.AllocMem(1<<47, mpi.Info{})) != nil, true)
}

func sessionWindowsAndFiles(t *testing.T, _ mpi.Comm) {
	libmpi.TakeCensus()
	comm := everyone(t, newSession(t), mpi.Errhandler{})
	newRing(t, comm, mpi.WinFlavorAllocate).fence(t, comm)
	expect.SkipOn(t, workaround.SessionsNeedAWorld)
	endOfFile(t, comm)
}

// The standard allows info objects and new sessions at any time.
func TestAfterFinalize(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		call(t, lib, mpitest.Job{Ranks: 1}, func() {
			expect.OK(t, mpi.Init())
			session, err := mpi.SessionInit(mpi.Info{}, mpi.ErrorsReturn)
			if !has(t, "MPI_Session_init", err) {
				expect.OK(t, mpi.Finalize())
				return
			}
			expect.OK(t, errors.Join(session.Finalize(), mpi.Finalize()))

			info := expect.Must(mpi.InfoCreate())(t)
			expect.OK(t, info.Set("key", "value"))
			expect.Equal(t, entries(t, info)["key"], "value")
			expect.OK(t, info.Free())

			session, err = mpi.SessionInit(mpi.Info{}, mpi.ErrorsReturn)
			if workaround.NoRestart.On() || workaround.ExitHandlers.On() {
				expect.Is(t, err, mpi.ErrOther)
				return
			}
			expect.OK(t, err)
			expect.Equal(t, expect.Must(session.GroupFromSessionPset("mpi://SELF"))(t).Size(), 1)
			expect.OK(t, session.Finalize())
		})
	})
}
