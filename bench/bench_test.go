package main

import (
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/mpigen/mpigen/bench/internal/protocol"
	"github.com/mpigen/mpigen/internal/launcher"
	"github.com/mpigen/mpigen/internal/launcher/launchertest"
)

// TestOneRound runs every side of every case at its smallest size. The run itself
// fails if two sides disagree on a result.
func TestOneRound(t *testing.T) {
	installations := launchertest.Find(t)
	for _, in := range installations {
		if _, err := in.C(t.Context()); err != nil {
			launchertest.Missing(t, err)
		}
	}
	for _, setting := range launcher.LocalEnv() { // other tests need the cores
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
	t.Setenv("GOGC", "") // a setting that stresses the test would cripple the compiler

	o := options{run: `/\d+B$|/Barrier|^local|Errhandler|Attr|value/[^R/]*$|value/Floats|/48KiB|program/.*/unbound|pool/T|Generate`, side: ".*", rounds: 1, time: time.Microsecond, timeout: 5 * time.Minute}
	var report strings.Builder
	if err := o.bench(t.Context(), &report, io.Discard); err != nil {
		t.Fatal(err)
	}
	const time, ratio = ` \| [\d.]+ \| [\d.e+-]+ \| `, `\*\*[\d.]+\*\* \S+ \|`
	for line, want := range map[string]int{
		`p2p/PingPong/8B \(mpif08\)` + time + ratio + " " + ratio: 2 * len(installations),
		`rma/GetFence/8B` + time + ratio + " " + ratio:            len(installations),
		`value/Struct` + time:                                     len(installations),
		`mpi/Sendrecv/8B( \| [\d.]+ \| ` + ratio + `[^|]*\|)`:     1,
		`program/BFS/unbound( \| [\d.]+ \| ` + ratio + `)`:        1,
		`Generating.*met.*MB`:                                     1,
		`First build.*not measured`:                               1,
	} {
		if got := len(regexp.MustCompile(line).FindAllString(report.String(), -1)); got != want {
			t.Errorf("%d lines match %s, want %d, in\n%s", got, line, want, &report)
		}
	}
}

func round(name string, samples map[string]protocol.Sample) []protocol.Case {
	return []protocol.Case{{Name: name, Label: name, Samples: samples}}
}

func TestDifferentResultsAreRefused(t *testing.T) {
	var results table
	if err := results.add(round("a", map[string]protocol.Sample{protocol.Ours: {Digest: 3}, protocol.C: {Digest: 3}})); err != nil {
		t.Fatal(err)
	}
	if err := results.add(round("a", map[string]protocol.Sample{protocol.Python: {Digest: 4}})); err == nil {
		t.Error("a side with another result was accepted")
	}
}

func TestCollectionsCount(t *testing.T) {
	ours, base := series{{Times: []float64{10, 10, 40}}}, series{{Times: []float64{10, 10, 10}}}
	if got := ours.over(base)[0]; got != 1 {
		t.Errorf("with one interrupted turn the ratio is %v, want 1", got)
	}
	ours[0].Allocs = 1
	if got := ours.over(base)[0]; !protocol.Agree(got, 2) {
		t.Errorf("with a collection in one turn the ratio is %v, want 2", got)
	}
}

func TestVerdicts(t *testing.T) {
	var results table
	for _, ours := range []float64{2, 9, 5} {
		err := results.add(round("local/Rank", map[string]protocol.Sample{
			protocol.Ours: {Times: []float64{ours, ours, 100}},
			protocol.Cgo:  {Times: []float64{40, 40, 40}},
		}))
		if err != nil {
			t.Fatal(err)
		}
	}
	var apart table
	for name, rounds := range map[string][]float64{"mpi/Sendrecv": {9, 9, 9}, "mpi/Alltoall": {8, 12, 8}} {
		for _, ours := range rounds {
			cases := round(name, map[string]protocol.Sample{protocol.Ours: {Times: []float64{ours}}, protocol.C: {Times: []float64{10}}})
			cases[0].Bytes = mib
			if err := apart.add(cases); err != nil {
				t.Fatal(err)
			}
		}
	}
	var report strings.Builder
	printGoals(&report, []*library{{name: "x", multiple: results, apart: apart}}, toolCosts{generation: 0.5, generationMemory: 301, firstBuild: 4})
	for _, want := range []string{
		"1.15x cgo each | met: 0.12 |",
		"faster than cgo | **not met**: 8.00 |",
		"in every round | **not met**: 0.90–1.20; 1 of 2 miss, worst mpi/Alltoall |",
		"0.6x C, where the library copies once | not measured",
		"300 MB | **not met**",
		"under 5 s | met",
	} {
		if !strings.Contains(report.String(), want) {
			t.Errorf("no %q in\n%s", want, &report)
		}
	}
}
