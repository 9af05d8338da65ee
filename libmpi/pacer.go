package libmpi

import "time"

const (
	// eager is how long the poller goes without sleeping after something happened.
	eager = 200 * time.Microsecond
	// It then sleeps for 1/lateness of the time since, which bounds the delay that it adds.
	lateness = 16
	maxSleep = 8 * time.Millisecond
	// A long wait sleeps at least idleRatio times as long as it polls, however many are waiting.
	idleRatio = 40

	// A sweep in which the library moved data takes longer than usual, and within these
	// bounds. One that takes longer still has lost its processor.
	minTransfer = 2 * time.Microsecond
	maxTransfer = 500 * time.Microsecond
	// sureStreak of those are no accident.
	sureStreak = 3
)

// A pacer decides how long the poller sleeps.
//
// Many transports move a large message a few fragments at each poll, so it would crawl
// if the poller slept. MPI does not say that a transfer is under way, but the time that
// a sweep takes gives it away.
type pacer struct {
	lastEvent, awakeUntil time.Time
	slept                 bool
	// cold and warm follow the median cost of a sweep after a sleep, and of any other.
	cold, warm time.Duration
	// streak counts the sweeps that moved data since the poller last woke to find none.
	streak int
}

// after takes note of a sweep, in which a watch may have come or gone, and returns how long to sleep.
func (p *pacer) after(began, now time.Time, eventful bool) (sleep time.Duration) {
	cost := now.Sub(began)
	switch {
	case eventful:
		p.lastEvent, p.awakeUntil = now, now.Add(eager)
	case p.movedData(cost):
		// Staying awake in proportion keeps a library's periodic chores from doing so for ever.
		if until := now.Add(min(4*cost, eager)); until.After(p.awakeUntil) {
			p.awakeUntil = until
		}
		if p.streak++; p.streak >= sureStreak {
			p.lastEvent = now
		}
	case p.slept:
		p.streak = 0
	}
	if p.slept = !now.Before(p.awakeUntil); !p.slept {
		return 0
	}
	idle := now.Sub(p.lastEvent)
	return max(1, min(idle/lateness, maxSleep), min(idleRatio*cost, idle))
}

func (p *pacer) movedData(cost time.Duration) bool {
	usual := &p.warm
	if p.slept {
		usual = &p.cold
	}
	switch {
	case *usual == 0:
		*usual = cost
	case cost > *usual:
		*usual += *usual/16 + 1
	default:
		*usual -= *usual / 16
	}
	return cost > max(3**usual, minTransfer) && cost < maxTransfer
}
