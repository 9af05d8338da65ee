package libmpi

import (
	"math"
	"sync/atomic"
	"time"
)

// A large message moves only while both ends poll, so the poller has to know of it.

// largeRequests counts those that hold a large buffer, whether or not anything waits for them.
var largeRequests atomic.Int64

// weigh notes the size of a new request's largest buffer.
func (r *request) weigh(bytes int) {
	if r.mib = uint32(min(bytes>>20, math.MaxUint32)); r.mib > 0 {
		largeRequests.Add(1)
	}
}

func (r *request) unweigh() {
	if r.mib > 0 {
		largeRequests.Add(-1)
	}
}

// urgency is for a watch on r that begins now. Whichever end comes later waits for the
// other's poller to wake, and then for about as long as the transfer should take.
func (r *request) urgency() (until time.Time) {
	if r.mib == 0 {
		return until
	}
	return time.Now().Add(meeting + time.Duration(r.mib)*time.Millisecond)
}
