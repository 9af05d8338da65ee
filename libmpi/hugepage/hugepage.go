package hugepage

import (
	"math/bits"
	"runtime/metrics"
	"sync"
)

const (
	// Least is the size of the smallest buffer that is worth noting.
	Least = 2 << 20
	// proof is how often a buffer is reused before it is moved. Moving costs about what that many transfers gain.
	proof = 16
	// maxBuffers bounds the memory of the counts.
	maxBuffers = 1024
)

type usage struct {
	reuses uint
	// cycle is the number of garbage collections before the last use.
	cycle uint64
}

var seen struct {
	sync.Mutex
	// buffers are known by about where they begin, since their length and offset may vary.
	buffers map[uintptr]usage
	cycles  [1]metrics.Sample
}

// Note counts a transfer of size bytes, which are at least [Least].
func Note(address uintptr, size int) {
	if available() && due(address) {
		collapse(address, address+uintptr(size))
	}
}

// due reports whether it is time to move a buffer. It is so again ever more rarely, as the
// buffer may have grown, or given way to another.
func due(address uintptr) bool {
	seen.Lock()
	defer seen.Unlock()
	key := address / Least
	u, known := seen.buffers[key]
	if !known && len(seen.buffers)%maxBuffers == 0 {
		seen.buffers, seen.cycles[0].Name = map[uintptr]usage{}, "/gc/cycles/total:gc-cycles"
	}
	reused := u.reuses >= proof
	if !reused {
		// After a collection, the same address may be a new buffer.
		metrics.Read(seen.cycles[:])
		cycle := seen.cycles[0].Value.Uint64()
		reused, u.cycle = known && cycle == u.cycle, cycle
	}
	if reused {
		u.reuses++
	}
	seen.buffers[key] = u
	return reused && u.reuses >= proof && bits.OnesCount(u.reuses) == 1
}
