package libmpi

import (
	"testing"
	"time"
)

func TestOnlyALargeRequestKeepsThePollerAwake(t *testing.T) {
	defer func() { watching, pace = nil, newPacer() }()
	for bytes, want := range map[int]bool{0: false, 1<<20 - 1: false, 1 << 40: true} {
		r := new(request)
		r.weigh(bytes)
		watching, pace = []*watch{{check: func() bool { return false }, urgent: r.urgency()}}, newPacer()
		began := time.Now()
		sleep, _ := sweep()
		// A slow sweep keeps it awake too, but is no event.
		if got := sleep == 0 && !pace.lastEvent.Before(began); got != want {
			t.Errorf("with a request of %d bytes, the poller stays awake: %v", bytes, got)
		}
		r.unweigh()
	}
	poller.running = false
}
