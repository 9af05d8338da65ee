package wait

import (
	"math/rand/v2"
	"testing"
	"time"
)

const microsecond = time.Microsecond

// A simulation is a poller on a made-up clock, since a real one would show the machine's load.
type simulation struct {
	pacer
	now   time.Time
	awake time.Duration
}

func newSimulation() *simulation {
	s := &simulation{pacer: newPacer(), now: time.Unix(0, 0)}
	s.largePending = true
	s.after(s.now, 0, 1, true)
	return s
}

func (s *simulation) sweep(cost time.Duration, watches int) {
	s.now, s.awake = s.now.Add(cost), s.awake+cost
	if sleep := s.after(s.now, cost, watches, false); sleep > 0 {
		s.now = s.now.Add(sleep)
	}
}

func TestALongWaitSleeps(t *testing.T) {
	const length = 10 * time.Second
	for _, machine := range []struct {
		watches     int
		warm, chill time.Duration
	}{
		{1, 200, 2 * microsecond}, {1, 200, 15 * microsecond}, {1, 5 * microsecond, 60 * microsecond},
		{100, 300, 30 * microsecond}, {10_000, 200, 500 * microsecond},
	} {
		s, random := newSimulation(), rand.New(rand.NewPCG(1, 2))
		for end := s.now.Add(length); s.now.Before(end); {
			cost := machine.warm * time.Duration(machine.watches)
			if s.slept > 0 {
				cost += time.Duration(float64(machine.chill) * (0.5 + random.Float64()))
			}
			if random.IntN(1000) == 0 {
				cost += 20 * microsecond // an interrupt
			}
			s.sweep(cost, machine.watches)
		}
		if s.awake > length/20 {
			t.Errorf("%+v: awake for %v of %v", machine, s.awake, length)
		}
	}
}

func TestNoiseCallsNoMeetingWithoutALargeMessage(t *testing.T) {
	s := newSimulation()
	s.largePending = false
	for end := s.now.Add(time.Second); s.now.Before(end); {
		cost := time.Duration(200)
		if s.slept > 0 {
			cost += 50 * microsecond
		}
		s.sweep(cost, 1)
		if s.awakeFor >= rendezvous {
			t.Fatalf("it stays awake for %v", s.awakeFor)
		}
	}
}

// Two pollers pass a token, as a transport with one buffer does. One has waited for long.
func TestATransferKeepsBothPollersAwake(t *testing.T) {
	const fragments, work, idle, chill = 10_000, 20 * microsecond, 200, 12 * microsecond
	sides := [2]*simulation{newSimulation(), newSimulation()}
	start := sides[0].now.Add(time.Second)
	sides[1].now = start
	sides[1].after(start, 0, 1, true)
	for moved, ready := 0, start; moved < fragments; {
		turn := 0
		if sides[1].now.Before(sides[0].now) {
			turn = 1
		}
		s, cost := sides[turn], time.Duration(idle)
		if s.slept > 0 {
			cost += chill
		}
		if turn == moved%2 && !s.now.Before(ready) {
			cost += work
			moved, ready = moved+1, s.now.Add(cost)
		}
		s.sweep(cost, 1)
	}
	if took := sides[0].now.Sub(start); took > 3*fragments*work/2 {
		t.Errorf("%v of work took %v", fragments*work, took)
	}
}
