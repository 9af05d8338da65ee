package report

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"io"
	"slices"

	"github.com/mpigen/mpigen/libmpi/trace/tracefile"
)

// WritePerfetto writes a timeline in Chrome's trace format: a process for each rank, a
// thread for each goroutine, and an arrow for each message.
func (r *Report) WritePerfetto(w io.Writer) error {
	t := timeline{out: bufio.NewWriterSize(w, 1<<16)}
	t.origin = slices.MinFunc(r.Ranks, func(a, b *Rank) int { return cmp.Compare(a.start, b.start) }).start
	separator := `{"displayTimeUnit":"ns","traceEvents":[`
	for _, rank := range r.Ranks {
		fmt.Fprintf(t.out, "%s\n"+`{"ph":"M","name":"process_name","pid":%d,"args":{"name":"rank %d"}}`, separator, processOf(rank.Number), rank.Number)
		separator = ","
		// Read has noted what is wrong with the file.
		_ = rank.open(t.add)
	}
	fmt.Fprintln(t.out, "\n]}")
	return t.out.Flush()
}

// processOf avoids process 0, which viewers take for the kernel's.
func processOf(rank int) int { return rank + 1 }

type timeline struct {
	out    *bufio.Writer
	origin int64
}

// An envelope is what messages share that arrive in the order in which they were sent.
type envelope struct {
	Route
	tag  int32
	comm uint32
	flow tracefile.Flow
}

func (t timeline) add(file *tracefile.Reader) error {
	type names struct{ call, place []byte }
	var record tracefile.Record
	sites, messages := map[uint32]names{}, map[envelope]int{}
	for file.Next(&record) {
		site, known := sites[record.Site]
		if !known {
			site.call, _ = json.Marshal(file.Site(record.Site).Name)
			site.place, _ = json.Marshal(place(file.Site(record.Site)))
			sites[record.Site] = site
		}
		if record.Kind != tracefile.Part {
			t.slice(file.Rank, &record, site.call, site.place)
		}
		e := envelope{Route{int32(file.Rank), record.Peer}, record.Tag, record.Comm, record.Flow}
		switch {
		case record.Peer < 0:
		case record.Flow == tracefile.Send:
			t.arrow(file.Rank, &record, `"s"`, record.Start, e, messages)
		case record.Flow == tracefile.Receive && record.Duration != tracefile.Unfinished:
			e.From, e.To = e.To, e.From
			// An arrow's head belongs to the slice around it, so it stays inside the end.
			t.arrow(file.Rank, &record, `"f","bp":"e"`, record.Start+max(record.Duration-1, 0), e, messages)
		}
	}
	return nil
}

func microseconds(nanoseconds int64) float64 { return float64(nanoseconds) / 1000 }

func (t timeline) begin(rank int, record *tracefile.Record, at int64) {
	fmt.Fprintf(t.out, ",\n"+`{"pid":%d,"tid":%d,"ts":%.3f,`, processOf(rank), record.Goroutine, microseconds(at-t.origin))
}

func (t timeline) slice(rank int, record *tracefile.Record, call, place []byte) {
	if t.begin(rank, record, record.Start); record.Duration == tracefile.Unfinished {
		fmt.Fprint(t.out, `"ph":"B"`)
	} else {
		fmt.Fprintf(t.out, `"ph":"X","dur":%.3f`, microseconds(record.Duration))
	}
	fmt.Fprintf(t.out, `,"cat":"mpi","name":%s,"args":{"site":%s`, call, place)
	switch {
	case record.Kind == tracefile.Polls:
		fmt.Fprintf(t.out, `,"calls":%d`, record.Bytes)
	case record.Peer >= 0:
		fmt.Fprintf(t.out, `,"peer":%d,"tag":%d,"bytes":%d`, record.Peer, record.Tag, record.Bytes)
	case record.Bytes > 0:
		fmt.Fprintf(t.out, `,"bytes":%d`, record.Bytes)
	}
	fmt.Fprint(t.out, "}}")
}

// arrow writes one end of a message. Each end counts the messages of the envelope, and so comes to the same id.
func (t timeline) arrow(rank int, record *tracefile.Record, phase string, at int64, e envelope, messages map[envelope]int) {
	messages[e]++
	id := fnv.New64a()
	fmt.Fprint(id, e.From, e.To, e.tag, e.comm, messages[e])
	t.begin(rank, record, at)
	fmt.Fprintf(t.out, `"ph":%s,"cat":"mpi","name":"message","id":"%#x"}`, phase, id.Sum64())
}
