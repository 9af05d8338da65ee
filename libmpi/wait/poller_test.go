package wait

import (
	"testing"
	"time"
)

func TestOnlyALargeRequestKeepsThePollerAwake(t *testing.T) {
	defer func() { watching, pace = nil, newPacer() }()
	for bytes, want := range map[int]bool{0: false, 1<<20 - 1: false, 1 << 40: true} {
		transfer := BeginTransfer(bytes)
		watching, pace = []*Watch{{Check: func() bool { return false }, Urgent: transfer.Urgency()}}, newPacer()
		began := time.Now()
		sleep, _ := sweep()
		// A slow sweep keeps it awake too, but is no event.
		if got := sleep == 0 && !pace.lastEvent.Before(began); got != want {
			t.Errorf("with a request of %d bytes, the poller stays awake: %v", bytes, got)
		}
		transfer.End()
	}
	poller.running = false
}
