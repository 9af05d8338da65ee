package monitor

import (
	"cmp"
	"fmt"
	"slices"
)

// An envelope names messages that do not overtake each other. With [Any], it is that of a receive's wildcard.
type envelope struct {
	group         uint64
	from, to, tag int32
	_             int32 // without padding, it is hashed in one go
}

// wildcards returns the envelopes of the other receives that could take the message.
func (e envelope) wildcards() [3]envelope {
	return [3]envelope{{e.group, Any, e.to, e.tag, 0}, {e.group, e.from, e.to, Any, 0}, {e.group, Any, e.to, Any, 0}}
}

func (e envelope) isWildcard() bool { return e.from == Any || e.tag == Any }

// A lane has the sends and the receives of an envelope that are not yet paired, each in the order of
// their posting. The library pairs them in that order too. A receive with a wildcard joins its lane once it has ended.
type lane struct{ sends, receives queue }

type posting struct {
	serial uint64
	call   int32
	ended  bool
	data   Block
}

// A queue keeps its memory when it runs empty.
type queue struct {
	list []posting
	head int
}

func (q *queue) all() []posting { return q.list[q.head:] }

func (q *queue) find(serial uint64) (int, bool) {
	if all := q.all(); len(all) == 0 || all[len(all)-1].serial < serial {
		return len(all), false
	}
	return slices.BinarySearchFunc(q.all(), serial, func(p posting, serial uint64) int { return cmp.Compare(p.serial, serial) })
}

// put adds a posting, or replaces the one with its serial.
func (q *queue) put(p posting) {
	switch i, found := q.find(p.serial); {
	case found:
		q.all()[i] = p
	case i == len(q.all()):
		q.list = append(q.list, p)
	default:
		q.list = slices.Insert(q.list, q.head+i, p)
	}
}

func (q *queue) removeAt(i int) {
	if i > 0 {
		q.list = slices.Delete(q.list, q.head+i, q.head+i+1)
	} else if q.head++; 2*q.head >= len(q.list) {
		q.list, q.head = append(q.list[:0], q.all()...), 0
	}
}

func (q *queue) remove(serial uint64) bool {
	i, found := q.find(serial)
	if found {
		q.removeAt(i)
	}
	return found
}

func (m *Monitor) lane(g *group, e envelope) *lane {
	l := m.lanes[e]
	if l != nil {
		return l
	}
	if last := len(m.spareLanes) - 1; last >= 0 {
		l, m.spareLanes = m.spareLanes[last], m.spareLanes[:last]
	} else {
		l = new(lane)
	}
	m.lanes[e] = l
	g.lanes++
	return l
}

func (m *Monitor) dropIfEmpty(g *group, e envelope, l *lane) {
	if len(l.sends.list)+len(l.receives.list) == 0 {
		delete(m.lanes, e)
		g.lanes--
		m.spareLanes = append(m.spareLanes, l)
	}
}

func (m *Monitor) followSend(from int32, g *group, e *Event) {
	at := envelope{e.Group, from, e.Peer, e.Tag, 0}
	l := m.lane(g, at)
	if e.Kind == Send {
		l.sends.put(posting{e.Serial, e.Call, true, e.Data})
	} else if !l.sends.remove(e.Serial) {
		g.unknown = true // it was taken for the message of a receive
	}
	m.pair(g, at, l)
}

func (m *Monitor) followReceive(to int32, g *group, e *Event) {
	asked, got := envelope{e.Group, e.Peer, to, e.Tag, 0}, envelope{e.Group, e.From, to, e.Under, 0}
	if e.Kind == Receive {
		if m.lane(g, asked).receives.put(posting{e.Serial, e.Call, false, e.Data}); asked.isWildcard() {
			g.wildcards++
		}
		return
	}
	if e.Kind == WithdrawnReceive || asked != got {
		l := m.lane(g, asked)
		if l.receives.remove(e.Serial) && asked.isWildcard() {
			g.wildcards--
		}
		m.pair(g, asked, l)
	}
	if e.Kind == Received {
		l := m.lane(g, got)
		l.receives.put(posting{e.Serial, e.Call, true, e.Data})
		m.pair(g, got, l)
	}
	if asked.isWildcard() && len(g.held) > 0 {
		held := g.held
		g.held = nil
		for at := range held {
			m.pair(g, at, m.lane(g, at))
		}
	}
}

// pair compares the messages of a lane with the receives that are known to have taken them.
func (m *Monitor) pair(g *group, at envelope, l *lane) {
	for len(l.sends.all()) > 0 && len(l.receives.all()) > 0 && l.receives.all()[0].ended {
		send, receive := l.sends.all()[0], l.receives.all()[0]
		if g.wildcards > 0 && m.mayBeOvertaken(at, receive.serial) {
			if g.held == nil {
				g.held = map[envelope]bool{}
			}
			g.held[at] = true
			return
		}
		l.sends.removeAt(0)
		l.receives.removeAt(0)
		// Our own packages compare their messages themselves, and return an error.
		if g.public && !g.unordered {
			m.compareMessage(g, at, send, receive)
		}
	}
	m.dropIfEmpty(g, at, l)
}

func (m *Monitor) compareMessage(g *group, at envelope, send, receive posting) {
	agree := m.agree(at.from, send.data, at.to, receive.data)
	// A helper's receive may be part of its probe, and then has no size.
	if agree && (send.data.Bytes <= receive.data.Bytes || !m.ranks[at.to].texts[receive.call].Direct) {
		return
	}
	lines := []string{
		fmt.Sprintf("rank %d sends %s with tag %d in %s", at.from, m.describe(at.from, send.data), at.tag, m.words(at.from, send.call)),
		fmt.Sprintf("rank %d receives it as %s in %s", at.to, m.describe(at.to, receive.data), m.words(at.to, receive.call)),
	}
	if agree {
		m.truncation = Report("a message was longer than its receive"+g.where, lines)
	} else {
		m.suspect(g, true, at.from, at.to, "a message and its receive disagree in their types", lines...)
	}
}

// mayBeOvertaken reports whether an earlier receive with a wildcard may turn out to have the lane's first message.
func (m *Monitor) mayBeOvertaken(at envelope, serial uint64) bool {
	for _, wildcard := range at.wildcards() {
		if l := m.lanes[wildcard]; l != nil && l.receives.all()[0].serial < serial {
			return true
		}
	}
	return false
}

// takers counts the receives that have taken a message of a lane, or may.
func (m *Monitor) takers(at envelope) (n int) {
	wildcards := at.wildcards()
	for _, e := range append(wildcards[:], at) {
		if l := m.lanes[e]; l != nil {
			n += len(l.receives.all())
		}
	}
	return n
}

// unreceived describes the user's messages that no receive is there for, to some ranks.
func (m *Monitor) unreceived(to func(int32) bool) (lines []string) {
	for at, l := range m.lanes {
		if g := m.groups[at.group]; len(l.sends.all()) > 0 && g.trusted() && g.public && to(at.to) {
			left := l.sends.all()[min(m.takers(at), len(l.sends.all())):]
			for _, send := range slices.CompactFunc(slices.Clone(left), func(a, b posting) bool { return a.call == b.call }) {
				lines = append(lines, fmt.Sprintf("rank %d has sent rank %d a message with tag %d that is not received, in %s%s",
					at.from, at.to, at.tag, m.words(at.from, send.call), g.where))
			}
		}
	}
	slices.Sort(lines)
	return lines
}
