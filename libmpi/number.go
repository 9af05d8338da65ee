package libmpi

import (
	"sync"
	"sync/atomic"
)

// The Fortran-style packages name objects by integers. Predefined objects have
// their values in the standard ABI. Others have a slot in a table and, above it,
// a serial number that tells them from the slot's earlier tenants.
const (
	slotBits  = 32
	chunkSize = 1024
)

var (
	// Keys are not handles in that ABI, so they share numbers with datatypes.
	predefinedHandles, predefinedKeys [1024]*Object
	numberOfNull                      [MaxKinds]int
	// noObject stands for a number that names nothing. It is freed, so only its head is read.
	noObject [MaxKinds]Request
)

func (k Kind) predefinedByNumber() *[1024]*Object {
	if k.has(isKey) {
		return &predefinedKeys
	}
	return &predefinedHandles
}

type slotChunk [chunkSize]atomic.Pointer[Object]

var slots struct {
	chunks atomic.Pointer[[]*slotChunk]
	sync.Mutex
	free         []uint32
	used, serial uint32
}

func init() {
	slots.chunks.Store(new([]*slotChunk))
	for k := range MaxKinds {
		noObject[k].Object = Object{Kind: k, state: Freed}
	}
}

// Number returns the integer that stands for h, or for the null handle if h is no longer valid.
func (h Handle) Number(k Kind) int {
	if !h.Valid() {
		return numberOfNull[k]
	}
	if number := atomic.LoadInt64(&h.obj.Number); number != 0 {
		return int(number)
	}
	return h.obj.assignNumber()
}

func (o *Object) assignNumber() int {
	slots.Lock()
	defer slots.Unlock()
	if o.Number != 0 {
		return int(o.Number)
	}
	slot := slots.used
	if n := len(slots.free); n > 0 {
		slot, slots.free = slots.free[n-1], slots.free[:n-1]
	} else if slots.used++; slot%chunkSize == 0 {
		grown := append(*slots.chunks.Load(), new(slotChunk))
		slots.chunks.Store(&grown)
	}
	slots.serial = slots.serial%(1<<31-1) + 1
	atomic.StoreInt64(&o.Number, int64(slots.serial)<<slotBits|int64(slot))
	(*slots.chunks.Load())[slot/chunkSize][slot%chunkSize].Store(o)
	return int(o.Number)
}

// DropNumber gives up the object's Fortran-style handle, if it has one.
func (o *Object) DropNumber() {
	number := atomic.LoadInt64(&o.Number)
	if number>>slotBits == 0 {
		return
	}
	slots.Lock()
	defer slots.Unlock()
	if slot := uint32(number); (*slots.chunks.Load())[slot/chunkSize][slot%chunkSize].CompareAndSwap(o, nil) {
		slots.free = append(slots.free, slot)
		atomic.StoreInt64(&o.Number, 0)
	}
}

// Numbered returns the handle that an integer stands for. Zero is null, and a
// number that names nothing gives a handle that every call refuses.
func Numbered(k Kind, number int) Handle {
	var o *Object
	if uint(number) < uint(len(predefinedHandles)) {
		o = k.predefinedByNumber()[number]
		if o == nil && (number == 0 || number == numberOfNull[k]) {
			return Handle{}
		}
	} else if slot, chunks := uint32(number), *slots.chunks.Load(); int(slot/chunkSize) < len(chunks) {
		o = chunks[slot/chunkSize][slot%chunkSize].Load()
		if o != nil && atomic.LoadInt64(&o.Number) != int64(number) {
			o = nil
		}
	}
	if o == nil || o.Kind != k {
		o = &noObject[k].Object
	}
	return Handle{o}
}
