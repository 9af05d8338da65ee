package objects

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/generated/mpit"
	"github.com/mpigen/mpigen/libmpi/identity"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

func TestTools(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		call(t, lib, mpitest.Job{Ranks: 2, Env: []string{"OMPI_MCA_pml=ob1,monitoring", "OMPI_MCA_pml_monitoring_enable=1"}}, func() {
			expect.Is(t, failure(mpit.CvarGetNum()), mpit.ErrNotInitialized)
			expect.Is(t, mpit.Finalize(), mpit.ErrNotInitialized)
			expect.Equal(t, expect.Must(mpit.InitThread(mpi.ThreadSingle))(t), mpi.ThreadMultiple)
			t.Run("before Init", writeControlVariables)
			expect.OK(t, mpi.Init())
			expect.Equal(t, expect.Must(mpi.QueryThread())(t), mpi.ThreadMultiple)
			for _, c := range []check{{"control variables", controlVariables}, {"categories", categories},
				{"performance sessions", performanceSessions}, {"performance variables", performanceVariables}, {"events", realEvents}} {
				t.Run(c.name, func(t *testing.T) { c.run(t, mpi.CommWorld) })
			}
			session := expect.Must(mpit.PvarSessionCreate())(t)
			expect.OK(t, mpit.Finalize())
			expect.Equal(t, session.Valid(), false)
			expect.Is(t, failure(mpit.CvarGetNum()), mpit.ErrNotInitialized)
			expect.OK(t, mpi.Finalize())
		})
	})
}

func startTools(t *testing.T) {
	expect.Must(mpit.InitThread(mpi.ThreadMultiple))(t)
	t.Cleanup(func() { expect.OK(t, mpit.Finalize()) })
}

// controlVariable returns a handle for a variable, which each family has under a name of its own.
func controlVariable(t *testing.T, ofOpenMPI, ofMPICH string) (mpit.CvarHandle, int) {
	t.Helper()
	name := map[bool]string{true: ofOpenMPI, false: ofMPICH}[expect.From(identity.OpenMPI)]
	h, count := expect.Must2(mpit.CvarHandleAlloc(expect.Must(mpit.CvarGetIndex(name))(t), nil))(t)
	return scoped(h, nil)(t), count
}

func writeControlVariables(t *testing.T) {
	if expect.From(identity.IntelMPI) {
		t.Skip("it has variables of its own in the place of MPICH's")
	}
	number, count := controlVariable(t, "coll_tuned_bcast_algorithm_segmentsize", "MPIR_CVAR_BCAST_MIN_PROCS")
	var got int32
	expect.OK(t, errors.Join(number.Write(mpi.Ptr(new(int32(4096)))), number.Read(mpi.Ptr(&got))))
	expect.Equal(t, []int{count, int(got)}, []int{1, 4096})
	expect.Is(t, number.Read(mpi.Buffer{}), mpi.ErrBuffer)
	expect.Is(t, number.Write(mpi.Ptr(new(int64))), mpi.ErrType)

	text, count := controlVariable(t, "hook", "MPIR_CVAR_NAMESERV_FILE_PUBDIR")
	bytes, original := make([]byte, count), make([]byte, count)
	expect.OK(t, text.Read(mpi.Slice(original)))
	defer func() { expect.OK(t, text.Write(mpi.Slice(original))) }()
	expect.OK(t, errors.Join(text.Write(mpi.Slice([]byte("stdout"))), text.Read(mpi.Slice(bytes))))
	expect.Equal(t, strings.TrimRight(string(bytes), "\x00"), "stdout")
	expect.Is(t, text.Read(mpi.Slice(bytes[:1])), mpi.ErrBuffer)
	expect.Is(t, text.Write(mpi.Slice([]byte(strings.Repeat("x", count)))), mpi.ErrBuffer)
}

func controlVariables(t *testing.T, _ mpi.Comm) {
	startTools(t) // calls nest
	n, described, items := expect.Must(mpit.CvarGetNum())(t), 0, 0
	for index := range n {
		name, verbosity, datatype, enum, _, binding, scope, err := mpit.CvarGetInfo(index)
		if errors.Is(err, mpit.ErrInvalidIndex) || errors.Is(err, mpit.ErrInvalid) {
			continue // its component has been unloaded
		}
		expect.OK(t, err)
		described++
		expect.Equal(t, name != "" && datatype.Valid(), true)
		for _, known := range []string{verbosity.String(), binding.String(), scope.String()} {
			contains(t, known, "MPI_T_")
		}
		if enum.Valid() {
			count, _ := expect.Must2(enum.GetInfo())(t)
			for i := range count {
				_, item := expect.Must2(enum.GetItem(i))(t)
				expect.Equal(t, item != "", true)
			}
			items += count
			expect.Equal(t, failure2(enum.GetItem(count)) != nil, true)
		}
	}
	expect.Equal(t, described > 100, true)
	expect.Equal(t, items > 0 || !expect.From(identity.OpenMPI), true)
	expect.Is(t, failure(mpit.CvarGetIndex("no such variable")), mpit.ErrInvalidName)
	expect.Is(t, failure2(mpit.CvarHandleAlloc(n, nil)), mpit.ErrInvalidIndex)
	expect.Is(t, mpit.CvarHandle{}.Read(mpi.Buffer{}), mpit.ErrInvalidHandle)
	expect.Is(t, failure2(mpit.Enum{}.GetInfo()), mpit.ErrInvalidHandle)
}

func categories(t *testing.T, _ mpi.Comm) {
	n, variables := expect.Must(mpit.CategoryGetNum())(t), 0
	for index := range n {
		name, _, cvars, pvars, children, err := mpit.CategoryGetInfo(index)
		if errors.Is(err, mpit.ErrInvalidIndex) || errors.Is(err, mpit.ErrInvalid) {
			continue
		}
		expect.OK(t, err)
		expect.Equal(t, expect.Must(mpit.CategoryGetIndex(name))(t), index)
		members := expect.Must(mpit.CategoryGetCvars(index))(t)
		expect.Equal(t, []int{len(slices.Compact(members)), len(expect.Must(mpit.CategoryGetPvars(index))(t)),
			len(expect.Must(mpit.CategoryGetCategories(index))(t))}, []int{cvars, pvars, children})
		variables += cvars
		if events, err := mpit.CategoryGetNumEvents(index); has(t, "MPI_T_category_get_num_events", err) {
			expect.Equal(t, len(expect.Must(mpit.CategoryGetEvents(index))(t)), events)
		}
	}
	expect.Equal(t, variables > 100, true)
	expect.Is(t, failure(mpit.CategoryGetCvars(n)), mpit.ErrInvalidIndex)
	expect.Equal(t, expect.Must(mpit.CategoryChanged())(t), expect.Must(mpit.CategoryChanged())(t))
}

func performanceSessions(t *testing.T, _ mpi.Comm) {
	session := expect.Must(mpit.PvarSessionCreate())(t)
	expect.OK(t, errors.Join(session.Start(mpit.PvarAllHandles), session.Stop(mpit.PvarAllHandles), session.Reset(mpit.PvarAllHandles)))
	expect.Is(t, session.Read(mpit.PvarAllHandles, mpi.Buffer{}), mpit.ErrInvalidHandle)
	expect.Is(t, session.HandleFree(mpit.PvarAllHandles), mpit.ErrInvalidHandle)
	expect.Is(t, failure2(session.HandleAlloc(expect.Must(mpit.PvarGetNum())(t), nil)), mpit.ErrInvalidIndex)
	expect.Is(t, failure(mpit.PvarGetIndex("no such variable", mpit.PvarClassSize)), mpit.ErrInvalidName)
	expect.OK(t, session.Free())
	expect.Is(t, session.Start(mpit.PvarAllHandles), mpit.ErrInvalidSession)
}

func performanceVariables(t *testing.T, world mpi.Comm) {
	if !expect.From(identity.OpenMPI) {
		t.Skip("the variable is Open MPI's")
	}
	const queue = "pml_ob1_posted_recvq_length"
	index := expect.Must(mpit.PvarGetIndex(queue, mpit.PvarClassSize))(t)
	name, _, class, datatype, _, _, binding, readonly, continuous, _, err := mpit.PvarGetInfo(index)
	expect.Equal(t, []any{name, class, datatype == mpi.Unsigned, binding, readonly, continuous, err},
		[]any{queue, mpit.PvarClassSize, true, mpit.BindMpiComm, true, true, nil})

	session, comm := expect.Must(mpit.PvarSessionCreate())(t), scoped(world.Dup())(t)
	expect.Is(t, failure2(session.HandleAlloc(index, nil)), mpi.ErrComm)
	posted, count := expect.Must2(session.HandleAlloc(index, comm))(t)
	request, lengths := expect.Must(comm.Irecv(mpi.Buffer{}, comm.Rank(), 0))(t), make([]uint32, count)
	expect.OK(t, session.Read(posted, mpi.Slice(lengths)))
	expect.Equal(t, []uint32{lengths[comm.Rank()], lengths[1-comm.Rank()]}, []uint32{1, 0})
	expect.OK(t, errors.Join(comm.Send(mpi.Buffer{}, comm.Rank(), 0), failure(request.Wait())))
	expect.Is(t, session.Read(posted, mpi.Slice(lengths[:1])), mpi.ErrBuffer)
	expect.Is(t, session.Stop(posted), mpit.ErrPvarNoStartstop)
	expect.Is(t, session.Write(posted, mpi.Slice(lengths)), mpit.ErrInvalid) // Open MPI's word for read-only
	expect.Is(t, session.Reset(posted), mpit.ErrInvalid)
	expect.Equal(t, session.Readreset(posted, mpi.Slice(lengths)) != nil, true)
	expect.Is(t, scoped(mpit.PvarSessionCreate())(t).Read(posted, mpi.Slice(lengths)), mpit.ErrInvalidHandle)

	counter, _ := expect.Must2(session.HandleAlloc(expect.Must(mpit.PvarGetIndex("coll_monitoring_a2a_count", mpit.PvarClassCounter))(t), comm))(t)
	var collectives uint64
	expect.OK(t, errors.Join(session.Start(counter), comm.Barrier(), comm.Barrier(), session.Stop(counter), comm.Barrier()))
	expect.OK(t, session.Read(counter, mpi.Ptr(&collectives)))
	expect.Equal(t, collectives, 2)
	expect.OK(t, session.HandleFree(counter))
	expect.Is(t, session.Start(counter), mpit.ErrInvalidHandle)
	expect.OK(t, session.Free())
	expect.Equal(t, posted.Valid(), false)
}

func realEvents(t *testing.T, _ mpi.Comm) {
	if n, err := mpit.EventGetNum(); has(t, "MPI_T_event_get_num", err) {
		expect.Is(t, failure(mpit.EventGetIndex("no such event")), mpit.ErrInvalidName)
		expect.Is(t, failure(mpit.EventHandleAlloc(n, nil, mpi.Info{})), mpit.ErrInvalidIndex)
		expect.Is(t, failure(mpit.SourceGetTimestamp(expect.Must(mpit.SourceGetNum())(t))), mpit.ErrInvalidIndex)
	}
}
