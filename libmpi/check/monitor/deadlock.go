package monitor

import (
	"fmt"
	"slices"
)

// deadlock starts from all the ranks that are stuck, and takes away each whose wait may still
// end, by what has been posted or by what another rank may yet do. Those that remain wait for each other.
func (m *Monitor) deadlock() string {
	waiting := func(r rank) bool { return r.stuck != nil && !r.ended }
	if !slices.ContainsFunc(m.ranks, waiting) {
		return ""
	}
	dead := make([]bool, len(m.ranks))
	for i, r := range m.ranks {
		// A rank in Finalize will post nothing more, whether or not it returns.
		dead[i] = r.stuck != nil
	}
	for changed := true; changed; {
		changed = false
		for i, r := range m.ranks {
			if dead[i] && !r.ended && m.mayGoOn(int32(i), dead) {
				dead[i], changed = false, true
			}
		}
	}
	var lines, ended []string
	unbuffered := false
	for i, r := range m.ranks {
		for k := 0; dead[i] && k < len(r.stuck.Lines); k++ {
			if line := fmt.Sprintf("rank %d %s", i, r.stuck.Lines[k]); r.ended && len(m.ranks) > fewRanks {
				ended = append(ended, line)
			} else {
				lines, unbuffered = append(lines, line), unbuffered || r.stuck.Unbuffered
			}
		}
	}
	if !slices.ContainsFunc(m.indices(dead), func(i int32) bool { return waiting(m.ranks[i]) }) {
		return ""
	}
	lines = slices.Concat(lines, ended, m.unreceived(func(to int32) bool { return dead[to] }))
	if unbuffered {
		lines = append(lines, UnbufferedNote)
	}
	return Report("deadlock", lines)
}

// fewRanks is how many are listed in their order. Of more, those that have finished their work come last.
const fewRanks = 16

// UnbufferedNote explains a wait that the program may not have without checking.
const UnbufferedNote = "a send may wait for its receive; checking makes it do so, where the library might have buffered a small message"

func (m *Monitor) indices(chosen []bool) (ranks []int32) {
	for i := range chosen {
		if chosen[i] {
			ranks = append(ranks, int32(i))
		}
	}
	return ranks
}

func (m *Monitor) mayGoOn(r int32, dead []bool) bool {
	return slices.ContainsFunc(m.ranks[r].stuck.Waits, func(all []Event) bool {
		return !slices.ContainsFunc(all, func(e Event) bool { return !m.mayComplete(r, e, dead) })
	})
}

// mayComplete errs towards yes.
func (m *Monitor) mayComplete(r int32, e Event, dead []bool) bool {
	g := m.groups[e.Group]
	if !g.trusted() {
		return true
	}
	switch e.Kind {
	case Send:
		at := envelope{e.Group, r, e.Peer, e.Tag, 0}
		if l := m.lanes[at]; l != nil && dead[e.Peer] {
			ahead, unpaired := l.sends.find(e.Serial)
			return !unpaired || ahead < m.takers(at) || g.unordered && m.takers(at) > 0
		}
	case Receive, Probe:
		sources := []int32{e.Peer}
		if e.Peer == Any {
			sources = g.members[r].Peers
		}
		return slices.ContainsFunc(sources, func(s int32) bool { return !dead[s] }) || m.hasMessage(r, g, e)
	case Collective:
		return !slices.ContainsFunc(g.all, func(other int32) bool { return dead[other] && g.members[other].collectives < e.Serial })
	case Lock:
		return !slices.ContainsFunc(m.indices(dead), func(holder int32) bool { return holder != r && m.ranks[holder].stuck.holdsAgainst(e) })
	}
	return true
}

// hasMessage reports whether a message has been sent that a receive or a probe may get.
func (m *Monitor) hasMessage(r int32, g *group, e Event) bool {
	asked := envelope{e.Group, e.Peer, r, e.Tag, 0}
	spare := func(l *lane) bool {
		ahead := 0
		for _, other := range l.receives.all() {
			if other.ended || e.Kind == Receive && other.serial < e.Serial && !g.unordered {
				ahead++
			}
		}
		return ahead < len(l.sends.all())
	}
	if !asked.isWildcard() {
		return m.lanes[asked] != nil && spare(m.lanes[asked])
	}
	for at, l := range m.lanes {
		if wildcards := at.wildcards(); slices.Contains(wildcards[:], asked) && spare(l) {
			return true
		}
	}
	return false
}

// holdsAgainst reports whether a rank has a lock that excludes another, and is not itself busy with it.
func (s *Stuck) holdsAgainst(wanted Event) bool {
	same := func(e Event) bool {
		return e.Kind == Lock && e.Group == wanted.Group && (e.Peer == wanted.Peer || e.Peer == Any || wanted.Peer == Any)
	}
	return slices.ContainsFunc(s.Locks, func(held Event) bool { return same(held) && held.Tag|wanted.Tag != 0 }) &&
		!slices.ContainsFunc(s.Waits, func(all []Event) bool { return slices.ContainsFunc(all, same) })
}
