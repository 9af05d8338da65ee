package pin

import (
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi/phase"
	"github.com/mpigen/mpigen/libmpi/proc"
)

// A Pin keeps Go memory alive and in place after a call has returned. Calls on the
// same memory share one, since the runtime is slow to pin an object twice.
type Pin struct {
	// state is a generation above a count of users. Pins are reused, and the
	// generation tells a call that the one it remembers is no longer the same.
	state   atomic.Uint64
	pinner  runtime.Pinner
	counted bool
	// then frees something of the library's that must last as long as the call's memory.
	then func()
	// Words is scratch memory for a nonblocking call, which is reused with the pin.
	Words []int64
}

const oneGeneration = 1 << 32

// A recentPin is a pin that a pooled call made, and may still be able to share.
type recentPin struct {
	*Pin
	generation uint32
	Span
}

// A Span is addresses within one Go object.
type Span struct{ Start, End uintptr }

// Has reports whether an address lies within s.
func (s Span) Has(address uintptr) bool { return address >= s.Start && address < s.End }

var pins = sync.Pool{New: func() any {
	p := new(Pin)
	runtime.SetFinalizer(p, abandon)
	return p
}}

// abandoned holds the pins of requests that a program dropped without completing
// them. The library may use their memory until it is finalized.
var abandoned struct {
	sync.Mutex
	pins []*Pin
}

func abandon(p *Pin) {
	if uint32(p.state.Load()) == 0 {
		return
	}
	abandoned.Lock()
	abandoned.pins = append(abandoned.pins, p)
	abandoned.Unlock()
	if !phase.In(proc.Running) {
		ReleaseAbandoned()
	}
}

// ReleaseAbandoned unpins the memory of requests that were never completed, once MPI has ended.
func ReleaseAbandoned() {
	abandoned.Lock()
	defer abandoned.Unlock()
	for _, p := range abandoned.pins {
		p.unpin()
	}
	abandoned.pins = nil
}

// A Set is the pins of one call, and those that it keeps for the next. It belongs to one goroutine.
type Set struct {
	// Held are released when the call ends, unless something takes them over.
	Held []*Pin
	// spare saves a nonblocking call the pool.
	spare []*Pin
	// recent has room for the buffers of an exchange with four neighbours. The oldest is replaced.
	recent [8]recentPin
	oldest uint8
}

// New returns a pin with one user, and nothing pinned yet.
func (s *Set) New() (p *Pin) {
	if last := len(s.spare) - 1; last >= 0 {
		p, s.spare[last], s.spare = s.spare[last], nil, s.spare[:last]
	} else {
		p = pins.Get().(*Pin)
	}
	p.counted = counting.Load()
	if p.counted {
		count.Add(1)
	}
	p.state.Add(oneGeneration + 1)
	return p
}

// Add pins the Go object at ptr.
func (p *Pin) Add(ptr unsafe.Pointer) { p.pinner.Pin(ptr) }

var (
	counting atomic.Bool
	count    atomic.Int64
)

// Count returns the number of pins in use. It sees only those made since its first call, as counting has a cost.
func Count() int {
	counting.Store(true)
	releaseLingering()
	return int(count.Load())
}

// Hold pins the memory at ptr until the call ends, or until what takes over Held lets go.
func (s *Set) Hold(ptr unsafe.Pointer, reach int) {
	if ptr != nil {
		s.Held = append(s.Held, s.Share(ptr, reach))
	}
}

// Share returns a pin of the memory at ptr, which may have other users.
func (s *Set) Share(ptr unsafe.Pointer, reach int) *Pin {
	address := uintptr(ptr)
	for k := range s.recent {
		switch r := &s.recent[k]; {
		case !r.Has(address):
		case r.retain(r.generation):
			return r.Pin
		default:
			p := s.pinAnew(r, ptr, reach)
			if reach <= maxLingering {
				p.linger()
			}
			return p
		}
	}
	s.oldest++
	return s.pinAnew(&s.recent[s.oldest%uint8(len(s.recent))], ptr, reach)
}

func (s *Set) pinAnew(r *recentPin, ptr unsafe.Pointer, reach int) *Pin {
	p := s.New()
	p.pinner.Pin(ptr)
	*r = recentPin{p, uint32(p.state.Load() / oneGeneration), Span{uintptr(ptr), uintptr(ptr) + uintptr(reach)}}
	return p
}

// HoldUntil runs release when the call's memory is let go, unless MPI ends first.
func (s *Set) HoldUntil(release func()) {
	p := s.New()
	p.then, s.Held = release, append(s.Held, p)
}

func (p *Pin) retain(generation uint32) bool {
	for {
		state := p.state.Load()
		if uint32(state/oneGeneration) != generation || uint32(state) == 0 {
			return false
		}
		if p.state.CompareAndSwap(state, state+1) {
			return true
		}
	}
}

// Release drops one user of p, which may be nil.
func (p *Pin) Release() { p.ReleaseTo(nil) }

// maxSparePins covers the requests that programs have under way at once.
const maxSparePins = 256

// ReleaseTo drops one user of p. After the last, a set that is not nil may keep p for later use.
func (p *Pin) ReleaseTo(s *Set) {
	if p == nil || uint32(p.state.Add(^uint64(0))) != 0 {
		return
	}
	p.unpin()
	if then := p.then; then != nil {
		p.then = nil
		if phase.In(proc.Running) {
			then()
		}
	}
	if s != nil && len(s.spare) < maxSparePins {
		s.spare = append(s.spare, p)
	} else {
		pins.Put(p)
	}
}

func (p *Pin) unpin() {
	p.pinner.Unpin()
	if p.counted {
		count.Add(-1)
	}
}

// ReleaseAll releases pins, and returns the emptied slice.
func ReleaseAll(held []*Pin) []*Pin {
	for k, p := range held {
		p.Release()
		held[k] = nil
	}
	return held[:0]
}

// Take hands the call's pins to the caller.
func (s *Set) Take(to []*Pin) []*Pin {
	to = append(to, s.Held...)
	clear(s.Held)
	s.Held = s.Held[:0]
	return to
}

// ReleaseHeld releases the pins that nothing took over.
func (s *Set) ReleaseHeld() {
	for k, p := range s.Held {
		p.ReleaseTo(s)
		s.Held[k] = nil
	}
	s.Held = s.Held[:0]
}
