package teardown

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/loader"
	"github.com/mpigen/mpigen/libmpi/observe/caller"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/wait"
)

// A rank that waits in a close cannot tell whether the others are slow, or are waiting for it. So
// ranks that have been blocked for a while join in rounds of a nonblocking reduction, on a
// communicator of their own. A round completes only if all are blocked, and a slow rank never joins.
// The last round, in which all are in Finalize, tells a rank that no other needs anything more of it.

const (
	tick = 500 * time.Millisecond
	// A rank joins a round after so many ticks without a change.
	ticksPerRound = 4
	// slowestRate, in bytes a tick, gives a large transfer time before it counts as stuck.
	slowestRate = 4 << 20
	// quietRounds in a row must find the same deadlock.
	quietRounds = 2
)

// A vote is what a rank brings to a round, which takes the greatest of each field.
type vote struct {
	// working says that the rank is not in Finalize, and moved that it is not where it was in the last round.
	working, moved int64
	// closing is the number of what it waits to close, and holding says that it
	// has not begun to close what the last round found.
	closing, holding int64
	// restless says that something in the process may yet act.
	restless int64
}

// A position is where a rank's goroutines wait.
type position struct {
	calls            []libmpi.InFlight
	watches, changes int
}

func (p position) equal(q position) bool {
	return p.watches == q.watches && p.changes == q.changes && len(p.calls) == len(q.calls) &&
		!slices.ContainsFunc(p.calls, func(call libmpi.InFlight) bool { return !slices.Contains(q.calls, call) })
}

// maxCompared bounds the work of a tick. A rank with more calls in flight is taken to be moving.
const maxCompared = 256

func currentPosition() (p position) {
	p.calls = slices.DeleteFunc(libmpi.CallsInFlight(nil), func(call libmpi.InFlight) bool { return call.Proc.Local })
	p.watches, p.changes = wait.Activity()
	return p
}

type rounds struct {
	sync.Mutex
	active        atomic.Bool
	timer         *time.Timer
	comm, request uintptr
	pending       bool
	// The library reads own and writes all while a round is pending.
	own, all vote
	// suspect is what the last round found being closed, and quiet counts the rounds that found it deadlocked.
	suspect int64
	quiet   int

	position position
	// still counts the ticks at that position, and sinceRound those since the last round.
	still, sinceRound int
	moved, ending     bool
}

var watchdog rounds

// running reports whether the rank can take part before Finalize.
func (r *rounds) running() bool { return r.active.Load() && !libmpi.TakesTurns() }

func (teardown) WorldOpened() error {
	world := libmpi.As[libmpi.Comm](libmpi.PredefinedObject("MPI_COMM_WORLD"))
	if world.Size == 1 || libmpi.Library.Peers() != loader.AllOurs || ranksMayDie() {
		return nil
	}
	c := libmpi.BeginInternal(&std.CommDup)
	c.Arg[0] = world.Raw
	c.OutHandle(1, libmpi.KindComm)
	if c.Invoke() {
		r := &watchdog
		r.Lock()
		defer r.Unlock()
		r.comm = c.GotRaw(1, libmpi.KindComm)
		c.Ask(&std.CommSetErrhandler, 0, r.comm, libmpi.PredefinedObject("MPI_ERRORS_RETURN").Raw)
		r.active.Store(true)
		if r.running() {
			r.timer = time.AfterFunc(tick, r.tick)
		}
	}
	return c.EndInternal()
}

// ranksMayDie reports whether the job goes on without a rank that fails. No round would end then.
func ranksMayDie() bool {
	return slices.ContainsFunc([]string{"OMPI_MCA_mpi_ft_enable", "MPIR_CVAR_ENABLE_FT"}, func(name string) bool {
		on, _ := strconv.ParseBool(os.Getenv(name))
		return on
	})
}

func (teardown) WorldEnding() {
	watchdog.Lock()
	defer watchdog.Unlock()
	watchdog.ending = true
	if watchdog.timer != nil {
		watchdog.timer.Stop()
	}
}

func (teardown) AllEnding() func() bool {
	r := &watchdog
	if !r.active.Load() {
		return nil
	}
	return func() bool {
		// A round takes a few steps, and a sleep between each would make every Finalize slow.
		for began := time.Now(); r.active.Load() && time.Since(began) < burst; {
			r.step()
		}
		if !r.active.Load() && !r.pending {
			_ = libmpi.AskByRef(&std.CommFree, r.comm)
		}
		return !r.active.Load()
	}
}

const burst = 50 * time.Microsecond

func (r *rounds) tick() {
	r.Lock()
	defer r.Unlock()
	if !r.active.Load() || r.ending {
		return
	}
	defer r.timer.Reset(tick)
	now := currentPosition()
	if len(now.calls) > maxCompared || !now.equal(r.position) || len(now.calls)+now.watches == 0 || usesFiles(now) {
		r.position, r.still, r.sinceRound, r.moved = now, 0, 0, true
		return
	}
	r.still++
	r.sinceRound++
	if r.pending || r.sinceRound >= ticksPerRound {
		wait.UnlessHushed(wait.Forever, r.step)
	}
}

// FileAccesses counts those that are under way between calls.
var FileAccesses atomic.Int64

// usesFiles reports whether the rank may be waiting for a disk. Some libraries also
// crash if a second thread calls them meanwhile.
func usesFiles(p position) bool {
	return FileAccesses.Load() > 0 || slices.ContainsFunc(p.calls, func(call libmpi.InFlight) bool {
		return call.Subject != nil && call.Subject.Kind == libmpi.KindFile && call.Subject.State() != libmpi.Freeing
	})
}

// step joins a round, or looks whether the one that is pending has completed.
func (r *rounds) step() {
	if !r.pending {
		r.join()
	}
	c := libmpi.BeginInternal(&std.Test)
	c.Ref(0, libmpi.Cell(r.request))
	c.Out(1)
	c.OutStatus(2)
	done := r.pending && c.Invoke() && c.GotBool(1)
	if c.EndInternal() != nil || !r.pending {
		r.active.Store(false)
	} else if done {
		r.pending, r.sinceRound = false, 0
		r.conclude()
	}
}

func (r *rounds) join() {
	r.own = r.vote()
	r.moved = false
	c := libmpi.BeginInternal(&std.Iallreduce)
	fields := unsafe.Sizeof(r.own) / 8
	c.Arg[0], c.Arg[1], c.Arg[2], c.Arg[5] = uintptr(unsafe.Pointer(&r.own)), uintptr(unsafe.Pointer(&r.all)), fields, r.comm
	c.Committed(3, libmpi.Predefined("MPI_INT64_T"))
	c.Handle(4, libmpi.KindOp, libmpi.Predefined("MPI_MAX"))
	c.OutHandle(6, libmpi.KindRequest)
	r.pending = c.Invoke()
	r.request = c.GotRaw(6, libmpi.KindRequest)
	_ = c.EndInternal()
}

func (r *rounds) vote() vote {
	flag := func(set bool) int64 { return int64(libmpi.BoolInt(set)) }
	if r.ending {
		return vote{closing: worldNumber, holding: flag(r.suspect != worldNumber && isOpen(r.suspect))}
	}
	closing := numberBeingClosed(r.position.calls)
	return vote{
		working: 1, moved: flag(r.moved), closing: closing,
		holding:  flag(closing != r.suspect && isOpen(r.suspect)),
		restless: flag(r.suspect > worldNumber && !r.stuck()),
	}
}

// stuck reports whether only another rank of the world could end the waits of this one.
func (r *rounds) stuck() bool {
	bytes := wait.BytesUnderWay()
	for _, call := range r.position.calls {
		bytes += call.Bytes()
		outside := slices.ContainsFunc(call.Proc.Params, func(p proc.Param) bool { return p.Kind == proc.Text }) // a port or a command
		if outside || call.Subject.Is(libmpi.KindComm) && libmpi.As[libmpi.Comm](call.Subject).Inter {
			return false
		}
	}
	_, self := caller.Find()
	blocked := 0
	return bytes <= r.still*slowestRate && caller.Stuck(wait.Timer.Load(), func(g caller.Goroutine) bool {
		if inLibrary(g) && g.State == "syscall" && !g.Has("mpigenDispatch") {
			blocked++
			return blocked <= len(r.position.calls)
		}
		return g.ID == self.Goroutine || inPoller(g) && g.State == "select"
	})
}

func (r *rounds) conclude() {
	all := r.all
	if all.working == 0 {
		r.active.Store(false)
		return
	}
	r.quiet++
	if all.moved != 0 || all.holding == 0 || all.closing != r.suspect {
		r.quiet = 0
	}
	r.suspect = all.closing
	// In Finalize, a rank may as well be waiting for a network that has stalled.
	certain := r.quiet >= quietRounds && all.restless == 0 && r.suspect != worldNumber
	if certain || r.quiet == quietRounds {
		r.report(certain)
	}
}

// maxReporters keeps the report of a large job short.
const maxReporters = 4

func (r *rounds) report(certain bool) {
	if r.own.closing != r.suspect {
		if worldRank() < maxReporters && !r.ending {
			say("blocked in %s at %v", r.position.procedure(), siteOf(func(g caller.Goroutine) bool { return inLibrary(g) || inPoller(g) }))
		}
		return
	}
	procedure := std.Finalize.Name
	if !r.ending {
		procedure = r.position.procedure()
	}
	cause := fmt.Sprintf("%s at %v waits for ranks that are blocked in other calls. %s", procedure, siteOf(isClosing), advice)
	if certain {
		time.Sleep(2 * tick) // for the others' lines
		libmpi.AbortJob(cause)
	}
	say("%s", cause)
}

// procedure names the call that matters most.
func (p position) procedure() string {
	for _, call := range p.calls {
		if call.Subject != nil && call.Subject.State() == libmpi.Freeing {
			return call.Proc.Name
		}
	}
	if len(p.calls) > 0 {
		return p.calls[0].Proc.Name
	}
	return "a wait"
}
