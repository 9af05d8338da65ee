package libmpi

import (
	"runtime"
	"unsafe"
)

const (
	inlineWords = 512
	// keptWords bounds the spill area that a pooled call keeps between uses.
	keptWords = 1 << 17
	// asyncWords is enough for all the arrays of a collective on a small group.
	asyncWords = 64
)

// scratch is memory for the arrays and strings that are translated for a call.
type scratch struct {
	used  int // words of frame.inline
	spill []int64
	free  []int64 // what is left of the chunk in use
	// pinner holds the spill area for one call.
	pinner runtime.Pinner
}

// words returns n words, not cleared, that the library may use for as long as it
// may use the call's buffers. Their address is never null.
func (c *Call) words(n int) []int64 {
	if start := c.used; n < inlineWords-start && !c.Proc.Async {
		c.used += n + 1
		return c.inline[start:][:n]
	}
	return c.spilledWords(n)
}

func (c *Call) spilledWords(n int) []int64 {
	size := max(n, 1)
	if size > len(c.free) {
		c.refill(size)
	}
	words := c.free[:n:size]
	c.free = c.free[size:]
	return words
}

func (c *Call) refill(size int) {
	c.needsCleanup = true
	if c.Proc.Async {
		p := c.Pins.New()
		c.free = p.Words
		if size > len(c.free) {
			c.free = make([]int64, max(size, asyncWords))
		}
		if len(c.free) == asyncWords {
			p.Words = c.free
		}
		p.Add(unsafe.Pointer(&c.free[0]))
		c.Pins.Held = append(c.Pins.Held, p)
		return
	}
	// Doubling lets the next such call fit all its arrays in one chunk.
	if c.free != nil || size > len(c.spill) {
		c.spill = make([]int64, max(size, 2*min(len(c.spill), keptWords)))
	}
	c.free = c.spill
	c.pinner.Pin(&c.spill[0])
}

func (c *Call) releaseScratch() {
	if c.free == nil {
		return
	}
	c.free = nil
	c.pinner.Unpin()
	if len(c.spill) > keptWords {
		c.spill = nil
	}
}

// Array makes argument i an array of n elements in scratch memory, not cleared.
func Array[T any](c *Call, i, n int) []T {
	var zero T
	start := unsafe.Pointer(unsafe.SliceData(c.words((n*int(unsafe.Sizeof(zero)) + 7) / 8)))
	c.Arg[i] = uintptr(start)
	return unsafe.Slice((*T)(start), n)
}

// ArrayAt is the array that argument i points to.
func ArrayAt[T any](c *Call, i, n int) []T { return unsafe.Slice(PointerTo[T](c.Arg[i]), n) }

// ScratchLike returns a buffer in scratch memory with the count and datatype of b. It uses argument i.
func (c *Call) ScratchLike(i int, b Buffer) Buffer {
	t := c.TypeOf(b)
	if t == nil || !c.Holds(b, t, 0, b.count) || b.bounds == Unbounded && b.ptr == nil {
		return Buffer{}
	}
	low, high, _ := t.Span(0, b.count)
	if low < 0 {
		return Buffer{}
	}
	return Buffer{unsafe.Pointer(unsafe.SliceData(Array[byte](c, i, high))), b.count, high, t}
}
