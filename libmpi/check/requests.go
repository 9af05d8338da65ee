package check

import (
	"fmt"
	"os"
	"slices"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/check/monitor"
	"github.com/mpigen/mpigen/libmpi/observe"
)

// A request is the checker's state of one.
type request struct {
	link
	*observe.Request
	// ops is a copy of the operations as they were posted. The goroutine that completes them writes the originals.
	ops []observe.Op
	one [1]observe.Op
	// starts counts those of a persistent collective.
	starts         uint64
	sent, received memory
	// sum is the hash of the memory that is sent, while guarded.
	sum     uint64
	guarded bool
	// seen says that the program may know it to be complete.
	seen       bool
	unbuffered bool
}

// followRequests notes the requests that a call has made, started and finished. It returns any report.
func (k *checker) followRequests(n *call) (report string) {
	if r := n.Request; r != nil {
		made := k.spareRequests.Get()
		made.Request, made.sent, made.received, made.unbuffered, r.Check = r, n.sent, n.received, n.unbuffered, made
	}
	for _, started := range n.Started {
		r := started.Check.(*request)
		k.requests.add(r)
		if r.seen = false; r.Shape.Persistent {
			report += k.checkOverlap(r.Origin, r.received)
		}
		k.guard(r)
	}
	if n.Request == nil && n.Err == nil && n.sent.some() && n.Subject.Kind == libmpi.KindWin {
		k.guardPut(n)
	}
	if n.Message != nil {
		k.requests.remove(n.Message.Check.(*request))
	}
	for _, finished := range n.Finished {
		r := finished.Check.(*request)
		k.requests.remove(r)
		r.guarded = r.guarded && !finished.Freed
		report += k.release(r, &n.Origin)
	}
	if n.Shape.Peeks {
		for _, r := range active(n.Call) {
			r.seen = true
			report += k.release(r, &n.Origin)
		}
	}
	return report
}

// forgetRequests lets go of those that a call has ended for good, and of their memory.
func (k *checker) forgetRequests(c *observe.Call) {
	for _, r := range c.Ended {
		state := r.Check.(*request)
		if state.starts > 0 {
			k.batch.Freed = append(k.batch.Freed, persistentID(&r.Ops[0]))
		}
		*state, r.Check = request{}, nil
		k.spareRequests.Put(state)
	}
}

func (k *checker) Finished(finished *observe.Request) {
	k.Lock()
	report := ""
	if r, ok := finished.Check.(*request); ok && r.index > 0 {
		r.seen, report = true, k.release(r, nil)
		k.activity++
	}
	k.Unlock()
	if report != "" {
		k.fail(report)
	}
}

// checkLeftovers reports the requests that the program has left unfinished.
func (k *checker) checkLeftovers() {
	k.Lock()
	var lines []string
	for _, r := range k.requests {
		// A goroutine that is left behind in its wait has not forgotten the request.
		awaited := slices.ContainsFunc(k.calls, func(n *call) bool { return n.poll.request == r.Request || slices.Contains(n.Requests, r.Request) })
		switch {
		case r.seen || awaited || !r.Site.Direct():
			if len(r.ops) > 0 && r.ops[0].Group != nil && r.Cancelling() {
				k.add(monitor.Event{Kind: monitor.Unknown, Group: r.ops[0].Group.ID})
			}
		case r.Shape.MakesMessage:
			lines = append(lines, fmt.Sprintf("rank %d has not received the message of %s", k.rank, r.describe()))
		default:
			lines = append(lines, fmt.Sprintf("rank %d has not waited for %s", k.rank, r.describe()))
		}
	}
	warning := k.objects.unfreed()
	k.Unlock()
	if slices.Sort(lines); lines != nil {
		k.fail(monitor.Report("requests are unfinished at the end of MPI", slices.Compact(lines)))
	}
	if k.rank == 0 {
		fmt.Fprint(os.Stderr, warning)
	}
}

// objects are those that the user's code has made and may not have freed.
type objects struct {
	made  []object
	limit int
}

type object struct {
	*libmpi.Object
	origin observe.Origin
}

func (o *objects) add(c *observe.Call) {
	for _, made := range c.Objects {
		if c.Site.Direct() && made.Kind != libmpi.KindErrhandler && made.Kind != libmpi.KindSession {
			o.made = append(o.made, object{made, c.Origin})
		}
	}
	if len(o.made) > o.limit {
		o.prune()
		o.limit = 2*len(o.made) + 64
	}
}

func (o *objects) prune() {
	o.made = slices.DeleteFunc(o.made, func(made object) bool { return made.State() == libmpi.Freed })
}

func (o *objects) unfreed() string {
	if o.prune(); len(o.made) == 0 {
		return ""
	}
	return fmt.Sprintf("mpigen: warning: rank 0 has not freed the %s from %s, of %d such objects\n", o.made[0].Kind.Noun(), o.made[0].origin.Describe(nil), len(o.made))
}
