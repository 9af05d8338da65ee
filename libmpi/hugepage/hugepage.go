package hugepage

import (
	"runtime/metrics"
	"sync"
)

const (
	// Least is the size of the smallest buffer that is worth noting.
	Least = 32 << 10

	hugeSize = 2 << 20
	// proof is how often memory is reused before it is moved. Moving costs about what that many transfers gain.
	proof = 16
	// Small transfers make one reuse for so many bytes.
	reuseBytes = 4 << 20
)

// A usage is what is known of the buffers that begin within one huge page.
type usage struct {
	// They lie between from and to.
	from, to uintptr
	// bytes are those of small transfers that do not add up to a reuse yet.
	bytes int
	// The memory is moved once it has had the reuses that are due.
	reuses, due int
	// moved lasts until the next collection, after which Go may give the memory back.
	moved bool
	// cycle is the number of garbage collections before the last reuse.
	cycle uint64
}

var seen struct {
	sync.Mutex
	// Pages that share a place here displace each other.
	pages  [1024]usage
	cycles [1]metrics.Sample
}

// Note counts a transfer of size bytes, which are at least [Least].
func Note(address uintptr, size int) {
	if from, to := count(address, size); from < to && available() && !collapse(from, to) {
		backOff(address)
	}
}

func usageAt(address uintptr) *usage { return &seen.pages[address/hugeSize%uintptr(len(seen.pages))] }

// backOff asks ever more rarely for what the kernel refuses, since that takes it time too.
func backOff(address uintptr) {
	seen.Lock()
	defer seen.Unlock()
	u := usageAt(address)
	u.due, u.moved = 4*u.due, false
}

// count returns the memory that it is time to move, if any.
func count(address uintptr, size int) (from, to uintptr) {
	seen.Lock()
	defer seen.Unlock()
	u, end := usageAt(address), address+uintptr(size)
	if u.from/hugeSize != address/hugeSize || u.to/hugeSize < end/hugeSize {
		*u = usage{from: address, due: proof}
	}
	u.from, u.to, u.bytes = min(u.from, address), max(u.to, end), u.bytes+size
	if u.bytes < max(reuseBytes, int(u.to-u.from)/2) {
		return 0, 0
	}
	// After a collection, the same address may be a new buffer.
	cycle := collections()
	if cycle != u.cycle {
		u.moved = false
	} else if !u.moved {
		u.reuses++
	}
	u.bytes, u.cycle = 0, cycle
	if u.reuses < u.due {
		return 0, 0
	}
	u.reuses, u.moved = 0, true
	return u.from, u.to
}

func collections() uint64 {
	seen.cycles[0].Name = "/gc/cycles/total:gc-cycles"
	metrics.Read(seen.cycles[:])
	return seen.cycles[0].Value.Uint64()
}
