package libmpi

import (
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

// A pin keeps Go memory alive and in place after a call has returned. Calls on the
// same memory share one, since the runtime is slow to pin an object twice.
type pin struct {
	// state is a generation above a count of users. Pins are reused, and the
	// generation tells a call that the one it remembers is no longer the same.
	state   atomic.Uint64
	pinner  runtime.Pinner
	counted bool
	// then frees something of the library's that must last as long as the call's memory.
	then func()
	// words is scratch memory for a nonblocking call, which is reused with the pin.
	words []int64
}

const oneGeneration = 1 << 32

// A recentPin is a pin that a pooled call made, and may still be able to share.
type recentPin struct {
	*pin
	generation uint32
	stretch
}

// A stretch is addresses within one Go object.
type stretch struct{ start, end uintptr }

func (s stretch) has(address uintptr) bool { return address >= s.start && address < s.end }

var pins = sync.Pool{New: func() any {
	p := new(pin)
	runtime.SetFinalizer(p, abandon)
	return p
}}

// abandoned holds the pins of requests that a program dropped without completing
// them. The library may use their memory until it is finalized.
var abandoned struct {
	sync.Mutex
	pins []*pin
}

func abandon(p *pin) {
	if uint32(p.state.Load()) == 0 {
		return
	}
	abandoned.Lock()
	abandoned.pins = append(abandoned.pins, p)
	abandoned.Unlock()
	if !Running.current() {
		releaseAbandonedPins()
	}
}

func releaseAbandonedPins() {
	abandoned.Lock()
	defer abandoned.Unlock()
	for _, p := range abandoned.pins {
		p.unpin()
	}
	abandoned.pins = nil
}

// newPin returns a pin with one user, and nothing pinned yet.
func (c *Call) newPin() (p *pin, generation uint32) {
	if last := len(c.sparePins) - 1; last >= 0 {
		p, c.sparePins[last], c.sparePins = c.sparePins[last], nil, c.sparePins[:last]
	} else {
		p = pins.Get().(*pin)
	}
	if p.counted = census.on.Load(); p.counted {
		census.pins.Add(1)
	}
	return p, uint32(p.state.Add(oneGeneration+1) / oneGeneration)
}

// hold pins the memory at ptr until the call ends, or until what takes over c.held lets go.
func (c *Call) hold(ptr unsafe.Pointer, reach int) {
	if ptr == nil {
		return
	}
	address := uintptr(ptr)
	for k := range c.recent {
		if r := &c.recent[k]; r.has(address) && r.retain(r.generation) {
			c.held = append(c.held, r.pin)
			return
		}
	}
	p, generation := c.newPin()
	p.pinner.Pin(ptr)
	c.recent[0], c.recent[1] = recentPin{p, generation, stretch{address, address + uintptr(reach)}}, c.recent[0]
	c.held = append(c.held, p)
}

// holdUntil runs release when the call's memory is let go, unless MPI ends first.
func (c *Call) holdUntil(release func()) {
	p, _ := c.newPin()
	p.then, c.held = release, append(c.held, p)
}

func (p *pin) retain(generation uint32) bool {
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

func (p *pin) release() { p.releaseTo(nil) }

// maxSparePins covers the requests that programs have under way at once.
const maxSparePins = 256

// releaseTo drops one user of p. After the last, a call that is not nil may keep p for later use.
func (p *pin) releaseTo(c *Call) {
	if p == nil || uint32(p.state.Add(^uint64(0))) != 0 {
		return
	}
	p.unpin()
	if then := p.then; then != nil {
		if p.then = nil; Running.current() {
			then()
		}
	}
	if c != nil && len(c.sparePins) < maxSparePins {
		c.sparePins = append(c.sparePins, p)
	} else {
		pins.Put(p)
	}
}

func (p *pin) unpin() {
	p.pinner.Unpin()
	if p.counted {
		census.pins.Add(-1)
	}
}

// releaseAll releases pins, and returns the emptied slice.
func releaseAll(held []*pin) []*pin {
	for k, p := range held {
		p.release()
		held[k] = nil
	}
	return held[:0]
}

// takeHeld hands the call's pins to the caller.
func (c *Call) takeHeld(to []*pin) []*pin {
	to = append(to, c.held...)
	clear(c.held)
	c.held = c.held[:0]
	return to
}

// A keptBuffer is a buffer that the library keeps from one call until another.
type keptBuffer struct {
	mutex  sync.Mutex
	buffer Buffer
	pins   []*pin
	inUse  bool
}

func (k *keptBuffer) keep(c *Call, b Buffer) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.buffer, k.pins, k.inUse = b, c.takeHeld(k.pins), true
}

func (k *keptBuffer) peek() (b Buffer, inUse bool) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return k.buffer, k.inUse
}

func (k *keptBuffer) take() Buffer {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	b := k.buffer
	k.buffer, k.pins, k.inUse = Buffer{}, releaseAll(k.pins), false
	return b
}
