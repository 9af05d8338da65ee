package monitor

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestSignaturesAgreeAsTheirBytesDo(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	draw := func() (s Signature) {
		for range 1 + random.IntN(3) {
			s = append(s, Run{Type: "ab"[random.IntN(2):][:1], Bytes: 1 + random.Int64N(3), Size: 1})
		}
		return s
	}
	spell := func(s Signature, bytes int64) string {
		unit := ""
		for _, run := range s {
			unit += strings.Repeat(run.Type, int(run.Bytes))
		}
		return strings.Repeat(unit, int(bytes))[:bytes]
	}
	for range 5000 {
		a, b, bytes := draw(), draw(), random.Int64N(60)
		if got := agree(a, b, bytes); got != (spell(a, bytes) == spell(b, bytes)) {
			t.Fatalf("%v and %v for %d bytes: got %v", a, b, bytes, got)
		}
	}
}

const world = 1

// start returns a monitor whose ranks have defined the world. Their signatures 1 and 2 differ.
func start(size int) *Monitor {
	m, all := New(size), make([]int32, size)
	for i := range all {
		all[i] = int32(i)
	}
	for rank := range size {
		send(m, rank, Batch{
			Groups:     []Group{{ID: world, Peers: all, Rank: int32(rank), Public: true}},
			Signatures: []Signature{{{"int32", 4, 4}}, {{"float32", 4, 4}}},
		})
	}
	return m
}

// send passes a batch through its encoding.
func send(m *Monitor, rank int, b Batch) {
	var decoded Batch
	if err := decoded.Decode(b.Append(nil)); err != nil {
		panic(err)
	}
	m.Add(rank, &decoded)
}

// Messages of random types are matched as a library would, by receives with random wildcards that end in
// any order, and the logs arrive in random pieces. Only a receive that was given the wrong type is reported.
func TestMatchingFollowsTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for round := range 500 {
		var logs [3][]Event
		var waiting, ends []Event
		for serial := range uint64(12) {
			e := Event{Kind: Send, Group: world, Serial: serial + 1, Tag: random.Int32N(2), From: 1 + random.Int32N(2), Data: Block{1 + random.Int32N(2), 4}}
			logs[e.From], waiting = append(logs[e.From], e), append(waiting, e)
		}
		for serial := uint64(1); len(waiting) > 0; serial++ {
			aim := waiting[random.IntN(len(waiting))]
			e := Event{Kind: Receive, Group: world, Serial: serial, Peer: []int32{aim.From, Any}[random.IntN(2)], Tag: []int32{aim.Tag, Any}[random.IntN(2)]}
			i := slices.IndexFunc(waiting, func(s Event) bool { return s.From == aim.From && (e.Tag == Any || s.Tag == e.Tag) })
			logs[0] = append(logs[0], e)
			e.Kind, e.From, e.Under, e.Data = Received, aim.From, waiting[i].Tag, waiting[i].Data
			ends, waiting = append(ends, e), slices.Delete(waiting, i, i+1)
		}
		random.Shuffle(len(ends), func(i, j int) { ends[i], ends[j] = ends[j], ends[i] })
		wrong := round%2 == 1
		if wrong {
			ends[0].Data.Signature = 3 - ends[0].Data.Signature
		}
		logs[0] = append(logs[0], ends...)
		m := start(3)
		for len(slices.Concat(logs[:]...)) > 0 {
			rank := random.IntN(3)
			n := min(1+random.IntN(4), len(logs[rank]))
			send(m, rank, Batch{Events: logs[rank][:n]})
			logs[rank] = logs[rank][n:]
		}
		for rank := range 3 {
			send(m, rank, Batch{Last: true, Stuck: &Stuck{}})
		}
		if verdict := m.Verdict(); (verdict != "") != wrong || len(m.lanes) > 0 {
			t.Fatalf("round %d: got %q, with %d lanes left", round, verdict, len(m.lanes))
		}
	}
}

func TestARingIsDeadOnlyOnceItIsClosed(t *testing.T) {
	const size = 256
	m := start(size)
	for rank := range size {
		if verdict := m.Verdict(); verdict != "" {
			t.Fatalf("with rank %d at work: %s", rank, verdict)
		}
		e := Event{Kind: Receive, Group: world, Serial: 1, Peer: int32(rank+1) % size}
		send(m, rank, Batch{Events: []Event{e}, Stuck: &Stuck{Lines: []string{"waits"}, Waits: [][]Event{{e}}}})
	}
	if verdict := m.Verdict(); !strings.HasPrefix(verdict, "mpigen: deadlock\n  rank 0 waits\n") || !strings.HasSuffix(verdict, "and 192 more\n") {
		t.Error(verdict)
	}
}
