package trace

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/observe"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/trace/tracefile"
)

func init() {
	if dir := os.Getenv("MPIGEN_TRACE"); dir != "" {
		r := &recorder{dir: dir, began: time.Now(), sites: map[observe.Origin]*site{}}
		r.slot = observe.Register(r)
	}
}

type recorder struct {
	dir   string
	slot  observe.Slot
	began time.Time

	sync.Mutex
	rank int
	// file is nil before the start, after the end and after a failure.
	file   *tracefile.Writer
	opened bool
	sites  map[observe.Origin]*site
	// calls counts the records that are not of polls.
	calls int
	// finalize is the call in progress that may end MPI.
	finalize *note
	// sought has the goroutine and the peer of the latest poll in vain, which a wait in Go goes on with.
	sought tracefile.Record
}

// A site has the number of a call site, and its latest run of polls.
type site struct {
	number uint32
	polls  tracefile.Record
	place  tracefile.Place
	// after is the count of calls when that run began.
	after int
}

// A note is the record of a call in progress.
type note struct {
	tracefile.Record
	// place is 0 for a call that is written only once it has returned.
	place tracefile.Place
	parts []part
}

// A part is a further message of a call.
type part struct {
	tracefile.Record
	origin observe.Origin
}

// now follows the monotonic clock, from the time of day at the start.
func (r *recorder) now() int64 { return r.began.UnixNano() + int64(time.Since(r.began)) }

func (r *recorder) Open(job observe.Job) {
	dir := r.dir
	if job.World != nil {
		// The ranks of a spawned world would take the files of the first.
		if parent, err := libmpi.Ask(&std.CommGetParent, 1); err == nil && libmpi.KindComm.Trim(uintptr(parent[0])) != libmpi.KindComm.Null() {
			dir = filepath.Join(dir, fmt.Sprint("spawned-", os.Getpid()))
		}
	}
	r.Lock()
	defer r.Unlock()
	if !r.opened {
		var err error
		r.file, err = tracefile.Create(dir, job.Rank, job.Size, r.now())
		r.opened, r.rank = true, job.Rank
		r.complain(err)
	}
}

func (r *recorder) Close() {
	r.Lock()
	defer r.Unlock()
	if n := r.finalize; n != nil && r.file != nil { // this comes within that call
		n.Duration = r.now() - n.Start
		r.file.Replace(n.place, &n.Record)
	}
	r.close()
}

func (r *recorder) close() {
	if r.file != nil {
		r.complain(r.file.Close(r.now()))
		r.file = nil
	}
}

// complain lets the program go on, since its own work may be worth more than its trace.
func (r *recorder) complain(err error) {
	if err != nil {
		fmt.Fprintf(os.Stderr, "mpigen: rank %d is not traced from here on: %v\n", r.rank, err)
	}
}

func (r *recorder) siteOf(origin observe.Origin) *site {
	s := r.sites[origin]
	if s == nil {
		s = &site{number: r.file.Define(tracefile.Site{Name: origin.Name(), File: origin.Site.File, Line: origin.Site.Line})}
		r.sites[origin] = s
	}
	return s
}

// Before writes a call that may wait at once, so the trace of a job that hangs shows where.
func (r *recorder) Before(c *observe.Call) {
	n := observe.Note[note](c, r.slot)
	n.Record, n.place = tracefile.Record{Kind: tracefile.Call, Duration: tracefile.Unfinished, Goroutine: uint32(c.Goroutine), Peer: -1}, 0
	if c.Call != nil {
		describeCall(&n.Record, c)
	}
	if n.Start = r.now(); !c.Shape.Waits() {
		return
	}
	r.Lock()
	if r.file != nil {
		if c.Call == nil && r.sought.Goroutine == n.Goroutine {
			n.Peer, n.Tag = r.sought.Peer, r.sought.Tag
		}
		n.Site = r.siteOf(c.Origin).number
		n.place = r.file.Append(&n.Record)
		if r.calls++; strings.HasSuffix(c.Shape.Name, "inalize") {
			r.finalize = n
		}
	}
	r.Unlock()
}

func (r *recorder) After(c *observe.Call) {
	n := observe.Note[note](c, r.slot)
	n.Duration, n.parts = r.now()-n.Start, n.parts[:0]
	if c.Call != nil && !c.InVain {
		n.describeOutcome(c)
	}
	r.Lock()
	defer r.Unlock()
	if r.finalize == n {
		r.finalize = nil
	}
	switch {
	case r.file == nil:
		return
	case n.place != 0:
		r.file.Replace(n.place, &n.Record)
	case c.InVain:
		r.addPoll(c, n)
	default:
		n.Site = r.siteOf(c.Origin).number
		r.file.Append(&n.Record)
		r.calls++
	}
	for i := range n.parts {
		n.parts[i].Site = r.siteOf(n.parts[i].origin).number
		r.file.Append(&n.parts[i].Record)
	}
	if r.file.Err() != nil {
		r.close()
	}
}

// addPoll merges the polls of a site up to the next other call, or a loop of them would fill the disk.
func (r *recorder) addPoll(c *observe.Call, n *note) {
	if c.Background {
		return // the wait that the poller serves has a record
	}
	if r.sought = n.Record; len(c.Requests) == 1 && c.Requests[0] != nil && len(c.Requests[0].Ops) == 1 {
		describe(&r.sought, &c.Requests[0].Ops[0])
	}
	s := r.siteOf(c.Origin)
	if s.place != 0 && s.after == r.calls {
		s.polls.Bytes++
		s.polls.Duration += n.Duration
		r.file.Replace(s.place, &s.polls)
		return
	}
	s.polls = tracefile.Record{Kind: tracefile.Polls, Site: s.number, Start: n.Start, Duration: n.Duration, Bytes: 1, Goroutine: n.Goroutine, Peer: -1}
	s.place, s.after = r.file.Append(&s.polls), r.calls
}
