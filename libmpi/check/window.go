package check

import (
	"slices"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/check/monitor"
	"github.com/mpigen/mpigen/libmpi/observe"
)

// A window's epochs go into the log as the messages that a library would send: Post tells each
// origin, and Complete each target. Fence is a collective like any other.
const (
	postedTag = iota
	completedTag
)

// A window is the part of a group's state that only windows have.
type window struct {
	// access and exposure are the receives of the open epochs.
	access, exposure []monitor.Event
}

func (k *checker) signal(g *observe.Group, kind monitor.Kind, peer, tag int32) monitor.Event {
	k.serial++
	e := monitor.Event{Kind: kind, Group: g.ID, Serial: k.serial, Peer: peer, Tag: tag}
	k.add(e)
	return e
}

// logWindowCall has the one table of procedures whose waits no descriptor tells.
func (k *checker) logWindowCall(n *call, d *details) {
	g, w := n.Group, k.groupOf(n.Group)
	target := int32(monitor.Any)
	if n.Shape.Dest >= 0 {
		rank := libmpi.StandardRank(int(int32(n.Arg[n.Shape.Dest])))
		if rank < 0 {
			return
		}
		target = g.Peers[rank]
	}
	switch n.Shape.Short {
	case "Win_post":
		for _, origin := range d.partners {
			k.signal(g, monitor.Send, origin, postedTag)
			w.exposure = append(w.exposure, k.signal(g, monitor.Receive, origin, completedTag))
		}
	case "Win_start":
		for _, target := range d.partners {
			w.access = append(w.access, k.signal(g, monitor.Receive, target, postedTag))
		}
	case "Win_complete":
		for _, e := range w.access {
			k.signal(g, monitor.Send, e.Peer, completedTag)
		}
	case "Win_wait":
		n.waitsFor = append(n.waitsFor, w.exposure...)
		return
	case "Win_lock":
		exclusive := libmpi.BoolInt(int(int32(n.Arg[0])) == libmpi.Constant("MPI_LOCK_EXCLUSIVE"))
		k.locks = append(k.locks, monitor.Event{Kind: monitor.Lock, Group: g.ID, Peer: target, Tag: exclusive})
	case "Win_lock_all":
		k.locks = append(k.locks, monitor.Event{Kind: monitor.Lock, Group: g.ID, Peer: monitor.Any})
	}
	if n.Shape.Collective {
		return
	}
	// A library may put off its waiting for a target until any later call of the epoch.
	for _, open := range [][]monitor.Event{w.access, k.locks} {
		for _, e := range open {
			if e.Group == g.ID && (target == monitor.Any || e.Peer == target || e.Peer == monitor.Any) {
				e.Peer = max(e.Peer, target)
				n.waitsFor = append(n.waitsFor, e)
			}
		}
	}
}

func (k *checker) logWindowOutcome(n *call) {
	g, w := n.Group, k.groupOf(n.Group)
	received := func(epoch *[]monitor.Event) {
		for _, e := range *epoch {
			e.Kind, e.From, e.Under = monitor.Received, e.Peer, e.Tag
			k.add(e)
		}
		*epoch = nil
	}
	switch name := n.Shape.Short; {
	case n.Err != nil:
		k.add(monitor.Event{Kind: monitor.Unknown, Group: g.ID})
		k.locks = slices.DeleteFunc(k.locks, func(e monitor.Event) bool { return e.Group == g.ID })
	case name == "Win_complete":
		received(&w.access)
	case name == "Win_wait", name == "Win_test" && n.GotBool(n.Shape.Flag):
		received(&w.exposure)
	case name == "Win_unlock", name == "Win_unlock_all":
		k.locks = slices.DeleteFunc(k.locks, func(e monitor.Event) bool { return slices.Contains(n.waitsFor, e) })
	}
}
