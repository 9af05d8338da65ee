package wait

import "time"

const (
	// eager is how long the poller goes without sleeping after something happened.
	eager = 200 * time.Microsecond
	// It then sleeps for 1/lateness of the time since, which bounds the delay that it adds.
	lateness = 8
	minSleep = 100 * time.Microsecond
	maxSleep = 8 * time.Millisecond
	// A long wait sleeps at least idleRatio times as long as it polls, however many are waiting.
	idleRatio = 40

	// A sweep that takes longer than maxTransfer has lost its processor, and says nothing.
	maxTransfer = time.Millisecond
	// After sureStreak wakings that seem to move data, the poller stays awake for long
	// enough to meet the other rank's.
	sureStreak = 3
	rendezvous = 3 * maxSleep / 2
	minPause   = 20 * rendezvous
	maxPause   = 300 * rendezvous
	// After any waking it listens for a moment, if sweeps are short: a warm one is the clearer sign.
	listening = 20 * time.Microsecond
)

// A pacer decides how long the poller sleeps.
//
// Many transports move a large message a few fragments at each poll, so it would crawl
// if the poller slept. MPI does not say that a transfer is under way, but a sweep that
// takes much longer than usual gives it away.
type pacer struct {
	lastEvent time.Time
	// slept is the sleep before the sweep.
	slept time.Duration
	// The poller stays awake for a spell, and for another if it was busy enough with data.
	awakeUntil     time.Time
	awakeFor, busy time.Duration
	// perWatch follows the median cost of a check, and coldCost what cold caches add to a sweep.
	perWatch, coldCost time.Duration
	streak             int
	// Meetings are held only if there is a large message to move, and ever more rarely if they come to nothing.
	largePending   bool
	nextRendezvous time.Time
	pause          time.Duration
}

func newPacer() pacer { return pacer{perWatch: 500 * time.Nanosecond, coldCost: 10 * time.Microsecond} }

// after takes note of a sweep over some watches, in which one may have come or gone,
// and returns how long to sleep.
func (p *pacer) after(now time.Time, cost time.Duration, watches int, eventful bool) time.Duration {
	switch {
	case eventful:
		p.lastEvent, p.nextRendezvous, p.pause, p.streak = now, now, 0, 0
		p.stayAwake(now, eager)
	case p.slept > 0:
		p.noteWaking(now, cost-p.allowance(watches))
		if spell := max(listening, 3*p.allowance(watches)); spell < eager/2 {
			p.stayAwake(now, spell)
		}
	default:
		p.noteSweep(now, cost, watches)
	}
	p.slept = 0
	if !now.Before(p.awakeUntil) {
		idle := now.Sub(p.lastEvent)
		p.slept = max(minSleep, min(idle/lateness, maxSleep), min(idleRatio*cost, idle/2))
	}
	return p.slept
}

func (p *pacer) stayAwake(now time.Time, spell time.Duration) {
	if end := now.Add(spell); end.After(p.awakeUntil) {
		p.awakeUntil, p.awakeFor, p.busy = end, spell, 0
	}
}

// allowance is the most that a warm sweep takes when nothing moves.
func (p *pacer) allowance(watches int) time.Duration { return 3 * time.Duration(watches) * p.perWatch }

// noteWaking judges the first sweep after a sleep by its excess over a warm one.
func (p *pacer) noteWaking(now time.Time, excess time.Duration) {
	if excess > 2*p.coldCost && excess < maxTransfer {
		p.streak++
		if p.largePending && p.streak >= sureStreak && now.After(p.nextRendezvous) {
			p.pause = min(max(4*p.pause, minPause), maxPause)
			p.streak, p.nextRendezvous = 0, now.Add(p.pause)
			p.stayAwake(now, rendezvous)
		}
		return
	}
	// A short sleep leaves the caches warm, and may end before the other rank's does.
	if p.slept >= maxSleep {
		p.streak, p.coldCost = 0, max(follow(p.coldCost, excess), time.Microsecond)
	}
}

func (p *pacer) noteSweep(now time.Time, cost time.Duration, watches int) {
	if cost > p.allowance(watches)+time.Microsecond && cost < maxTransfer {
		p.busy += cost
	}
	// The bound keeps a transfer that fills every sweep from becoming the usual.
	p.perWatch = min(follow(p.perWatch, cost/time.Duration(watches)), 20*time.Microsecond)
	if now.Before(p.awakeUntil) || p.busy <= p.awakeFor/5 {
		return
	}
	// A short spell can be filled by one interrupt, and proves nothing.
	if p.awakeFor >= eager {
		p.lastEvent, p.nextRendezvous, p.pause = now, now, 0
	}
	p.stayAwake(now, min(2*max(p.awakeFor, p.busy), rendezvous))
}

// follow moves an estimate of a median one step towards a sample.
func follow(estimate, sample time.Duration) time.Duration {
	if sample > estimate {
		return estimate + estimate/32 + 1
	}
	return estimate - estimate/32
}
