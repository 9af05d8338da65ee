package libmpi

import (
	"testing"
	"time"
)

func TestOnlyALargeRequestKeepsThePollerAwake(t *testing.T) {
	defer func() { watching, pace = nil, newPacer() }()
	for kib, want := range map[uint32]bool{0: false, 64: false, 1 << 30: true} {
		r := &request{kib: kib}
		watching, pace = []*watch{{check: func() bool { return false }, urgent: r.urgency()}}, newPacer()
		began := time.Now()
		sleep, _ := sweep()
		// A slow sweep keeps it awake too, but is no event.
		if got := sleep == 0 && !pace.lastEvent.Before(began); got != want {
			t.Errorf("with a request of %d KiB, the poller stays awake: %v", kib, got)
		}
	}
	poller.running = false
}
