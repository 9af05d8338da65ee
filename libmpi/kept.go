package libmpi

import (
	"sync"

	"github.com/mpigen/mpigen/libmpi/pin"
)

// A KeptBuffer is a buffer that the library keeps from one call until another.
type KeptBuffer struct {
	mutex  sync.Mutex
	buffer Buffer
	pins   []*pin.Pin
	inUse  bool
}

func (k *KeptBuffer) Keep(c *Call, b Buffer) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.buffer, k.pins, k.inUse = b, c.Pins.Take(k.pins), true
}

func (k *KeptBuffer) Peek() (b Buffer, inUse bool) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return k.buffer, k.inUse
}

func (k *KeptBuffer) Take() Buffer {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	b := k.buffer
	k.buffer, k.pins, k.inUse = Buffer{}, pin.ReleaseAll(k.pins), false
	return b
}
