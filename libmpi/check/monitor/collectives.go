package monitor

import (
	"fmt"
	"slices"
)

// blocks is what a rank gives or takes in a collective.
type blocks struct {
	some bool
	// all is the block for each rank, unless each has its own.
	all  Block
	each []Block
}

func (m *Monitor) addBlock(b *blocks, g *group, e *Event) {
	if b.some = true; e.Peer == Any {
		b.all = e.Data
		return
	}
	if b.each == nil {
		b.each = m.spareBlocks.take(g.size)
	}
	b.each = append(b.each, e.Data)
}

// A slab hands out small slices, many to an allocation. A test that counts its allocations counts ours too.
type slab[T any] []T

// take returns an empty slice with room for n.
func (s *slab[T]) take(n int) []T {
	if len(*s) < n {
		*s = make([]T, max(n, 256))
	}
	taken := (*s)[:0:n]
	*s = (*s)[n:]
	return taken
}

func (b *blocks) at(rank int32) Block {
	if b.each == nil {
		return b.all
	}
	return b.each[rank]
}

// An arrival is one rank's call of a collective.
type arrival struct {
	// rank is in the world, and index in the group.
	rank, index    int32
	call, root, op int32
	gives, takes   blocks
}

// A meeting is a collective that some ranks have called.
type meeting struct {
	arrived int
	// earlier has the first arrival, and those that a later one must be compared with. Unless counts
	// vary, the first that gives and the first that takes stand for the rest.
	earlier      []arrival
	gives, takes bool
}

func (m *Monitor) arrive(from int32, g *group, e *Event) {
	r, who := &m.ranks[from], g.members[from]
	a := arrival{from, who.Rank, e.Call, e.Peer, e.Tag, r.gives, r.takes}
	if r.gives, r.takes, who.collectives = (blocks{}), (blocks{}), e.Serial; e.From == Shared {
		a.gives = blocks{some: true, all: e.Data}
		a.takes = a.gives
	}
	if int(e.Serial-g.first) == len(g.meetings) {
		g.meetings = append(g.meetings, m.newMeeting(g, a))
	}
	meet := &g.meetings[e.Serial-g.first]
	if meet.arrived == 0 || !g.suspected && m.sameCall(g, &meet.earlier[0], &a) {
		m.compareData(g, meet, &a)
	}
	if meet.arrived++; meet.arrived == g.size {
		*meet = meeting{}
		if g.first++; len(g.meetings) == 1 {
			g.meetings = g.meetings[:0]
		} else {
			g.meetings = g.meetings[1:]
		}
	}
}

func (m *Monitor) newMeeting(g *group, first arrival) meeting {
	if m.ranks[first.rank].texts[first.call].Varies {
		return meeting{earlier: m.spareArrivals.take(g.size)}
	}
	return meeting{earlier: m.spareArrivals.take(2)}
}

func (m *Monitor) sameCall(g *group, a, b *arrival) bool {
	x, y := m.ranks[a.rank].texts, m.ranks[b.rank].texts
	var title string
	switch {
	case x[a.call].Procedure != y[b.call].Procedure:
		title = "ranks call different collectives"
	case a.root != b.root:
		title = "ranks disagree in the root of a collective"
	case x[a.op].Procedure != y[b.op].Procedure:
		title = "ranks disagree in the operation of a collective"
	default:
		return true
	}
	if a.rank > b.rank {
		a, b = b, a
	}
	m.suspect(g, false, a.rank, b.rank, title, m.describeArrival(a), m.describeArrival(b))
	return false
}

func (m *Monitor) describeArrival(a *arrival) string {
	call := m.ranks[a.rank].texts[a.call]
	line := fmt.Sprintf("rank %d calls %s", a.rank, call.Words)
	if !call.Direct {
		line += ", which calls " + call.Procedure
	}
	if a.root != None {
		line += fmt.Sprint(" with root ", a.root)
	}
	if a.op != 0 {
		line += " with " + m.words(a.rank, a.op)
	}
	return line
}

func (m *Monitor) compareData(g *group, meet *meeting, a *arrival) {
	for i := range meet.earlier {
		m.compareBlocks(g, a, &meet.earlier[i])
		m.compareBlocks(g, &meet.earlier[i], a)
	}
	// Where any rank has a block for each, the counts of the others need not be equal.
	varies := m.ranks[a.rank].texts[a.call].Varies
	if varies || meet.arrived == 0 || a.gives.some && !meet.gives || a.takes.some && !meet.takes {
		meet.earlier, meet.gives, meet.takes = append(meet.earlier, *a), meet.gives || a.gives.some, meet.takes || a.takes.some
	}
}

func (m *Monitor) compareBlocks(g *group, giver, taker *arrival) {
	if !giver.gives.some || !taker.takes.some {
		return
	}
	given, taken := giver.gives.at(taker.index), taker.takes.at(giver.index)
	if given.Bytes == taken.Bytes && m.agree(giver.rank, given, taker.rank, taken) {
		return
	}
	lines := []string{
		fmt.Sprintf("rank %d has %s for rank %d in %s", giver.rank, m.describe(giver.rank, given), taker.rank, m.words(giver.rank, giver.call)),
		fmt.Sprintf("rank %d expects %s from rank %d in %s", taker.rank, m.describe(taker.rank, taken), giver.rank, m.words(taker.rank, taker.call)),
	}
	if giver.rank > taker.rank {
		slices.Reverse(lines)
	}
	m.suspect(g, false, giver.rank, taker.rank, "ranks disagree in the count or the type of a collective", lines...)
}
