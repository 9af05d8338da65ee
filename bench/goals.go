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
}

var goals = []goal{
	{
		text:   "Any blocking, nonblocking or one-sided call: at most 1.1x hand-written cgo",
		covers: func(row) bool { return true }, figure: timeOver(protocol.Cgo), limit: 1.1,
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
		text:   "Messages from 1 MiB: within 3% of C",
		covers: largeMessage, figure: timeOver(protocol.C), limit: 1.03,
	},
	{
		text:   "Messages from 1 MiB: no copy (bytes allocated ÷ bytes sent)",
		covers: largeMessage, figure: func(r row) ratio { return ratio{r.median(allocBytes) / float64(r.Bytes)} }, limit: 0.01,
	},
	{
		text:   "64 persistent requests, started and awaited together: at most 1.15x C",
		covers: named("p2p/Persistent"), figure: timeOver(protocol.C), limit: 1.15,
	},
	{
		text: "Small messages and collectives (to 1 KiB), geometric mean: 2x faster than mpi4py",
		covers: func(r row) bool {
			return r.side == protocol.Ours && r.Bytes <= 1<<10 && (r.Group == protocol.PointToPoint || r.Group == protocol.Collective)
		},
		figure: speedOver(protocol.Python), limit: 2, atLeast: true, geomean: true,
	},
	{
		text:   "`value`, a small struct and 10,000 records: 2x faster than mpi4py's `send` and `recv`",
		covers: named("value/Struct", "value/Records"), figure: speedOver(protocol.Python), limit: 2, atLeast: true,
	},
	{
		text:   "`pool.Map` on trivial tasks: 5x the rate of `mpi4py.futures`",
		covers: named("pool/Map"), figure: speedOver(protocol.Python), limit: 5, atLeast: true,
	},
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

// judge says whether a table meets the goal, and why. The text is empty if the table cannot tell.
func (g goal) judge(t table) (met bool, text string) {
	type result struct {
		row   row
		value float64
	}
	var results []result
	misses, logs := 0, 0.0
	for _, r := range t.rows() {
		if !g.covers(r) {
			continue
		}
		if figure := g.figure(r); len(figure) > 0 {
			value := median(figure)
			results, logs = append(results, result{r, value}), logs+math.Log(value)
			if !g.allows(value) {
				misses++
			}
		}
	}
	if len(results) == 0 {
		return true, ""
	}
	if g.geomean {
		geomean := math.Exp(logs / float64(len(results)))
		return g.allows(geomean), fmt.Sprintf("%.2f over %d cases", geomean, len(results))
	}
	slices.SortStableFunc(results, func(a, b result) int { return cmp.Compare(b.value, a.value) })
	worst := results[0]
	if g.atLeast {
		worst = results[len(results)-1]
	}
	return misses == 0, fmt.Sprintf("%d of %d miss, worst %.2f in %v", misses, len(results), worst.value, worst.row)
}

func (g goal) allows(value float64) bool {
	if g.atLeast {
		return value >= g.limit
	}
	return value <= g.limit
}

func printGoals(w io.Writer, libraries []*library, tools toolCosts) {
	fmt.Fprint(w, "## Goals\n\n| Goal | Verdict | Figures |\n|---|---|---|\n")
	line := func(goal string, measured, met bool, figures string) {
		verdict := "met"
		if !measured {
			verdict, figures = "not measured", ""
		} else if !met {
			verdict = "**not met**"
		}
		fmt.Fprintf(w, "| %s | %s | %s |\n", goal, verdict, figures)
	}
	for _, g := range goals {
		everywhere, figures := true, []string(nil)
		for _, lib := range libraries {
			if met, text := g.judge(lib.multiple); text != "" {
				everywhere, figures = everywhere && met, append(figures, lib.name+": "+text)
			}
		}
		line(g.text, figures != nil, everywhere, strings.Join(figures, "; "))
	}
	line("Generating all of `specs/`: under 1 s and 300 MB", tools.generation > 0,
		tools.generation < 1 && tools.generationMemory < 300, fmt.Sprintf("%.2f s, %.0f MB", tools.generation, tools.generationMemory))
	line("First build of a program that imports `generated/mpi`: under 7 s", tools.firstBuild > 0,
		tools.firstBuild < 7, fmt.Sprintf("%.1f s", tools.firstBuild))
}
