package observe

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
)

// A Group is what is known of a communicator, a window or a file.
//
// Nothing is known of one that has processes of another world, that comes from a
// session or from other code, or that was made from such a one.
type Group struct {
	// ID is the same on all its ranks, which work it out from how it was made.
	ID uint64
	// Members and Peers have the world's ranks of its own, and of those that calls name.
	// They differ in an intercommunicator.
	Members, Peers []int32
	Inter          bool
	Rank           int
	Kind           libmpi.Kind
	// Origin is zero for a predefined one.
	Origin Origin
	// Check is the checker's own.
	Check any

	// children counts those that were made from it, by what tells them apart.
	children map[uint64]uint64
}

// Public reports whether the user's code made it, rather than one of our packages for itself.
func (g *Group) Public() bool { return g.Origin.Site == nil || g.Origin.Site.Direct() }

// GroupOf returns nil for any other object, and for nil.
func GroupOf(o *libmpi.Object) *Group {
	if o == nil || o.Kind != libmpi.KindComm && o.Kind != libmpi.KindWin && o.Kind != libmpi.KindFile {
		return nil
	}
	return (*Group)(atomic.LoadPointer(&o.Note))
}

// Mix hashes numbers into one.
func Mix(numbers ...uint64) (hash uint64) {
	for _, n := range numbers {
		hash = (hash ^ n + 1) * 0x9e3779b97f4a7c15
		hash ^= hash >> 29
	}
	return hash
}

func mixRanks(ranks []int32) (hash uint64) {
	for _, rank := range ranks {
		hash = Mix(hash, uint64(rank))
	}
	return hash
}

var (
	commWorld = libmpi.As[libmpi.Comm](libmpi.PredefinedObject("MPI_COMM_WORLD"))
)

func count(n int) []int32 {
	ranks := make([]int32, n)
	for i := range ranks {
		ranks[i] = int32(i)
	}
	return ranks
}

func openWorld() *Group {
	all, own := count(commWorld.Size), []int32{int32(commWorld.Rank)}
	world := &Group{ID: Mix(1), Members: all, Peers: all, Rank: commWorld.Rank, Kind: libmpi.KindComm}
	self := &Group{ID: Mix(2, uint64(commWorld.Rank)), Members: own, Peers: own, Kind: libmpi.KindComm}
	atomic.StorePointer(&commWorld.Note, unsafe.Pointer(world))
	atomic.StorePointer(&libmpi.PredefinedObject("MPI_COMM_SELF").Note, unsafe.Pointer(self))
	return world
}

// openSession opens the tools in a program that has no world, or none yet.
func openSession(session *libmpi.Object) {
	name := []byte("mpi://WORLD\x00")
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&name[0])
	got, err := libmpi.Ask(&std.GroupFromSessionPset, 1, session.Raw, uintptr(unsafe.Pointer(&name[0])))
	if err != nil {
		return
	}
	group := libmpi.KindGroup.Trim(uintptr(got[0]))
	rank, _ := libmpi.Ask(&std.GroupRank, 1, group)
	size, _ := libmpi.Ask(&std.GroupSize, 1, group)
	_ = libmpi.AskByRef(&std.GroupFree, group)
	each(func(t Tool) { t.Open(Job{Rank: rank[0].Int(), Size: size[0].Int()}) })
	open.Store(true)
}

// withGroup calls use with the group that p gives for a communicator.
func withGroup(p *proc.Proc, comm uintptr, use func(group uintptr) []int32) []int32 {
	got, err := libmpi.Ask(p, 1, comm)
	if err != nil {
		return nil
	}
	group := libmpi.KindGroup.Trim(uintptr(got[0]))
	defer libmpi.AskByRef(&std.GroupFree, group) //nolint:errcheck // It was only looked at.
	return use(group)
}

// WorldRanks translates the library's group. It returns nil if that is empty or has a stranger.
func WorldRanks(group uintptr) []int32 {
	size, err := libmpi.Ask(&std.GroupSize, 1, group)
	if err != nil || size[0].Int() == 0 {
		return nil
	}
	return withGroup(&std.CommGroup, commWorld.Raw, func(world uintptr) []int32 {
		own, ranks := count(size[0].Int()), count(size[0].Int())
		var pinner runtime.Pinner
		defer pinner.Unpin()
		pinner.Pin(&own[0])
		pinner.Pin(&ranks[0])
		_, err := libmpi.Ask(&std.GroupTranslateRanks, 0, group, uintptr(len(own)), uintptr(unsafe.Pointer(&own[0])), world, uintptr(unsafe.Pointer(&ranks[0])))
		if err != nil || slices.Min(ranks) < 0 {
			return nil
		}
		return ranks
	})
}

var (
	// joined is the parent of intercommunicators, whose two sides make them from different ones.
	joined    Group
	parenting sync.Mutex
)

// deriveGroup describes an object that a collective has made from the call's subject.
func (c *Call) deriveGroup(o *libmpi.Object) {
	parent := c.Group
	if parent == nil || !c.Shape.Collective || o.Kind != libmpi.KindComm && o.Kind != libmpi.KindWin && o.Kind != libmpi.KindFile {
		return
	}
	g := &Group{Members: parent.Members, Peers: parent.Peers, Inter: parent.Inter, Rank: parent.Rank, Kind: o.Kind, Origin: c.Origin}
	// A duplicate that a request will deliver cannot be asked yet.
	if m := libmpi.As[libmpi.Comm](o); o.Kind == libmpi.KindComm && !c.Shape.MakesRequest {
		g.Members, g.Inter, g.Rank = withGroup(&std.CommGroup, o.Raw, WorldRanks), m.Inter, m.Rank
		if g.Peers = g.Members; m.Inter {
			g.Peers = withGroup(&std.CommRemoteGroup, o.Raw, WorldRanks)
		}
		// MPICH 5.0 gives a grid that leaves ranks out the group of its parent.
		if len(g.Members) != m.Size {
			return
		}
	}
	tag := 0
	if c.Shape.SendTag >= 0 {
		tag = c.tag(c.Shape.SendTag)
	}
	// Without a tag, as in Connect, nothing says which of two at once is which.
	if g.Members == nil || g.Peers == nil || g.Inter && !parent.Inter && c.Shape.SendTag < 0 {
		return
	}
	if g.Inter && !parent.Inter {
		parent = &joined
	}
	key := Mix(mixRanks(g.Members)+mixRanks(g.Peers), uint64(tag), uint64(c.Shape.SendTag))
	parenting.Lock()
	if parent.children == nil {
		parent.children = map[uint64]uint64{}
	}
	parent.children[key]++
	g.ID = Mix(parent.ID, key, parent.children[key])
	parenting.Unlock()
	atomic.StorePointer(&o.Note, unsafe.Pointer(g))
}
