package mpitest

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
)

// Benchmark runs f on each of a number of ranks, in a sub-benchmark for each library, and
// reports the slowest rank's figures. All ranks make the same number of iterations, with b.Loop
// or b.N. f may have sub-benchmarks.
//
// Each number that is tried takes a launch, whose time is not counted.
func Benchmark(b *testing.B, ranks int, f func(b *testing.B, world mpi.Comm)) {
	b.Helper()
	Job{Ranks: ranks}.Benchmark(b, f)
}

// Benchmark is like the function [Benchmark], with the job's settings.
func (job Job) Benchmark(b *testing.B, f func(b *testing.B, world mpi.Comm)) {
	b.Helper()
	for _, lib := range Libraries(b) {
		b.Run(lib.Name, func(b *testing.B) {
			if isTarget(b) {
				benchmarkRank(b, f)
			} else {
				benchmarker{lib, job, b.Name()}.report(b)
			}
		})
	}
}

// inRanks is the level that a rank adds to a benchmark's name. The testing package calls the function of
// a benchmark several times, but that of its parent once, which can therefore start and end MPI.
const inRanks = "ranks"

func benchmarkRank(b *testing.B, f func(b *testing.B, world mpi.Comm)) {
	begin()
	if err := mpi.Init(); err != nil {
		b.Fatal(err)
	}
	ok := b.Run(inRanks, func(b *testing.B) {
		if err := mpi.CommWorld.Barrier(); err != nil {
			b.Fatal(err)
		}
		b.ResetTimer()
		f(b, mpi.CommWorld)
	})
	if !ok || b.Failed() {
		os.Exit(1) // Finalize would wait for ranks that are waiting for this one
	}
	if err := mpi.Finalize(); err != nil {
		b.Fatal(err)
	}
}

// A benchmarker launches the ranks of one benchmark.
type benchmarker struct {
	lib  Library
	job  Job
	name string
}

// A measurement is a line of a benchmark's results.
type measurement struct {
	// sub is the name of the sub-benchmark, or empty.
	sub     string
	n       int
	metrics map[string]float64
}

func (m benchmarker) report(b *testing.B) {
	if showsLast(b) {
		return
	}
	found := m.launch(b, belowName(flagValue("test.bench"), m.name), 1)
	if len(found) == 0 {
		b.Skip("the ranks ran no benchmark")
	}
	for _, first := range found {
		if first.sub == "" {
			m.measure(b, first)
		} else {
			b.Run(first.sub, func(b *testing.B) { m.measure(b, first) })
		}
	}
}

// measured has each benchmark's latest result. Benchmarks run one at a time.
var measured = map[string]measurement{}

// showsLast stops b's own timer, so the testing package comes back with a greater b.N up to its
// limit. It answers those calls with the result of the first.
func showsLast(b *testing.B) bool {
	b.StopTimer()
	if b.N > 1 {
		measured[b.Name()].show(b)
	}
	return b.N > 1
}

// measure launches with ever more iterations, until they take the time of -benchtime.
func (m benchmarker) measure(b *testing.B, latest measurement) {
	if showsLast(b) {
		return
	}
	pattern := ""
	if latest.sub != "" {
		pattern = narrow("", latest.sub)
	}
	run := func(n int) {
		found := m.launch(b, []string{pattern}, n)
		if len(found) != 1 {
			b.Fatalf("the ranks ran %d benchmarks with that name", len(found))
		}
		latest = found[0]
	}
	benchtime := flagValue("test.benchtime")
	if count, fixed := strings.CutSuffix(benchtime, "x"); fixed {
		n, _ := strconv.Atoi(count) // the testing package has checked it
		run(n)
	} else {
		goal, _ := time.ParseDuration(benchtime)
		for again := true; again; again = latest.metrics["ns/op"]*float64(latest.n) < float64(goal) && latest.n < maxIterations {
			predicted := 1.2 * float64(goal) / max(latest.metrics["ns/op"], 1)
			run(int(min(max(predicted, float64(latest.n+1)), 1000*float64(latest.n), maxIterations)))
		}
	}
	measured[b.Name()] = latest
	latest.show(b)
}

// maxIterations is where the testing package stops too.
const maxIterations = 1e9

func (r measurement) show(b *testing.B) {
	if b.N >= maxIterations {
		b.N = r.n //nolint:staticcheck // This is the last call, and only so is the ranks' number printed.
	}
	for unit, value := range r.metrics {
		if b.ReportMetric(value, unit); unit == "allocs/op" {
			b.ReportAllocs()
		}
	}
}

// belowName returns, for each alternative of a pattern that selects a name, its further levels.
func belowName(pattern, name string) (rests []string) {
	depth := strings.Count(name, "/") + 1
	for _, alternative := range split(narrow(pattern, name), '|') {
		rests = append(rests, strings.Join(split(alternative, '/')[depth:], "/"))
	}
	return rests
}

// launch runs the sub-benchmarks that match any of the patterns, for n iterations.
func (m benchmarker) launch(b *testing.B, patterns []string, n int) (slowest []measurement) {
	b.Helper()
	var alternatives []string
	for _, pattern := range patterns {
		alternatives = append(alternatives, strings.TrimSuffix(narrow("", m.name+"/"+inRanks)+"/"+pattern, "/"))
	}
	result, dir := m.lib.launchSelf(b, m.job, m.name,
		"-test.run=^$", "-test.v=true", "-test.bench="+strings.Join(alternatives, "|"), fmt.Sprintf("-test.benchtime=%dx", n))
	if result.ExitCode != 0 {
		b.Fatalf("the job exited with status %d\n%s", result.ExitCode, result.Output)
	}
	for rank := range m.job.Ranks {
		for _, r := range parseResults(readLog(dir, rank), m.name+"/"+inRanks) {
			if i := slices.IndexFunc(slowest, func(s measurement) bool { return s.sub == r.sub }); i < 0 {
				slowest = append(slowest, r)
			} else if r.metrics["ns/op"] > slowest[i].metrics["ns/op"] {
				slowest[i] = r
			}
		}
	}
	return slowest
}

var resultLine = regexp.MustCompile(`^Benchmark\S*\s+(\d+)((?:\s+[-+.\de]+ \S+)+)\s*$`)

// parseResults reads a verbose log. There a benchmark's name stands alone on a line before its
// result, which has the number of processors stuck to it.
func parseResults(log, name string) (results []measurement) {
	sub := ""
	for line := range strings.Lines(log) {
		rest, ours := strings.CutPrefix(strings.TrimSpace(line), name)
		match := resultLine.FindStringSubmatch(line)
		if ours && match == nil && !strings.ContainsAny(rest, " \t") {
			sub = strings.TrimPrefix(rest, "/")
		} else if ours && match != nil {
			r := measurement{sub: sub, metrics: map[string]float64{}}
			r.n, _ = strconv.Atoi(match[1])
			for pair := range slices.Chunk(strings.Fields(match[2]), 2) {
				r.metrics[pair[1]], _ = strconv.ParseFloat(pair[0], 64)
			}
			results = append(results, r)
		}
	}
	return results
}
