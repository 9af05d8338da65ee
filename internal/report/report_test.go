package report_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mpigen/mpigen/internal/report"
	"github.com/mpigen/mpigen/libmpi/trace/tracefile"
)

var keep = flag.String("keep", "", "write the trace of 256 simulated ranks to this `folder`")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const ms = int64(time.Millisecond)

// simulate writes the trace of a ring in which one rank takes 9 ms for a step, and the others 1 ms.
// Each then sends to the next, and all meet in a collective. At the end the slow one is late for a Gather.
func simulate(dir string, size, slow, steps int, file string) string {
	for rank := range size {
		w := must(tracefile.Create(dir, rank, size, 0))
		site := func(name string, line int) uint32 {
			return w.Define(tracefile.Site{Name: name, File: file, Line: line})
		}
		send, receive, all, gather := site("Send", 10), site("Recv", 11), site("Allreduce", 12), site("Gather", 20)
		now := int64(0)
		call := func(site uint32, flow tracefile.Flow, peer int, bytes, until int64) {
			w.Append(&tracefile.Record{Kind: tracefile.Call, Flow: flow, Site: site, Start: now, Duration: max(until-now, 0), Peer: int32(peer), Bytes: bytes, Goroutine: 1})
			now = max(now, until)
		}
		work := func(rank int) int64 {
			if rank == slow {
				return 9 * ms
			}
			return ms
		}
		before := (rank + size - 1) % size
		for range steps {
			began := now
			now += work(rank)
			call(send, tracefile.Send, (rank+1)%size, 1000, now)
			call(receive, tracefile.Receive, before, 1000, began+work(before))
			call(all, tracefile.Collective, -1, 8, began+9*ms)
		}
		if now += work(rank); rank == 0 {
			call(gather, tracefile.Collective, -1, 8, now+8*ms)
		} else {
			call(gather, tracefile.Collective, -1, 8, now)
		}
		must(0, w.Close(now))
	}
	return dir
}

func written(write func(io.Writer) error) string {
	var text strings.Builder
	must(0, write(&text))
	return text.String()
}

func TestTable(t *testing.T) {
	r := must(report.Read(simulate(t.TempDir(), 4, 2, 10, "/src/solver.go")))
	const want = `4 of 4 ranks, 99 ms, 65% of it in MPI

site          call       ranks  calls  bytes  least  mean   most   waited for
solver.go:12  Allreduce  4      40     320 B  0 ns   40 ms  80 ms  rank 2
solver.go:11  Recv       4      40     40 kB  0 ns   20 ms  80 ms  rank 2
solver.go:20  Gather     4      4      32 B   0 ns   2 ms   8 ms   rank 2
solver.go:10  Send       4      40     40 kB  0 ns   0 ns   0 ns
`
	if got := written(r.WriteTable); got != want || r.Notes != nil {
		t.Errorf("got\n%s%q", got, r.Notes)
	}
	if got := fmt.Sprint(r.Traffic); got != "map[{0 1}:10000 {1 2}:10000 {2 3}:10000 {3 0}:10000]" {
		t.Error(got)
	}
}

func TestManyRanks(t *testing.T) {
	dir := *keep
	if dir == "" {
		dir = t.TempDir()
	}
	r := must(report.Read(simulate(dir, 256, 77, 10, "solver.go")))
	page := written(r.WriteHTML)
	if r.Rows[0].WaitedFor != 77 || !strings.Contains(page, "ranks 254–255 to ranks 0–1: 10 kB") || !strings.Contains(page, "rank 77: 99 ms computing, 0 ns in MPI") {
		t.Errorf("waited for %d, with a page of %d bytes", r.Rows[0].WaitedFor, len(page))
	}
}

func TestNamesStayText(t *testing.T) {
	r := must(report.Read(simulate(t.TempDir(), 2, 1, 1, "\"><script>\x1b[2J\t\\\n\xff.go")))
	if page := written(r.WriteHTML); strings.Contains(page, "<script") || !strings.Contains(page, "&lt;script&gt;") {
		t.Error(page)
	}
	if table := written(r.WriteTable); strings.ContainsAny(table, "\x1b\t") || strings.Count(table, "\n") != 7 {
		t.Error(table)
	}
	if timeline := written(r.WritePerfetto); !json.Valid([]byte(timeline)) {
		t.Error(timeline)
	}
}

func TestEachArrowHasTwoEnds(t *testing.T) {
	var timeline struct {
		TraceEvents []struct {
			Ph, ID string
			Pid    int
		}
	}
	r := must(report.Read(simulate(t.TempDir(), 3, 1, 5, "solver.go")))
	must(0, json.Unmarshal([]byte(written(r.WritePerfetto)), &timeline))
	ends := map[string]map[string]int{"s": {}, "f": {}}
	for _, event := range timeline.TraceEvents {
		if event.ID != "" {
			ends[event.Ph][event.ID] = event.Pid
		}
	}
	if len(ends["s"]) != 15 || len(ends["f"]) != 15 {
		t.Fatal(ends)
	}
	for id, from := range ends["s"] {
		if to := ends["f"][id]; to != from%3+1 {
			t.Errorf("an arrow goes from process %d to %d", from, to)
		}
	}
}

func TestDamage(t *testing.T) {
	for note, c := range map[string]struct {
		damage func([]byte) []byte
		lost   int64
	}{
		"is cut off; the calls up to there": {func(b []byte) []byte { return b[:len(b)-50] }, 2},
		"rank-1.trace is cut off":           {func(b []byte) []byte { return b[:len(b)-48] }, 1},
		"damaged: 1 records are left out":   {func(b []byte) []byte { b[500]++; return b }, 1},
		"damaged: 2 records are left out":   {func(b []byte) []byte { clear(b[480:576]); return b }, 2},
		"it has version 7 of the format":    {func(b []byte) []byte { b[13] = '7'; return b }, 31},
		"it is not a trace of mpigen's":     {func(b []byte) []byte { return b[1:] }, 31},
		"there is no trace of rank 1, of 2": {func([]byte) []byte { return nil }, 31},
	} {
		dir := simulate(t.TempDir(), 2, 1, 10, "solver.go")
		file := filepath.Join(dir, "rank-1.trace")
		must(0, os.WriteFile(file, c.damage(must(os.ReadFile(file))), 0o666))
		r, calls := must(report.Read(dir)), int64(0)
		for _, row := range r.Rows {
			calls += row.Calls
		}
		if calls != 62-c.lost || !strings.Contains(strings.Join(r.Notes, "\n"), note) {
			t.Errorf("%s: got %d calls and %q", note, calls, r.Notes)
		}
	}
}

func TestRandomDamageIsNoticed(t *testing.T) {
	dir, random := simulate(t.TempDir(), 2, 1, 10, "solver.go"), rand.New(rand.NewPCG(1, 2))
	file := filepath.Join(dir, "rank-1.trace")
	whole := must(os.ReadFile(file))
	for range 200 {
		damaged := append([]byte{}, whole...)
		damaged[48+random.IntN(len(whole)-48)] ^= byte(1 + random.IntN(255))
		must(0, os.WriteFile(file, damaged, 0o666))
		if r := must(report.Read(dir)); r.Notes == nil || !json.Valid([]byte(written(r.WritePerfetto))) {
			t.Fatal(written(r.WriteTable))
		}
	}
}

func TestAnEarlierJobIsLeftOut(t *testing.T) {
	dir := simulate(t.TempDir(), 4, 1, 1, "solver.go")
	must(0, must(tracefile.Create(dir, 0, 1, 1)).Close(2))
	if r := must(report.Read(dir)); len(r.Ranks) != 1 || fmt.Sprint(r.Notes) != "[3 files of an earlier job, of another size, are left out]" {
		t.Errorf("got %d ranks and %q", len(r.Ranks), r.Notes)
	}
}

func BenchmarkTenMillionCalls(b *testing.B) {
	dir := simulate(b.TempDir(), 4, 1, 10_000_000/12, "solver.go")
	b.ReportAllocs()
	for b.Loop() {
		must(report.Read(dir))
	}
}
