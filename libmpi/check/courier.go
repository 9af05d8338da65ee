package check

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/check/monitor"
	"github.com/mpigen/mpigen/libmpi/wait"
)

const (
	// busyPause is the courier's sleep while many events flow, and idlePause otherwise.
	busyPause, idlePause = 2 * time.Millisecond, 10 * time.Millisecond
	// maxEvents is the usual limit of the log.
	maxEvents = 1 << 16
	// busyEvents is the length of a batch at which the next is soon due.
	busyEvents = maxEvents / 16
)

// Tests shorten these.
var (
	// A batch goes at least once a heartbeat, so the monitor learns that a log had nothing more.
	heartbeat = 200 * time.Millisecond
	// After quietTime without a call, polls are noted. After stuckTime the goroutines are looked at, once each quietTime.
	quietTime, stuckTime = time.Second, 3 * time.Second
	// noticeTime is how long a call may take before it is mentioned.
	noticeTime = time.Minute
)

// A courier is the goroutine that takes a rank's log to the monitor, and on rank 0 runs that.
type courier struct {
	*checker
	// line is nil if there is no monitor, and monitor on all ranks but 0.
	line    *line
	monitor *monitor.Monitor

	stopping atomic.Bool
	running  sync.WaitGroup
	// taken is the latest batch, whose memory the log gets back.
	taken monitor.Batch
	sent  time.Time
	// since is when the count of activity was last seen to change, to seenActivity.
	since, looked time.Time
	seenActivity  uint64
	verdict       *monitor.Stuck
	// ended says that the last batch has gone.
	ended, noticed, saidGiveUp bool
}

func (c *courier) start() {
	c.since = time.Now()
	c.running.Add(1)
	go func() {
		defer c.running.Done()
		for !c.stopping.Load() {
			c.watch()
			pause := idlePause
			wait.UnlessHushed(wait.Forever, func() {
				if c.exchange(false) {
					pause = busyPause
				}
			})
			// A sleep, unlike a timer's channel, does not make the rank look as if it waited for one.
			time.Sleep(pause)
		}
	}()
}

func (c *courier) stop() {
	c.stopping.Store(true)
	c.running.Wait()
}

// watch notices that the rank has stopped making calls.
func (c *courier) watch() {
	now := time.Now()
	c.Lock()
	if c.activity != c.seenActivity {
		c.since, c.seenActivity, c.verdict, c.quiet = now, c.activity, nil, false
		clear(c.polled)
	} else if now.Sub(c.since) > quietTime {
		c.quiet = true
	}
	notice := ""
	if now.Sub(c.looked) > quietTime {
		notice = c.longWaits(now)
	}
	c.Unlock()
	fmt.Fprint(os.Stderr, notice)
	if now.Sub(c.looked) > quietTime {
		if c.looked = now; now.Sub(c.since) > stuckTime && c.global.Load() {
			c.verdict = c.stuck()
		}
	}
}

const stillWaiting = "still waiting, which need not be a mistake"

// longWaits says once who waits where, for a hang that is not certain. One that checking may have caused is mentioned sooner.
func (c *courier) longWaits(now time.Time) string {
	var lines []string
	unbuffered := false
	for _, n := range c.calls {
		if n.seen.IsZero() {
			n.seen = now
		} else if waited := now.Sub(n.seen); !c.noticed && (waited > noticeTime || waited > 3*stuckTime && n.isUnbuffered()) {
			lines, unbuffered = append(lines, fmt.Sprintf("rank %d %s", c.rank, n.describe())), unbuffered || n.isUnbuffered()
		}
	}
	if lines == nil {
		return ""
	}
	if slices.Sort(lines); unbuffered {
		lines = append(lines, monitor.UnbufferedNote)
	}
	c.noticed = true
	return monitor.Report(stillWaiting, slices.Compact(lines))
}

// take returns the log so far, or nil if there is no news and no heartbeat is due.
func (c *courier) take(last bool) *monitor.Batch {
	c.Lock()
	defer c.Unlock()
	if len(c.batch.Events) == 0 && !last && time.Since(c.sent) < heartbeat {
		return nil
	}
	c.batch, c.taken, c.sent, c.limit = monitor.Batch{Events: c.taken.Events[:0]}, c.batch, time.Now(), maxEvents
	batch := &c.taken
	// A call that began after the last look has logged an event, or cannot be judged.
	if batch.Last = last; last {
		batch.Stuck = &monitor.Stuck{Lines: []string{"is in " + c.finalize}}
	} else if c.activity == c.seenActivity && len(batch.Events) == 0 {
		batch.Stuck = c.verdict
	} else {
		c.verdict = nil
	}
	return batch
}

// exchange does what can be done without waiting, and reports whether more is likely soon.
func (c *courier) exchange(last bool) (busy bool) {
	if c.line == nil || c.line.closed {
		return false
	}
	if !c.ended && c.line.free() {
		if batch := c.take(last); batch != nil {
			if c.ended, busy = last, len(batch.Events) > busyEvents; c.monitor != nil {
				c.monitor.Add(0, batch)
			} else {
				c.line.send(batch)
			}
		}
	}
	if c.monitor != nil {
		busy = c.line.receive(c.monitor.Add) || busy
		c.judge()
	} else {
		c.line.listen()
	}
	if c.line.closed {
		c.global.Store(false)
	}
	return busy || c.line.transferring()
}

func (c *courier) judge() {
	if report := c.monitor.Verdict(); report != "" && !c.line.closed {
		c.fail(report)
	}
	if remark := c.monitor.Remark(); remark != "" {
		fmt.Fprint(os.Stderr, remark)
	}
	if c.monitor.GaveUp != "" && !c.saidGiveUp {
		c.saidGiveUp = true
		sayOnlyLocal(c.monitor.GaveUp)
	}
	if c.monitor.Ended() || c.line.closed {
		c.line.dismiss()
	}
}

// finish waits until the monitor has read all logs to their ends.
func (c *courier) finish() {
	if c.line == nil {
		return
	}
	began := time.Now()
	for pause := 50 * time.Microsecond; !c.line.closed; pause = min(pause+pause/4, idlePause) {
		if c.exchange(true) {
			pause = min(pause, busyPause)
		}
		if !c.noticed && time.Since(began) > noticeTime {
			c.noticed = true
			fmt.Fprint(os.Stderr, monitor.Report(stillWaiting, []string{fmt.Sprintf("rank %d is in %s", c.rank, c.finalize)}))
		}
		if wait.StepDetached() > 0 { // another rank may be waiting for those
			pause = min(pause, busyPause)
		}
		time.Sleep(pause)
	}
	c.line.hangUp()
}

// awaitCourier keeps the log short. After a while it lets that grow, since the monitor may be waiting for this very call.
func (k *checker) awaitCourier() {
	for began, full := time.Now(), true; full; {
		time.Sleep(busyPause / 4)
		k.Lock()
		if time.Since(began) > time.Second || libmpi.Finalizing() {
			k.limit = 2 * len(k.batch.Events)
		}
		full = len(k.batch.Events) > k.limit && k.global.Load()
		k.Unlock()
	}
}

// awaitVerdict waits for as long as the monitor takes to confirm a disagreement.
func awaitVerdict() { time.Sleep(time.Second) }
