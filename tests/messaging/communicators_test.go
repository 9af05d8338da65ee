package messaging_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
	. "github.com/mpigen/mpigen/tests/internal/expect"
)

func TestGroupsAndCommunicators(t *testing.T) {
	run(t, 3, groupConstructors, groupQueries, groupGuards, duplicates, nonblockingDuplicates, hints, communicatorNames, splits,
		communicatorsOfGroups, intercommunicators, communicatorGuards, sessionGroups)
}

// members lists the ranks in the world of a group's processes.
func members(group mpi.Group, err error) func(*testing.T) []int {
	return func(t *testing.T) []int {
		t.Helper()
		own(group, err)(t)
		return Must(group.TranslateRanks(sequence(0, group.Size()), own(mpi.CommWorld.Group())(t)))(t)
	}
}

// carries checks that a communicator has the given ranks of the world, in order, and works.
func carries(t *testing.T, comm mpi.Comm, want ...int) {
	t.Helper()
	rank, got := mpi.CommWorld.Rank(), blanks(comm.Size())
	OK(t, comm.Allgather(mpi.Ptr(&rank), mpi.Slice(got)))
	Equal(t, got, want)
	Equal(t, got[comm.Rank()], rank)
}

func groupConstructors(t *testing.T, world mpi.Comm) {
	all := own(world.Group())(t)
	a, b := own(all.Incl([]int{2, 0}))(t), own(all.Incl([]int{1, 0}))(t)
	Equal(t, members(a.Union(b))(t), []int{2, 0, 1})
	Equal(t, members(a.Intersection(b))(t), []int{0})
	Equal(t, members(a.Difference(b))(t), []int{2})
	Equal(t, members(all.Excl([]int{1}))(t), []int{0, 2})
	Equal(t, members(all.Excl(nil))(t), []int{0, 1, 2})
	Equal(t, members(all.RangeIncl([][3]int{{2, 0, -2}, {1, 2, 5}}))(t), []int{2, 0, 1})
	Equal(t, members(all.RangeExcl([][3]int{{0, 2, 2}}))(t), []int{1})
	for _, empty := range []mpi.Group{own(all.Incl(nil))(t), own(a.Difference(all))(t), own(all.RangeIncl(nil))(t), own(all.Excl([]int{0, 1, 2}))(t)} {
		Equal(t, []int{empty.Size(), empty.Rank()}, []int{0, mpi.Undefined})
		Equal(t, Must(empty.Compare(mpi.GroupEmpty))(t), mpi.Ident)
	}
}

func groupQueries(t *testing.T, world mpi.Comm) {
	all := own(world.Group())(t)
	some := own(all.Incl([]int{2, 0}))(t)
	Equal(t, []int{some.Size(), some.Rank()}, []int{2, []int{1, mpi.Undefined, 0}[world.Rank()]})
	Equal(t, Must(all.TranslateRanks([]int{0, 1, mpi.ProcNull, 2}, some))(t), []int{1, mpi.Undefined, mpi.ProcNull, 0})
	Equal(t, Must(all.Compare(own(world.Group())(t)))(t), mpi.Ident)
	Equal(t, Must(all.Compare(own(some.Union(all))(t)))(t), mpi.Similar)
	Equal(t, Must(all.Compare(some))(t), mpi.Unequal)
}

func groupGuards(t *testing.T, world mpi.Comm) {
	all, twin := own(world.Group())(t), Must(world.Group())(t)
	for _, ranks := range [][]int{{3}, {-1}, {mpi.ProcNull}, {1, 1}, {1 << 32}} {
		Is(t, errorOf(all.Incl(ranks)), mpi.ErrRank)
		Is(t, errorOf(all.Excl(ranks)), mpi.ErrRank)
	}
	Is(t, errorOf(all.RangeIncl([][3]int{{0, 2, 0}})), mpi.ErrArg)
	Is(t, errorOf(all.RangeIncl([][3]int{{2, 0, 1}})), mpi.ErrArg)
	Is(t, errorOf(all.RangeIncl([][3]int{{0, 3, 1}})), mpi.ErrRank)
	Is(t, errorOf(all.RangeExcl([][3]int{{0, 1, 1}, {1, 2, 1}})), mpi.ErrRank)
	Is(t, errorOf(all.TranslateRanks([]int{3}, all)), mpi.ErrRank)
	Is(t, errorOf(all.Union(mpi.GroupNull)), mpi.ErrGroup)
	OK(t, twin.Free())
	Is(t, twin.Free(), mpi.ErrGroup)
	Equal(t, []int{twin.Size(), all.Size()}, []int{mpi.Undefined, 3})
}

func duplicates(t *testing.T, world mpi.Comm) {
	dup := own(world.Dup())(t)
	carries(t, dup, 0, 1, 2)
	carries(t, mpi.CommSelf, world.Rank())
	Equal(t, Must(world.Compare(mpi.CommWorld))(t), mpi.Ident)
	Equal(t, Must(dup.Compare(world))(t), mpi.Congruent)
	Equal(t, Must(dup.Compare(own(world.Split(0, -world.Rank()))(t)))(t), mpi.Similar)
	Equal(t, Must(dup.Compare(mpi.CommSelf))(t), mpi.Unequal)
	Equal(t, Must(dup.TestInter())(t), false)
}

func nonblockingDuplicates(t *testing.T, world mpi.Comm) {
	dup, request := Must2(world.Idup())(t)
	Is(t, dup.Barrier(), mpi.ErrComm)
	wait(t, request)
	carries(t, own(dup, nil)(t), 0, 1, 2)

	dup, request, err := world.IdupWithInfo(own(mpi.InfoCreate())(t))
	Supported(t, err)
	wait(t, request)
	carries(t, own(dup, nil)(t), 0, 1, 2)
}

func hints(t *testing.T, world mpi.Comm) {
	const key = "mpi_assert_allow_overtaking"
	//nolint:staticcheck // Open MPI 4.1 lacks the successor of Get.
	hint := func(comm mpi.Comm) string { value, _ := Must2(own(comm.GetInfo())(t).Get(key))(t); return value }
	info := own(mpi.InfoCreate())(t)
	OK(t, info.Set(key, "true"))
	Equal(t, hint(own(world.DupWithInfo(info))(t)), "true")
	dup := own(world.DupWithInfo(mpi.InfoNull))(t)
	Equal(t, hint(dup) == "true", false)
	OK(t, dup.SetInfo(info))
	Equal(t, hint(dup), "true")
}

func communicatorNames(t *testing.T, world mpi.Comm) {
	Equal(t, Must(world.GetName())(t), "MPI_COMM_WORLD")
	dup := own(mpi.CommSelf.Dup())(t)
	OK(t, dup.SetName("größe"))
	Equal(t, Must(dup.GetName())(t), "größe")
	for _, long := range []string{strings.Repeat("x", 1000), strings.Repeat("ö", 20_000)} {
		OK(t, dup.SetName(long))
		got := Must(dup.GetName())(t)
		Equal(t, len(got) >= 62 && strings.HasPrefix(long, got) && utf8.ValidString(got), true)
	}
	Equal(t, Must(mpi.CommNull.GetName())(t), "MPI_COMM_NULL")
	Equal(t, Must(mpi.DatatypeNull.GetName())(t), "MPI_DATATYPE_NULL")
	Equal(t, Must(mpi.WinNull.GetName())(t), "MPI_WIN_NULL")
	Is(t, dup.SetName("a\x00b"), mpi.ErrArg)
}

func splits(t *testing.T, world mpi.Comm) {
	r := world.Rank()
	carries(t, own(world.Split(r%2, -r))(t), [][]int{{2, 0}, {1}}[r%2]...)
	carries(t, own(world.SplitType(mpi.CommTypeShared, -r, mpi.InfoNull))(t), 2, 1, 0)
	Equal(t, own(world.Split([]int{mpi.Undefined, 4, 4}[r], 0))(t) == mpi.CommNull, r == 0)
	Equal(t, own(world.SplitType(mpi.Undefined, 0, mpi.InfoNull))(t) == mpi.CommNull, true)
}

func communicatorsOfGroups(t *testing.T, world mpi.Comm) {
	ends := own(own(world.Group())(t).Incl([]int{2, 0}))(t)
	comm := own(world.Create(ends))(t)
	if world.Rank() == 1 {
		Equal(t, comm == mpi.CommNull, true)
		Equal(t, Must(world.CreateGroup(mpi.GroupEmpty, 3))(t) == mpi.CommNull, true)
		return
	}
	carries(t, comm, 2, 0)
	carries(t, own(world.CreateGroup(ends, 3))(t), 2, 0)
}

func intercommunicators(t *testing.T, world mpi.Comm) {
	r, inter := world.Rank(), twoGroups(t, world)
	sides := [][]int{{0, 1}, {2}}
	local, remote := sides[r/2], sides[1-r/2]
	Equal(t, Must(inter.TestInter())(t), true)
	Equal(t, []int{inter.Rank(), inter.Size(), Must(inter.RemoteSize())(t)}, []int{r % 2, len(local), len(remote)})
	Equal(t, members(inter.Group())(t), local)
	Equal(t, members(inter.RemoteGroup())(t), remote)
	Is(t, inter.Send(none, len(remote), 0), mpi.ErrRank)
	if dup := own(inter.Dup())(t); r > 0 {
		got := r
		received(t, Must(dup.SendrecvReplace(mpi.Ptr(&got), r-1, 0, mpi.AnySource, 0))(t), r-1, 0, 1)
		Equal(t, got, 3-r)
	}
	carries(t, own(inter.IntercommMerge(r < 2))(t), 2, 0, 1)
	Is(t, errorOf(inter.CreateGroup(mpi.GroupEmpty, 0)), mpi.ErrComm)
}

func communicatorGuards(t *testing.T, world mpi.Comm) {
	Is(t, errorOf(world.Split(-1, 0)), mpi.ErrArg)
	Is(t, errorOf(world.Split(0, 1<<32)), mpi.ErrArg)
	Is(t, errorOf(world.SplitType(5, 0, mpi.InfoNull)), mpi.ErrArg)
	Is(t, errorOf(world.Create(mpi.GroupNull)), mpi.ErrGroup)
	Is(t, errorOf(mpi.CommSelf.Create(own(world.Group())(t))), mpi.ErrGroup)
	Is(t, errorOf(mpi.CommSelf.CreateGroup(own(world.Group())(t), 0)), mpi.ErrGroup)
	Is(t, errorOf(world.RemoteSize()), mpi.ErrComm)
	Is(t, errorOf(world.RemoteGroup()), mpi.ErrComm)
	Is(t, errorOf(world.IntercommMerge(true)), mpi.ErrComm)
	Is(t, errorOf(world.IntercommCreate(3, world, 0, 0)), mpi.ErrRank)
	Is(t, errorOf(mpi.CommSelf.IntercommCreate(0, world, 3, 0)), mpi.ErrRank)
	Is(t, world.Free(), mpi.ErrComm)
	freed := Must(mpi.CommSelf.Dup())(t)
	OK(t, freed.Free())
	Is(t, freed.Free(), mpi.ErrComm)
	Is(t, freed.Barrier(), mpi.ErrComm)
	Equal(t, []int{freed.Rank(), mpi.CommNull.Size()}, []int{mpi.Undefined, mpi.Undefined})
}

func sessionGroups(t *testing.T, world mpi.Comm) {
	r, s := world.Rank(), session(t)
	all := own(s.GroupFromSessionPset("mpi://WORLD"))(t)
	Equal(t, []int{all.Rank(), all.Size(), own(s.GroupFromSessionPset("mpi://SELF"))(t).Size()}, []int{r, 3, 1})
	carries(t, own(all.CommCreateFromGroup("all", mpi.InfoNull, mpi.ErrorsReturn))(t), 0, 1, 2)

	sides := []mpi.Group{own(all.Incl([]int{0, 1}))(t), own(all.Incl([]int{2}))(t)}
	local, remote := sides[r/2], sides[1-r/2]
	inter := own(local.IntercommCreateFromGroups(0, remote, 0, "two sides", mpi.InfoNull, mpi.ErrorsReturn))(t)
	Equal(t, Must(inter.RemoteSize())(t), remote.Size())
	sum := blank
	OK(t, inter.Allreduce(mpi.Ptr(&r), mpi.Ptr(&sum), mpi.Sum))
	Equal(t, sum, 2-r/2)
	Is(t, errorOf(local.IntercommCreateFromGroups(0, remote, 2, "no leader", mpi.InfoNull, mpi.ErrorsReturn)), mpi.ErrRank)
}

func TestCommunicatorsFromGroupsBesideAWait(t *testing.T) {
	mpitest.Run(t, 3, func(t *testing.T, world mpi.Comm) {
		all := own(session(t).GroupFromSessionPset("mpi://WORLD"))(t)
		for round := range 40 {
			// The poller is busiest when a wait has just begun.
			request := Must(world.Irecv(mpi.Buffer{}, world.Rank(), 0))(t)
			done := request.Done()
			OK(t, Must(all.CommCreateFromGroup(fmt.Sprint(round), mpi.InfoNull, mpi.ErrorsReturn))(t).Free())
			OK(t, world.Send(mpi.Buffer{}, world.Rank(), 0))
			<-done
			wait(t, request)
		}
	})
}
