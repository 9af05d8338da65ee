package libmpi

import (
	"sync"

	"github.com/mpigen/mpigen/libmpi/bools"
	"github.com/mpigen/mpigen/libmpi/pin"
)

// A KeptBuffer is a buffer that the library keeps from one call until another.
type KeptBuffer struct {
	mutex  sync.Mutex
	buffer Buffer
	pins   []*pin.Pin
	bools  bools.Regions
	inUse  bool
}

// Keep takes over b, and what the call holds for it.
func (k *KeptBuffer) Keep(c *Call, b Buffer) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.bools = c.TakeBools(nil)
	k.buffer, k.pins, k.inUse = b, c.Pins.Take(k.pins), true
}

// Peek returns the buffer, if there is one.
func (k *KeptBuffer) Peek() (b Buffer, inUse bool) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return k.buffer, k.inUse
}

// Take lets go of the buffer, and returns it.
func (k *KeptBuffer) Take() Buffer {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	b := k.buffer
	k.bools.Normalize()
	k.bools = nil
	k.buffer, k.pins, k.inUse = Buffer{}, pin.ReleaseAll(k.pins), false
	return b
}
