package check

import (
	"fmt"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/check/monitor"
	"github.com/mpigen/mpigen/libmpi/loader"
	"github.com/mpigen/mpigen/libmpi/observe"
)

func init() {
	switch on, err := strconv.ParseBool(os.Getenv("MPIGEN_CHECK")); {
	case on:
		k := &checker{log: newLog(), polled: map[monitor.Event]bool{}, finalize: "Finalize", limit: maxEvents}
		k.slot = observe.Register(k)
	case err != nil && os.Getenv("MPIGEN_CHECK") != "":
		fmt.Fprintf(os.Stderr, "mpigen: MPIGEN_CHECK is %q, and so checking is off; set it to 1 or 0\n", os.Getenv("MPIGEN_CHECK"))
	}
}

// A checker is the tool of one rank.
type checker struct {
	slot observe.Slot
	rank int
	// global says that a monitor reads the log.
	global  atomic.Bool
	failing atomic.Bool
	courier *courier

	// The lock guards the rest, and what the checker keeps with calls, requests and groups.
	sync.Mutex
	log
	// calls are those in progress, and requests those that are active.
	calls    list[*call]
	requests list[*request]
	// limit is the length of the log at which calls wait for the courier.
	limit int
	// activity counts the calls that were not polls in vain.
	activity uint64
	// polled has what polls have looked for since the rank fell quiet.
	quiet    bool
	polled   map[monitor.Event]bool
	lastPoll poll
	// receives and puts are those whose memory is watched.
	receives      []*request
	puts          []put
	spareRequests observe.Spares[request]
	locks         []monitor.Event
	objects       objects
	finalize      string
}

// A call is the checker's state of one.
type call struct {
	link
	*observe.Call
	details
	// asked is a copy of its operations as they were posted. The calling goroutine writes the originals without the lock.
	asked []observe.Op
	// waitsFor has what it waits for besides its own operations and requests.
	waitsFor   []monitor.Event
	unbuffered bool
	// poll is what a wait in Go looked for before it began.
	poll poll
	// seen is when the courier first saw it.
	seen time.Time
}

// whyOnlyLocal says why the ranks cannot be compared, or returns "". All ranks come to the same answer.
func whyOnlyLocal(job observe.Job) string {
	switch {
	case job.World == nil:
		return "MPI was started by a session"
	case job.Foreign:
		return "other code started MPI"
	case libmpi.Library.Peers() == loader.Mixed:
		return "some ranks do not run mpigen"
	case libmpi.Library.Peers() == loader.PeersUnknown:
		return "the launcher does not tell whether all ranks run mpigen"
	case !libmpi.Library.PeersAgree():
		return "not all ranks have MPIGEN_CHECK; have the launcher pass it on, as with -x"
	}
	return ""
}

func sayOnlyLocal(why string) {
	fmt.Fprintf(os.Stderr, "mpigen: checking only each rank's own buffers and requests, since %s\n", why)
}

func (k *checker) Open(job observe.Job) {
	k.stopCourier()
	k.rank, k.courier = job.Rank, &courier{checker: k}
	why := whyOnlyLocal(job)
	if why == "" {
		why = k.courier.connect(job)
	}
	// Where the ranks differ, there is no telling which others will say it.
	if why != "" && (job.Rank == 0 || job.World != nil && !libmpi.Library.PeersAgree()) {
		sayOnlyLocal(why)
	}
	k.global.Store(why == "")
	k.courier.start()
}

func (k *checker) stopCourier() {
	if k.courier != nil {
		k.courier.stop()
	}
}

// Close does the courier's work on the thread that is in MPI_Finalize, where no other may call MPI.
func (k *checker) Close() {
	if k.courier == nil {
		return
	}
	k.stopCourier()
	k.checkLeftovers()
	k.courier.finish()
	k.global.Store(false)
	k.courier = nil
}

// giveUp ends the comparing of ranks.
func (k *checker) giveUp(why string) {
	k.Lock()
	defer k.Unlock()
	if k.global.Swap(false) {
		k.batch.GiveUp = why
	}
}

func (k *checker) Exported(exported *observe.Request) {
	k.giveUp("has handed one of its objects to other code")
	if exported != nil {
		k.Lock()
		defer k.Unlock()
		if r, ok := exported.Check.(*request); ok {
			r.seen, r.guarded = true, false
			k.release(r, nil)
		}
	}
}

// Aborting leaves the monitor a moment, since a disagreement may be why the program fails.
func (k *checker) Aborting() {
	if k.global.Load() && !k.failing.Load() {
		k.Lock()
		k.batch.Aborting = true
		k.Unlock()
		awaitVerdict()
	}
}

// fail ends the job with a report. The lock must not be held.
func (k *checker) fail(report string) {
	if !k.failing.Swap(true) {
		fmt.Fprint(os.Stderr, report)
		libmpi.AbortWorld()
	}
	select {}
}

func (k *checker) Before(c *observe.Call) {
	n := observe.Note[call](c, k.slot)
	n.Call, n.waitsFor, n.unbuffered, n.seen = c, n.waitsFor[:0], false, time.Time{}
	if c.Call == nil {
		k.beginWait(n)
		return
	}
	if c.Shape.Finalizes {
		k.finalize = c.Describe(nil)
		k.stopCourier()
	}
	k.prepare(c, &n.details)
	k.Lock()
	k.calls.add(n)
	report := k.checkBuffers(n)
	if k.global.Load() {
		k.logCall(n, &n.details)
	}
	n.asked = append(n.asked[:0], c.Ops...)
	full := len(k.batch.Events) > k.limit && k.global.Load()
	k.Unlock()
	if report != "" {
		k.fail(report)
	}
	if full {
		k.awaitCourier()
	}
}

func (k *checker) After(c *observe.Call) {
	n := observe.Note[call](c, k.slot)
	k.Lock()
	k.calls.remove(n)
	report := ""
	switch {
	case c.Call == nil:
		k.activity++
	case c.InVain && !c.Shape.Peeks:
		k.notePoll(c)
	default:
		k.activity++
		report = k.followRequests(n)
		k.objects.add(c)
		if k.global.Load() {
			k.logOutcome(n)
		}
		for _, started := range c.Started {
			r := started.Check.(*request)
			r.ops = append(r.one[:0], started.Ops...)
		}
		k.forgetRequests(c)
	}
	n.sent, n.received = memory{}, memory{}
	k.Unlock()
	if report != "" {
		k.fail(report)
	}
}

// A list is a set that is cheap to join and to leave.
type list[T interface{ place() *int }] []T

// A link is a member's place in its list.
type link struct{ index int }

func (l *link) place() *int { return &l.index }

func (l *list[T]) add(member T) {
	*l = append(*l, member)
	*member.place() = len(*l)
}

func (l *list[T]) remove(member T) {
	if i, last := *member.place()-1, len(*l)-1; i >= 0 {
		(*l)[i] = (*l)[last]
		*(*l)[i].place(), *member.place() = i+1, 0
		clear((*l)[last:])
		*l = (*l)[:last]
	}
}
