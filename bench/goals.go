package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/bench/internal/protocol"
)

// A goal bounds a figure of each row that it covers.
type goal struct {
	text    string
	covers  func(row) bool
	figure  func(row) ratio // empty without the baseline
	limit   float64
	atLeast bool
	geomean bool // the bound is on the mean of the figures
	always  bool // the bound is on the worst round, not the median
	apart   bool // the rows are those with a launch for each side
}

var goals = []goal{
	{
		text:   "Exchange of reused buffers from 4 MiB: 0.6x C, where the library copies once",
		covers: func(r row) bool { return isExchange(r) && r.Bytes >= 4*mib }, figure: timeOver(protocol.C), limit: 0.6, apart: true,
	},
	{
		text:   "Other transfers and collectives of that size: 0.85x C",
		covers: func(r row) bool { return r.Group == protocol.Buffer && !isExchange(r) && r.Bytes >= 4*mib },
		figure: timeOver(protocol.C), limit: 0.85, apart: true,
	},
	{
		text:   "`Sendrecv` and `Alltoall`, 48 KiB to 12 MiB: 1.1x C in every round",
		covers: func(r row) bool { return isExchange(r) && r.Bytes >= 48*kib }, figure: timeOver(protocol.C), limit: 1.1, always: true, apart: true,
	},
	{
		text:   "Calls of 8 bytes: 1.25x C",
		covers: func(r row) bool { return r.Bytes == 8 }, figure: timeOver(protocol.C), limit: 1.25, apart: true,
	},
	{
		text:   "Nonblocking exchange (`Irecv`, `Isend`, `Wait`): 1.1x hand-written cgo",
		covers: named("p2p/Wait"), figure: timeOver(protocol.Cgo), limit: 1.1,
	},
	{
		text:   "Other calls, in `mpif` and `mpif08` too: 1.15x cgo each",
		covers: func(r row) bool { return !named("p2p/Wait")(r) }, figure: timeOver(protocol.Cgo), limit: 1.15,
	},
	{
		text:   "The same, in the geometric mean: 1.1x cgo",
		covers: func(r row) bool { return !named("local/Rank", "local/Size")(r) }, figure: timeOver(protocol.Cgo), limit: 1.1, geomean: true,
	},
	{
		text:   "Allocations in a blocking call, with an existing slice: none",
		covers: func(r row) bool { return r.Blocking }, figure: func(r row) ratio { return ratio{r.allocations()} },
	},
	{
		text:   "`Rank`, `Size`: 10x faster than cgo",
		covers: named("local/Rank", "local/Size"), figure: speedOver(protocol.Cgo), limit: 10, atLeast: true,
	},
	{
		text:   "Messages from 1 MiB: no copy (bytes allocated ÷ bytes sent)",
		covers: largeMessage, figure: func(r row) ratio { return ratio{r.median(allocBytes) / float64(r.Bytes)} }, limit: 0.01,
	},
	{
		text:   "64 persistent requests, started and awaited together: 1.15x C",
		covers: named("p2p/Persistent"), figure: timeOver(protocol.C), limit: 1.15,
	},
	{
		text:   "`plain`, memory reused, from 48 KiB: 1.1x C's count exchange and `v` call",
		covers: inGroup(protocol.Plain, protocol.Ours), figure: timeOver(protocol.C), limit: 1.1, apart: true,
	},
	{
		text:   "`value` collectives on plain slices: 1.5x C with its `malloc`",
		covers: inGroup(protocol.Value, protocol.Ours), figure: timeOver(protocol.C), limit: 1.5, apart: true,
	},
	{
		text:   "The same, with a context that can end",
		covers: inGroup(protocol.Value, protocol.Cancellable), figure: timeOver(protocol.C), limit: 1.5, apart: true,
	},
	{
		text:   "`value` collectives on plain slices: 2x faster than mpi4py's",
		covers: func(r row) bool { return inGroup(protocol.Value, protocol.Ours)(r) && r.Bytes > 0 },
		figure: speedOver(protocol.Python), limit: 2, atLeast: true, apart: true,
	},
	{
		text:   "A shuffle of records with strings: 3x faster than mpi4py's `alltoall`",
		covers: named("value/Shuffle"), figure: speedOver(protocol.Python), limit: 3, atLeast: true, apart: true,
	},
	{
		text:   "`value`, a small struct and 10,000 records: 2x faster than mpi4py's `send` and `recv`",
		covers: named("value/Struct", "value/Records"), figure: speedOver(protocol.Python), limit: 2, atLeast: true,
	},
	{
		text:   "The executor on trivial tasks: 50x the rate of `mpi4py.futures`",
		covers: named("pool/Trivial"), figure: speedOver(protocol.Python), limit: 50, atLeast: true, apart: true,
	},
	{
		text:   "The executor on uneven tasks: ranks busy for 0.95 of the time",
		covers: named("pool/Uneven"), figure: speedOver(protocol.Ideal), limit: 0.95, atLeast: true, apart: true,
	},
	{
		text:   "Whole programs, bound to cores: 2x faster than mpi4py with numpy, in the geometric mean",
		covers: labelled("/bound"), figure: speedOver(protocol.Python), limit: 2, atLeast: true, geomean: true, apart: true,
	},
	{
		text:   "The same, unbound",
		covers: labelled("/unbound"), figure: speedOver(protocol.Python), limit: 2, atLeast: true, geomean: true, apart: true,
	},
	{
		text:   "Heat, conjugate gradients and sample sort: 1.15x C",
		covers: named("program/Heat", "program/CG", "program/Sort"), figure: timeOver(protocol.C), limit: 1.15, apart: true,
	},
}

var isExchange = named("mpi/Sendrecv", "mpi/Alltoall")

func inGroup(group protocol.Group, side string) func(row) bool {
	return func(r row) bool { return r.Group == group && r.side == side }
}

func labelled(suffix string) func(row) bool {
	return func(r row) bool { return strings.HasSuffix(r.Label, suffix) }
}

func named(names ...string) func(row) bool {
	return func(r row) bool { return r.side == protocol.Ours && slices.Contains(names, r.Name) }
}

func largeMessage(r row) bool {
	return r.Bytes >= 1<<20 && (r.Group == protocol.PointToPoint || r.Group == protocol.Collective || r.Group == protocol.OneSided)
}

func timeOver(side string) func(row) ratio {
	return func(r row) ratio { return r.over(r.sides[side]) }
}

func speedOver(side string) func(row) ratio {
	return func(r row) ratio { return r.sides[side].over(r.series) }
}

// allocations is rounded, since a pool may have to fill once in a turn.
func (r row) allocations() float64 { return math.Round(100*r.median(allocs)) / 100 }

// judge says whether a library meets the goal, and with which figures.
func (g goal) judge(lib *library) string {
	type result struct {
		row   row
		value float64
	}
	var results []result
	t, misses, logs := lib.multiple, 0, 0.0
	if g.apart {
		t = lib.apart
	}
	for _, r := range t.rows() {
		if !g.covers(r) {
			continue
		}
		if figure := g.figure(r); len(figure) > 0 {
			value := median(figure)
			if g.always {
				value = slices.Max(figure)
			}
			results, logs = append(results, result{r, value}), logs+math.Log(value)
			if !g.allows(value) {
				misses++
			}
		}
	}
	switch geomean := math.Exp(logs / float64(len(results))); {
	case len(results) == 0:
		return "not measured"
	case len(results) == 1:
		return verdict(misses == 0, "%.2f", results[0].value)
	case g.geomean:
		return verdict(g.allows(geomean), "%.2f", geomean)
	}
	slices.SortStableFunc(results, func(a, b result) int { return cmp.Compare(a.value, b.value) })
	least, greatest := results[0], results[len(results)-1]
	text := verdict(misses == 0, "%.2f–%.2f", least.value, greatest.value)
	if worst := map[bool]result{true: least, false: greatest}[g.atLeast]; misses > 0 {
		text += fmt.Sprintf("; %d of %d miss, worst %v", misses, len(results), worst.row)
	}
	return text
}

func verdict(met bool, format string, figures ...any) string {
	return map[bool]string{true: "met: ", false: "**not met**: "}[met] + fmt.Sprintf(format, figures...)
}

func (g goal) allows(value float64) bool {
	if g.atLeast {
		return value >= g.limit
	}
	return value <= g.limit
}

func printGoals(w io.Writer, libraries []*library, tools toolCosts) {
	line := func(goal string, cell func(*library) string) {
		fmt.Fprintf(w, "| %s |", goal)
		for _, lib := range libraries {
			fmt.Fprintf(w, " %s |", cell(lib))
		}
		fmt.Fprintln(w)
	}
	fmt.Fprint(w, "## Goals\n\n")
	line("Goal", func(lib *library) string { return lib.name })
	line("---", func(*library) string { return "---" })
	for _, g := range goals {
		line(g.text, g.judge)
	}
	everywhere := func(goal string, measured bool, text string) {
		line(goal, func(*library) string { return map[bool]string{true: text, false: "not measured"}[measured] })
	}
	everywhere("Generating all of `specs/`: under 1 s and 300 MB", tools.generation > 0,
		verdict(tools.generation < 1 && tools.generationMemory < 300, "%.2f s, %.0f MB", tools.generation, tools.generationMemory))
	everywhere("First build of a program that imports `generated/mpi`: under 5 s", tools.firstBuild > 0,
		verdict(tools.firstBuild < 5, "%.1f s", tools.firstBuild))
}
