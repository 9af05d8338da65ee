package monitor

import (
	"fmt"
	"slices"
	"strings"
)

// A Monitor follows all the ranks of a world.
type Monitor struct {
	ranks  []rank
	groups map[uint64]*group
	lanes  map[envelope]*lane
	// The spares save the allocator most messages and collectives.
	spareLanes    []*lane
	spareBlocks   slab[Block]
	spareArrivals slab[arrival]
	suspects      []suspect
	ended         int
	// truncation is the report of the latest message that was too long, and aborting says that a rank is ending the job.
	truncation string
	aborting   bool
	// GaveUp is why it has stopped looking, if it has.
	GaveUp string
}

type rank struct {
	texts      []Text
	signatures []Signature
	batches    int
	stuck      *Stuck
	ended      bool
	// gives and takes gather the blocks of the next collective.
	gives, takes blocks
}

type group struct {
	where  string
	public bool
	// Of size ranks, freed are done with it. lanes counts those that are its own.
	size, freed, lanes int
	// members has those that have defined it so far.
	members map[int32]*member
	all     []int32
	// meetings are the collectives that some rank has yet to come to, from the one numbered first.
	meetings []meeting
	first    uint64
	// wildcards counts the receives with one that have not ended, and held are the lanes that wait for that.
	wildcards          int
	held               map[envelope]bool
	unordered, unknown bool
	suspected          bool
}

type member struct {
	Group
	collectives uint64
}

// trusted reports whether the logs have all that happens on the group.
func (g *group) trusted() bool { return g != nil && !g.unknown && len(g.members) == g.size }

// New returns the monitor of a world.
func New(size int) *Monitor {
	m := &Monitor{ranks: make([]rank, size), groups: map[uint64]*group{}, lanes: map[envelope]*lane{}}
	for i := range m.ranks {
		m.ranks[i] = rank{texts: []Text{{}}, signatures: []Signature{nil}}
	}
	return m
}

// Add takes in a rank's next batch.
func (m *Monitor) Add(from int, b *Batch) {
	r := &m.ranks[from]
	r.texts, r.signatures = append(r.texts, b.Texts...), append(r.signatures, b.Signatures...)
	r.batches, r.stuck, r.ended = r.batches+1, b.Stuck, b.Last
	if m.aborting = m.aborting || b.Aborting; b.Last {
		m.ended++
	}
	if m.GaveUp == "" && b.GiveUp != "" {
		m.GaveUp, m.groups, m.lanes = fmt.Sprintf("rank %d %s", from, b.GiveUp), nil, nil
	}
	if m.GaveUp != "" {
		return
	}
	for _, defined := range b.Groups {
		m.define(int32(from), defined)
	}
	var g *group
	for i := range b.Events {
		if i == 0 || b.Events[i].Group != b.Events[i-1].Group {
			g = m.groups[b.Events[i].Group]
		}
		if g != nil && !g.unknown {
			m.follow(int32(from), g, &b.Events[i])
		}
	}
	for _, id := range b.Freed {
		m.free(id)
	}
}

func (m *Monitor) define(from int32, defined Group) {
	g := m.groups[defined.ID]
	if g == nil {
		all := slices.Concat(defined.Peers, defined.Others)
		g = &group{where: defined.Where, public: defined.Public, size: len(all), all: all, members: map[int32]*member{}, first: 1}
		m.groups[defined.ID] = g
	}
	if defined.Others == nil {
		defined.Peers = g.all // one copy serves all
	}
	g.members[from] = &member{Group: defined}
}

// free forgets a group that all have freed, unless something of it is still to be reported.
func (m *Monitor) free(id uint64) {
	if g := m.groups[id]; g != nil {
		if g.freed++; g.freed == g.size && g.lanes == 0 && len(g.meetings) == 0 {
			delete(m.groups, id)
		}
	}
}

func (m *Monitor) follow(from int32, g *group, e *Event) {
	switch e.Kind {
	case Send, WithdrawnSend:
		m.followSend(from, g, e)
	case Receive, Received, WithdrawnReceive:
		m.followReceive(from, g, e)
	case Gives:
		m.addBlock(&m.ranks[from].gives, g, e)
	case Takes:
		m.addBlock(&m.ranks[from].takes, g, e)
	case Collective:
		m.arrive(from, g, e)
	case Unordered:
		g.unordered = true
	case Unknown:
		g.unknown = true
	}
}

// Ended reports whether all ranks are in Finalize.
func (m *Monitor) Ended() bool { return m.ended == len(m.ranks) }

// Remark returns, once, what may explain why the job is being ended. A message that is too long
// is no verdict, since its receive returns an error that the program may deal with.
func (m *Monitor) Remark() (report string) {
	if m.aborting {
		report, m.truncation = m.truncation, ""
	}
	return report
}

// A suspect is a disagreement that a later event may yet explain.
type suspect struct {
	group *group
	// ordered says that it rests on the order of messages.
	ordered bool
	// heard has the number of batches of each of its ranks when it was found.
	heard  map[int32]int
	report string
}

// suspect keeps the first disagreement on a group. Later ones may follow from it.
func (m *Monitor) suspect(g *group, ordered bool, a, b int32, title string, lines ...string) {
	if !g.suspected {
		g.suspected = true
		m.suspects = append(m.suspects, suspect{g, ordered, map[int32]int{a: m.ranks[a].batches, b: m.ranks[b].batches}, Report(title+g.where, lines)})
	}
}

// Report lays out a finding.
func Report(title string, lines []string) string {
	const most = 64
	if len(lines) > most {
		lines = append(lines[:most:most], fmt.Sprintf("and %d more", len(lines)-most))
	}
	return "mpigen: " + title + "\n  " + strings.Join(lines, "\n  ") + "\n"
}

// Verdict returns the report of a mistake that is certain, or "".
func (m *Monitor) Verdict() string {
	if m.GaveUp != "" {
		return ""
	}
	m.suspects = slices.DeleteFunc(m.suspects, func(s suspect) bool {
		explained := s.group.unknown || s.ordered && s.group.unordered
		s.group.suspected = !explained
		return explained
	})
	for _, s := range m.suspects {
		certain := true
		for r, heard := range s.heard {
			// One batch may have been on its way, and the next was written afterwards.
			certain = certain && (m.ranks[r].ended || m.ranks[r].batches >= heard+2)
		}
		if certain {
			return s.report
		}
	}
	if m.Ended() {
		return m.leftovers()
	}
	return m.deadlock()
}

func (m *Monitor) words(r, call int32) string { return m.ranks[r].texts[call].Words }

func (m *Monitor) describe(r int32, b Block) string {
	return m.ranks[r].signatures[b.Signature].describe(b.Bytes)
}

// agree compares the types of two blocks, as far as both go.
func (m *Monitor) agree(a int32, x Block, b int32, y Block) bool {
	return agree(m.ranks[a].signatures[x.Signature], m.ranks[b].signatures[y.Signature], min(x.Bytes, y.Bytes))
}

func (m *Monitor) leftovers() string {
	if lines := m.unreceived(func(int32) bool { return true }); lines != nil {
		return Report("messages were never received", lines)
	}
	var lines []string
	for _, g := range m.groups {
		if !g.trusted() || len(g.meetings) == 0 {
			continue
		}
		if first := g.meetings[0].earlier[0]; m.ranks[first.rank].texts[first.call].Direct {
			absent := g.all[slices.IndexFunc(g.all, func(r int32) bool { return g.members[r].collectives < g.first })]
			lines = append(lines, fmt.Sprintf("rank %d called %s%s, and rank %d did not", first.rank, m.words(first.rank, first.call), g.where, absent))
		}
	}
	if slices.Sort(lines); lines != nil {
		return Report("not all ranks called a collective", lines)
	}
	return ""
}
