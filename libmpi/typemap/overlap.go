package typemap

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// An Overlap finds out whether parts share a byte. Their offsets are addresses.
type Overlap struct {
	sides [2][]Part
	// within makes the parts of side 0 rivals of one another.
	within bool
	runs   []run
}

type run struct{ low, high, side int }

var overlaps = sync.Pool{New: func() any { return new(Overlap) }}

// NewOverlap returns one with no parts, which is good until its Found.
func NewOverlap() *Overlap { return overlaps.Get().(*Overlap) }

// Add adds a part to side 0 or 1.
func (o *Overlap) Add(side int, p Part) {
	if !p.empty() && p.Of.Kinds&unknown == 0 {
		o.sides[side] = append(o.sides[side], p)
	}
}

// maxRuns bounds the memory of a search. An overlap that would take more to show is not found.
const maxRuns = 1 << 20

// knownApart holds the hashes of arrangements without an overlap. A halo exchange
// within one array has the same few at every step, and is searched only once.
var knownApart [1024]atomic.Uint64

// FoundWithin reports whether side 0 has a byte twice.
func (o *Overlap) FoundWithin() bool {
	o.within = true
	return o.Found()
}

// Found reports whether a byte lies in both sides.
func (o *Overlap) Found() bool {
	found := false
	if hash, meet := o.summarize(); meet {
		known := &knownApart[hash>>54]
		found = known.Load() != hash && o.search()
		if !found {
			known.Store(hash)
		}
	}
	for side, parts := range o.sides {
		clear(parts)
		o.sides[side] = parts[:0]
	}
	o.within = false
	overlaps.Put(o)
	return found
}

// summarize returns a hash of how the parts lie to one another, and whether the sides' bounds meet.
func (o *Overlap) summarize() (hash uint64, meet bool) {
	if len(o.sides[0]) == 0 || len(o.sides[1]) == 0 && !o.within {
		return 0, false
	}
	lows, highs := [2]int{math.MaxInt, math.MaxInt}, [2]int{math.MinInt, math.MinInt}
	for side, parts := range o.sides {
		for _, p := range parts {
			low, high := p.Bounds()
			lows[side], highs[side] = min(lows[side], low), max(highs[side], high)
			for _, word := range [...]int{side, p.Offset - o.sides[0][0].Offset, p.Count, p.Stride, int(p.Of.id)} {
				hash = (hash ^ hash>>32 ^ uint64(word) + 1) * hashBase
			}
		}
	}
	return hash, o.within || lows[0] < highs[1] && lows[1] < highs[0]
}

func (o *Overlap) search() bool {
	o.runs = o.runs[:0]
	for side, parts := range o.sides {
		limit := len(o.runs) + maxRuns/2
		for _, p := range parts {
			p.Runs(func(low, high int) bool {
				o.runs = append(o.runs, run{low, high, side})
				return len(o.runs) < limit
			})
		}
	}
	slices.SortFunc(o.runs, func(a, b run) int { return cmp.Compare(a.low, b.low) })
	reached := [2]int{math.MinInt, math.MinInt}
	for _, r := range o.runs {
		if r.low < reached[1-r.side] || o.within && r.low < reached[r.side] {
			return true
		}
		reached[r.side] = max(reached[r.side], r.high)
	}
	return false
}
