package check

import (
	"slices"
	"strings"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/check/monitor"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/observe"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/typemap"
)

// A log is what the monitor has yet to hear, and the numbers of what it has heard.
type log struct {
	batch      monitor.Batch
	serial     uint64
	sites      map[observe.Origin]*site
	texts      map[monitor.Text]int32
	signatures map[string]int32
	types      map[*typemap.Map]int32
}

func newLog() log {
	return log{
		sites: map[observe.Origin]*site{}, texts: map[monitor.Text]int32{},
		signatures: map[string]int32{}, types: map[*typemap.Map]int32{},
	}
}

// A site is the checker's state of a call site.
type site struct {
	text int32
	// sends counts those that were made to wait for their receive.
	sends int
}

// A group is the checker's state of one.
type group struct {
	collectives uint64
	unordered   bool
	window
}

func (l *log) add(e monitor.Event) { l.batch.Events = append(l.batch.Events, e) }

func (l *log) text(t monitor.Text) int32 {
	if l.texts[t] == 0 {
		l.batch.Texts = append(l.batch.Texts, t)
		l.texts[t] = int32(len(l.texts) + 1)
	}
	return l.texts[t]
}

func (l *log) siteOf(o observe.Origin) *site {
	s := l.sites[o]
	if s == nil {
		varies := o.Shape.Has(o.Shape.In.Count, proc.Array) || o.Shape.Has(o.Shape.Out.Count, proc.Array)
		s = &site{text: l.text(monitor.Text{Procedure: o.Shape.Short, Words: o.Describe(nil), Direct: o.Site.Direct(), Varies: varies})}
		l.sites[o] = s
	}
	return s
}

// groupOf makes a group known to the monitor at its first use.
func (l *log) groupOf(g *observe.Group) *group {
	if g.Check == nil {
		g.Check = new(group)
		l.define(g.ID, g)
	}
	return g.Check.(*group)
}

func (l *log) define(id uint64, g *observe.Group) {
	// A window's messages only stand for its synchronization.
	defined := monitor.Group{ID: id, Peers: g.Peers, Rank: int32(g.Rank), Where: g.Where(), Public: g.Public() && g.Kind == libmpi.KindComm}
	if g.Inter {
		defined.Others = g.Members
	}
	l.batch.Groups = append(l.batch.Groups, defined)
}

// event returns what stands for a send, a receive or a probe in the log, without its data.
func event(op *observe.Op) monitor.Event {
	e := monitor.Event{Kind: monitor.Receive, Group: op.Group.ID, Serial: op.Serial, Peer: monitor.Any, Tag: int32(max(op.Tag, monitor.Any))}
	if op.Action == observe.Send {
		e.Kind = monitor.Send
	} else if op.Serial == 0 {
		e.Kind = monitor.Probe
	}
	if op.Peer >= 0 {
		e.Peer = op.Group.Peers[op.Peer]
	}
	return e
}

func isMessage(op *observe.Op) bool {
	return op.Group != nil && (op.Action == observe.Send || op.Action == observe.Receive || op.Action == observe.Match)
}

func (l *log) post(o observe.Origin, op *observe.Op) {
	l.groupOf(op.Group)
	l.serial++
	op.Serial = l.serial
	e := event(op)
	if op.Action == observe.Send {
		e.Call, e.Data = l.siteOf(o).text, l.block(op.Data)
	}
	l.add(e)
}

// end logs how a send or a receive ended.
func (l *log) end(o observe.Origin, op *observe.Op, failure errs.Code) {
	e := event(op)
	switch {
	case op.Cancelled && op.Action == observe.Send:
		e.Kind = monitor.WithdrawnSend
	case op.Cancelled:
		e.Kind = monitor.WithdrawnReceive
	case failure != 0 && failure != errs.ErrTruncate, op.Action != observe.Send && !op.Matched:
		e.Kind = monitor.Unknown
	case op.Action == observe.Send:
		return
	default:
		// Most receives end before the courier comes, and then one event does.
		if last := len(l.batch.Events) - 1; last >= 0 && l.batch.Events[last] == e {
			l.batch.Events = l.batch.Events[:last]
		}
		e.Kind, e.From, e.Under = monitor.Received, op.Group.Peers[op.From], int32(op.Under)
		e.Call, e.Data = l.siteOf(o).text, l.block(op.Data)
	}
	l.add(e)
}

// logCall logs what must be known while the call waits.
func (k *checker) logCall(n *call, d *details) {
	s := n.Shape
	if g := n.Group; g != nil && !s.Standard() && (!s.Local || strings.Contains(s.Name, "revoke") || s.MakesRequest) {
		k.groupOf(g)
		k.add(monitor.Event{Kind: monitor.Unknown, Group: g.ID})
	}
	if len(k.calls) > 1 {
		k.noteRaces(n)
	}
	for i := range n.Ops {
		switch op := &n.Ops[i]; {
		case op.Group == nil:
		case op.Action == observe.Collective:
			k.logCollective(n, op, d)
		case n.Message != nil:
			k.end(n.Origin, op, 0)
		case isMessage(op) && s.Waits():
			k.post(n.Origin, op)
		}
	}
	k.unbuffer(n)
	if n.Group != nil && n.Group.Kind == libmpi.KindWin {
		k.logWindowCall(n, d)
	}
}

// logOutcome logs what a call has posted without waiting, and what it has ended.
func (k *checker) logOutcome(n *call) {
	var failure errs.Code
	if n.Err != nil && n.LibraryFailed {
		failure = n.Err.Class
	}
	if isOfExtension(failure) {
		k.global.Store(false)
		k.batch.GiveUp = "has met a failure of the job"
	}
	for i := 0; i < len(n.Ops) && n.Message == nil && !n.Shape.Persistent; i++ {
		op := &n.Ops[i]
		if n.Request != nil {
			op = &n.Request.Ops[i]
		}
		if isMessage(op) && op.Serial == 0 {
			k.post(n.Origin, op)
		}
		if isMessage(op) && n.Request == nil {
			k.end(n.Origin, op, failure)
		}
	}
	for _, r := range n.Started {
		for i := 0; i < len(r.Ops) && r.Shape.Persistent; i++ {
			if op := &r.Ops[i]; isMessage(op) {
				k.post(r.Origin, op)
			} else if op.Action == observe.Collective && op.Serial != 0 {
				k.startCollective(r)
			}
		}
	}
	for _, r := range n.Finished {
		k.endRequest(r)
	}
	for _, o := range n.Objects {
		if g := observe.GroupOf(o); g != nil {
			k.groupOf(g)
		}
	}
	if n.Group != nil && n.Shape.Frees && n.Err == nil {
		k.groupOf(n.Group)
		k.batch.Freed = append(k.batch.Freed, n.Group.ID)
	}
	if n.Group != nil && n.Group.Kind == libmpi.KindWin {
		k.logWindowOutcome(n)
	}
}

// isOfExtension tells the errors of fault tolerance, after which ranks may be gone.
func isOfExtension(class errs.Code) bool {
	return class != 0 && strings.HasPrefix(class.String(), "MPIX_")
}

func (k *checker) endRequest(r *observe.Request) {
	for i := 0; i < len(r.Ops) && !r.Shape.TakesMessage; i++ {
		switch op := &r.Ops[i]; {
		case !isMessage(op):
		case r.Freed && r.Cancelling():
			k.add(monitor.Event{Kind: monitor.Unknown, Group: op.Group.ID})
		default:
			k.end(r.Origin, op, r.Err)
		}
	}
}

// maxCompared bounds the calls in progress that are compared with each other.
const maxCompared = 16

// noteRaces finds that two goroutines post at once what could take the other's place. The log's
// order then need not be the library's.
func (k *checker) noteRaces(n *call) {
	overlap := func(a, b int) bool { return a == b || a < 0 || b < 0 }
	for op := range n.posts {
		raced := len(k.calls) > maxCompared || slices.ContainsFunc(k.calls, func(other *call) (found bool) {
			for rival := range other.posts {
				found = found || other != n && rival.Group == op.Group && rival.Receives() == op.Receives() && overlap(rival.Peer, op.Peer) && overlap(rival.Tag, op.Tag)
			}
			return found
		})
		if g := k.groupOf(op.Group); raced && !g.unordered {
			g.unordered = true
			k.add(monitor.Event{Kind: monitor.Unordered, Group: op.Group.ID})
		}
	}
}

// posts yields the sends and receives that a call may post.
func (n *call) posts(yield func(*observe.Op) bool) {
	all := func(ops []observe.Op) {
		for i := range ops {
			if isMessage(&ops[i]) {
				yield(&ops[i])
			}
		}
	}
	all(n.Ops)
	for _, r := range n.Requests {
		if r != nil && r.Shape.Persistent && n.Shape.Status < 0 {
			all(r.Ops)
		}
	}
}

// unbufferedSends is how many sends of each site wait for their receive. A program that needs
// buffering does so from the start, and to make all wait would double the time of small messages.
const unbufferedSends = 100

// synchronous has, for each send that the library may buffer, the one that it may not.
var synchronous = map[string]*proc.Proc{
	"MPI_Send": &std.Ssend, "MPI_Isend": &std.Issend,
}

// unbuffer makes a send wait for its receive, as the standard allows any library to. So a program
// that works only because its messages are small comes to a deadlock, which is found like any other.
func (k *checker) unbuffer(n *call) {
	if len(n.Ops) != 1 || n.Ops[0].Action != observe.Send || n.Group == nil || !n.Site.Direct() || n.Large || n.Fn != n.Shape.Address.Load() {
		return
	}
	if s := k.siteOf(n.Origin); s.sends < unbufferedSends {
		if s.sends++; synchronous[n.Shape.Name] != nil {
			n.Fn, n.unbuffered = libmpi.Resolve(synchronous[n.Shape.Name]), true
		}
	}
}
