package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/libmpi/check/monitor"
	"github.com/mpigen/mpigen/libmpi/observe"
	"github.com/mpigen/mpigen/libmpi/observe/caller"
	"github.com/mpigen/mpigen/libmpi/wait"
)

// unknown stands for what the monitor cannot judge, and so takes to be on its way.
var unknown monitor.Event

// A poll is what a goroutine last looked for in vain.
type poll struct {
	goroutine caller.ID
	ops       []observe.Op
	request   *observe.Request
}

func (k *checker) notePoll(c *observe.Call) {
	if !c.Background {
		k.lastPoll = poll{c.Goroutine, append(k.lastPoll.ops[:0], c.Ops...), nil}
		if len(c.Requests) == 1 {
			k.lastPoll.request = c.Requests[0]
		}
	}
	if !k.quiet {
		return
	}
	for _, e := range slices.Concat(wanted(c.Ops), slices.Concat(wantedByRequests(c)...)) {
		k.polled[e] = true
	}
}

// beginWait notes a wait in Go. What it waits for shows in the polls that are made for it.
func (k *checker) beginWait(n *call) {
	k.Lock()
	defer k.Unlock()
	if k.calls.add(n); k.lastPoll.goroutine == n.Goroutine {
		n.poll, k.lastPoll = k.lastPoll, poll{}
	}
}

// wanted returns what must complete for some operations to.
func wanted(ops []observe.Op) (events []monitor.Event) {
	for i := range ops {
		switch op := &ops[i]; {
		case op.Group != nil && op.Action == observe.Collective && op.Serial != 0:
			events = append(events, monitor.Event{Kind: monitor.Collective, Group: op.Group.ID, Serial: op.Serial})
		case op.Group != nil && (op.Action == observe.Send || op.Receives()) && !op.Matched:
			events = append(events, event(op))
		default:
			events = append(events, unknown)
		}
	}
	return events
}

// wanted returns what must complete for an active request to.
func (r *request) wanted() []monitor.Event {
	switch {
	case len(r.ops) == 0 || r.Cancelling():
		return []monitor.Event{unknown}
	case r.starts > 0:
		return []monitor.Event{{Kind: monitor.Collective, Group: persistentID(&r.ops[0]), Serial: r.starts}}
	}
	return wanted(r.ops)
}

// active returns the requests of a call that it can wait for.
func active(c *observe.Call) (requests []*request) {
	for _, r := range c.Requests {
		if r != nil && r.Check != nil && r.Check.(*request).index > 0 {
			requests = append(requests, r.Check.(*request))
		}
	}
	return requests
}

func wantedByRequests(c *observe.Call) (each [][]monitor.Event) {
	for _, r := range active(c) {
		each = append(each, r.wanted())
	}
	if c.Unobserved {
		each = append(each, []monitor.Event{unknown})
	}
	return each
}

// waits returns the lists of which one must complete for the call to return, or nil if it is no wait that can be judged.
func (n *call) waits() [][]monitor.Event {
	switch each := wantedByRequests(n.Call); {
	case !n.Shape.Waits():
		return nil
	case n.Shape.TakesRequests && n.Shape.Index >= 0:
		return each
	case len(each) > 0:
		return [][]monitor.Event{slices.Concat(each...)}
	case len(n.waitsFor) > 0:
		return [][]monitor.Event{n.waitsFor}
	case len(n.asked) > 0:
		return [][]monitor.Event{wanted(n.asked)}
	}
	return nil
}

func (r *request) describe() string {
	text := r.Describe(r.ops)
	if len(r.ops) > 0 {
		text += r.ops[0].Group.Where()
	}
	return text
}

// describe returns "is in Recv(source 1, tag 18) at solver.go:27".
func (n *call) describe() string {
	ops, requests := n.asked, active(n.Call)
	if n.Call.Call == nil {
		if ops = n.poll.ops; n.poll.request != nil {
			requests = active(&observe.Call{Requests: []*observe.Request{n.poll.request}})
		}
	}
	text := "is in " + n.Describe(ops)
	if len(ops) > 0 {
		text += ops[0].Group.Where()
	} else {
		text += n.Group.Where()
	}
	const shown = 4
	var parts []string
	for _, r := range requests[:min(len(requests), shown)] {
		if r.Site != n.Site {
			parts = append(parts, r.describe())
		}
	}
	if len(requests) > shown {
		parts = append(parts, fmt.Sprint(len(requests)-shown, " more"))
	}
	if parts != nil {
		text += ", waiting for " + strings.Join(parts, " and ")
	}
	return text
}

func (n *call) isUnbuffered() bool {
	return n.unbuffered || slices.ContainsFunc(active(n.Call), func(r *request) bool { return r.unbuffered })
}

// waiting describes all that the rank waits for, and tells which goroutines do so. It needs the lock.
func (k *checker) waiting() (s *monitor.Stuck, inC map[caller.ID]bool) {
	s, inC = &monitor.Stuck{Locks: slices.Clone(k.locks)}, map[caller.ID]bool{}
	for _, n := range k.calls {
		if waits := n.waits(); waits != nil || n.Call.Call == nil {
			s.Lines, s.Unbuffered, inC[n.Goroutine] = append(s.Lines, n.describe()), s.Unbuffered || n.isUnbuffered(), n.Call.Call != nil
			for _, all := range waits {
				s.Waits = append(s.Waits, slices.Clone(all))
			}
		}
	}
	for _, r := range k.requests {
		if more := r.Core.More.Load(); more != nil && more.Done.Load() != nil {
			if s.Waits = append(s.Waits, r.wanted()); len(inC) == 0 {
				s.Lines = append(s.Lines, "waits for "+r.describe())
			}
			s.Unbuffered = s.Unbuffered || r.unbuffered
		}
	}
	for e := range maps.Keys(k.polled) {
		s.Waits = append(s.Waits, []monitor.Event{e})
	}
	slices.Sort(s.Lines)
	s.Lines = slices.Compact(s.Lines)
	return s, inC
}

// stuck returns nil unless every goroutine waits, for MPI or for one that does.
func (k *checker) stuck() *monitor.Stuck {
	k.Lock()
	s, inC := k.waiting()
	k.Unlock()
	if len(s.Lines) == 0 || len(s.Waits) == 0 {
		return nil
	}
	// A goroutine within a callback is at work, although its call goes on.
	if !caller.Stuck(wait.Timer.Load(), func(g caller.Goroutine) bool {
		c, waits := inC[g.ID]
		return waits && (c && g.State == "syscall" && !g.Has("mpigenDispatch") || !c && g.State == "select")
	}) {
		return nil
	}
	return s
}
