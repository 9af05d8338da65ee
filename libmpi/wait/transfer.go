package wait

import (
	"math"
	"sync/atomic"
	"time"
)

// A Transfer is the size in MiB, rounded down, of a message that is under way. A large
// one moves only while both ends poll, so the poller has to know of it.
type Transfer uint32

// largeTransfers is the sum of them all, whether or not anything waits for them.
var largeTransfers atomic.Int64

// BeginTransfer notes a message of the given size.
func BeginTransfer(bytes int) Transfer {
	t := Transfer(min(bytes>>20, math.MaxUint32))
	if t > 0 {
		largeTransfers.Add(int64(t))
	}
	return t
}

// End undoes BeginTransfer.
func (t Transfer) End() {
	if t > 0 {
		largeTransfers.Add(-int64(t))
	}
}

// Urgency is for a watch that begins now. Whichever end comes later waits for the
// other's poller to wake, and then for about as long as the transfer should take.
func (t Transfer) Urgency() (until time.Time) {
	if t == 0 {
		return until
	}
	return time.Now().Add(rendezvous + time.Duration(t)*time.Millisecond)
}

// BytesUnderWay returns about the size of all large messages that are under way.
func BytesUnderWay() int { return int(largeTransfers.Load()) << 20 }
