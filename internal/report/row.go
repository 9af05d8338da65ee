package report

import (
	"fmt"
	"math"
	"path"
	"time"

	"github.com/mpigen/mpigen/libmpi/trace/tracefile"
)

// A Row sums up a call site over the ranks that came to it.
type Row struct {
	tracefile.Site
	Ranks        int
	Calls, Bytes int64
	// Least, Mean and Most are of a rank's time at the site, and Total is their sum.
	Least, Mean, Most, Total time.Duration
	// WaitedFor is the rank that the others clearly waited for, or -1.
	WaitedFor int

	shares     []*share
	collective bool
	// blamed has the time that was spent here on messages from or to each rank.
	blamed map[int32]time.Duration
}

// A share is one rank's part of a row.
type share struct {
	row  *Row
	rank *Rank
	// lead is the time outside MPI that led up to the calls.
	time, lead time.Duration
}

// Place returns "solver.go:27".
func (row *Row) Place() string { return place(row.Site) }

func place(site tracefile.Site) string {
	if site.File == "" {
		return "(unknown)"
	}
	return fmt.Sprintf("%s:%d", path.Base(site.File), site.Line)
}

// shareOf relies on the ranks being read one after another.
func (row *Row) shareOf(rank *Rank) *share {
	if n := len(row.shares); n == 0 || row.shares[n-1].rank != rank {
		row.shares = append(row.shares, &share{row: row, rank: rank})
	}
	return row.shares[len(row.shares)-1]
}

func (row *Row) count(record *tracefile.Record) {
	switch record.Kind {
	case tracefile.Polls:
		row.Calls += record.Bytes
		return
	case tracefile.Call:
		row.Calls++
	}
	row.Bytes += record.Bytes
}

func (row *Row) blame(record *tracefile.Record) {
	switch {
	case record.Flow == tracefile.Collective:
		row.collective = true
	case record.Peer >= 0:
		row.blamed[record.Peer] += time.Duration(record.Duration)
	}
}

func (row *Row) summarize() {
	row.Ranks, row.Least = len(row.shares), math.MaxInt64
	for _, s := range row.shares {
		row.Least, row.Most, row.Total = min(row.Least, s.time), max(row.Most, s.time), row.Total+s.time
	}
	row.Mean = row.Total / time.Duration(row.Ranks)
	row.WaitedFor = row.culprit()
}

// noticeable is the time for each call below which nobody has waited.
const noticeable = 20 * time.Microsecond

// culprit compares only durations, since the clocks of two hosts need not agree.
func (row *Row) culprit() int {
	if row.Most < time.Millisecond || row.Total/time.Duration(max(row.Calls, 1)) < noticeable && row.Most < 100*time.Millisecond {
		return -1
	}
	margin := row.Most / 4
	if row.collective {
		return row.lastToArrive(margin)
	}
	// A rank that waited here itself has only passed a delay on.
	for _, s := range row.shares {
		row.blamed[int32(s.rank.Number)] -= s.time
	}
	return clearlyHighest(row.blamed, margin)
}

// lastToArrive looks among the ranks that hardly waited. There are several in the likes of
// Gather, or if one was held up by another. Then it is the one that worked longest: just before, or in all.
func (row *Row) lastToArrive(margin time.Duration) int {
	before, inAll := map[int32]time.Duration{}, map[int32]time.Duration{}
	last := -1
	for _, s := range row.shares {
		if s.time < row.Least+margin {
			last = s.rank.Number
			before[int32(last)], inAll[int32(last)] = s.lead, s.rank.Total-s.rank.InMPI
		}
	}
	switch {
	case len(before) == len(row.shares):
		return -1
	case len(before) == 1:
		return last
	case clearlyHighest(before, margin) >= 0:
		return clearlyHighest(before, margin)
	}
	return clearlyHighest(inAll, margin)
}

// clearlyHighest returns the rank whose score is above all others, and above zero, by a margin.
func clearlyHighest(scores map[int32]time.Duration, margin time.Duration) int {
	rank, best, second := -1, time.Duration(0), time.Duration(0)
	for r, score := range scores {
		if score > best {
			rank, best, second = int(r), score, best
		} else {
			second = max(second, score)
		}
	}
	if best-second < margin {
		return -1
	}
	return rank
}
