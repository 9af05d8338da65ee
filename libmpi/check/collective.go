package check

import (
	"slices"
	"strings"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/check/monitor"
	"github.com/mpigen/mpigen/libmpi/observe"
	"github.com/mpigen/mpigen/libmpi/proc"
)

// details are what a call needs from the library, which cannot be asked under the lock.
type details struct {
	gives, takes side
	room         [2][]observe.Block
	op           string
	// partners are the world's ranks of a group among the arguments.
	partners []int32
	// sent is the memory that must stay as it is after the call, and received what it fills.
	sent, received memory
}

// A side is a collective's block for all ranks, or one for each.
type side struct {
	all  observe.Block
	each []observe.Block
}

func (k *checker) prepare(c *observe.Call, d *details) {
	s := c.Shape
	*d = details{room: d.room}
	if c.Site.Direct() {
		d.sent, d.received = buffersOf(c)
	}
	switch {
	case c.Group == nil || !k.global.Load():
	case c.Group.Kind == libmpi.KindWin && s.Group >= 0:
		d.partners = observe.WorldRanks(c.Arg[s.Group])
	case s.Collective && c.Group.Kind == libmpi.KindComm && !c.Group.Inter:
		d.readCollective(c)
	}
}

func readSide(c *observe.Call, at observe.Side, room *[]observe.Block) (s side) {
	switch {
	case !c.Uses(at):
	case c.Varies(at):
		if *room = c.AppendBlocks((*room)[:0], at); len(*room) > 0 {
			s.each = *room
		}
	default:
		s.all = c.Block(at)
	}
	return s
}

// isNeighborly tells the collectives in which only the topology says which block is meant for whom.
func isNeighborly(s *observe.Shape) bool { return strings.Contains(s.Short, "eighbor_") }

func (d *details) readCollective(c *observe.Call) {
	s, own := c.Shape, c.Group.Rank
	if s.Op >= 0 {
		d.op = "an operation of the program's own"
		if o := libmpi.Lookup(libmpi.KindOp, libmpi.KindOp.Trim(c.Arg[s.Op])); o != nil && o.Origin == libmpi.Permanent {
			d.op = libmpi.PredefinedName(o)
		}
	}
	if s.In.Buffer < 0 || isNeighborly(s) {
		return
	}
	d.gives, d.takes = readSide(c, s.In, &d.room[0]), readSide(c, s.Out, &d.room[1])
	switch inPlace := c.Arg[s.In.Buffer] == libmpi.Native.InPlace; {
	case s.In.Count == s.Out.Count && d.takes.each != nil:
		// The counts of a reduction that is scattered are those of the shares.
		d.gives, d.takes = d.takes, side{all: d.takes.each[own]}
	case s.In.Count == s.Out.Count && !inPlace:
		d.takes = d.gives
	case inPlace && d.takes.each != nil && !s.Has(s.In.Count, proc.Array):
		d.gives = side{all: d.takes.each[own]}
	case inPlace:
		d.gives = d.takes
	}
}

func (k *checker) logCollective(n *call, op *observe.Op, d *details) {
	s := n.Shape
	// One with a group and a tag is collective over that group alone. To free a communicator waits for no one.
	if s.Group >= 0 && s.SendTag >= 0 || s.Frees && op.Group.Kind == libmpi.KindComm && !strings.HasSuffix(s.Name, "disconnect") {
		return
	}
	g := k.groupOf(op.Group)
	g.collectives++
	op.Serial = g.collectives
	e := monitor.Event{Kind: monitor.Collective, Call: k.siteOf(n.Origin).text, Group: op.Group.ID, Serial: op.Serial, Peer: monitor.None}
	if s.Root >= 0 && !op.Group.Inter {
		e.Peer = int32(op.Peer)
	}
	if d.op != "" {
		e.Tag = k.text(monitor.Text{Procedure: d.op, Words: d.op})
	}
	if d.gives.all.Map != nil && d.gives.all.Map == d.takes.all.Map && d.gives.all.Count == d.takes.all.Count {
		e.From, e.Data = monitor.Shared, k.block(d.gives.all)
	} else {
		k.logSide(monitor.Gives, op.Group, d.gives)
		k.logSide(monitor.Takes, op.Group, d.takes)
	}
	k.add(e)
}

func (k *checker) logSide(kind monitor.Kind, g *observe.Group, s side) {
	if s.all.Map != nil {
		k.add(monitor.Event{Kind: kind, Group: g.ID, Peer: monitor.Any, Data: k.block(s.all)})
	}
	if len(s.each) == len(g.Peers) && !slices.ContainsFunc(s.each, func(b observe.Block) bool { return b.Map == nil }) {
		for rank, block := range s.each {
			k.add(monitor.Event{Kind: kind, Group: g.ID, Peer: int32(rank), Data: k.block(block)})
		}
	}
}

// startCollective logs a start of a persistent collective. Ranks may start theirs in any order, so each is a group of its own.
func (k *checker) startCollective(r *observe.Request) {
	state := r.Check.(*request)
	if state.starts++; state.starts == 1 {
		k.define(persistentID(&r.Ops[0]), r.Ops[0].Group)
	}
	k.add(monitor.Event{Kind: monitor.Collective, Call: k.siteOf(r.Origin).text, Group: persistentID(&r.Ops[0]), Serial: state.starts, Peer: monitor.None})
}

func persistentID(op *observe.Op) uint64 { return observe.Mix(op.Group.ID, op.Serial, 0) }
