package typemap

import (
	"cmp"
	"slices"
	"sync/atomic"
)

// A Map is the type map of a datatype. It does not change once it is shared.
type Map struct {
	// Size counts the bytes of data, which lie from Low up to High. Empty blocks do not count.
	Size, Low, High int
	// Extent is the distance from one element to the next.
	Extent int
	// Handle is the library's, for a predefined datatype.
	Handle uintptr
	// Basic is the predefined datatype that all the data has, or nil.
	Basic *Map
	// Kinds holds the kinds of number among the data.
	Kinds Kinds
	// Paired says that a number and an index, such as MPI_DOUBLE_INT, are among the data.
	Paired bool

	// Unspaced says that the library does not keep to Extent, so there can be only one element.
	Unspaced bool

	parts []Part
	// element is a leaf that all the others are like, or nil.
	element *Map
	class   Class
	// dense says that the data fills its bounds, in order.
	dense     bool
	signature Signature
	id        uint64
}

// A Part is Count copies of a map, the first at Offset and each Stride bytes after the last.
type Part struct {
	Offset, Count, Stride int
	Of                    *Map
}

// Block is the part of count elements of m from a byte offset.
func (m *Map) Block(offset, count int) Part { return Part{offset, count, m.Extent, m} }

func (p Part) empty() bool { return p.Count <= 0 || p.Of.Size == 0 }

// Bounds returns the first byte of a part's data, and the one after its last.
func (p Part) Bounds() (low, high int) {
	if p.empty() {
		return 0, 0
	}
	last := (p.Count - 1) * p.Stride
	return p.Offset + p.Of.Low + min(last, 0), p.Offset + p.Of.High + max(last, 0)
}

func (p Part) dense() bool { return p.Of.dense && (p.Count == 1 || p.Stride == p.Of.Size) }

var lastID atomic.Uint64

// Leaf returns the map of a predefined datatype.
func Leaf(handle uintptr, class Class, size int) *Map {
	m := &Map{Size: size, High: size, Extent: size, Handle: handle, class: class, dense: true, id: lastID.Add(1)}
	m.Basic, m.element = m, m
	m.Kinds, m.signature = describe(class, size)
	return m
}

// Opaque returns the map of a datatype of which only the size and the bounds are known.
func Opaque(size, low, high, extent int) *Map {
	return &Map{Size: size, Low: low, High: high, Extent: extent, Kinds: unknown, dense: size == high-low, id: lastID.Add(1)}
}

// Pair returns the map of a predefined datatype of a value and an index.
func Pair(handle uintptr, value, index *Map, indexOffset, extent int) *Map {
	m := New(extent, value.Block(0, 1), index.Block(indexOffset, 1))
	m.Handle, m.Basic, m.Paired = handle, m, value != index
	return m
}

// New returns the map of some parts, in order. It keeps the slice.
func New(extent int, parts ...Part) *Map {
	m := &Map{Extent: extent, parts: slices.DeleteFunc(parts, Part.empty), dense: true, signature: noData, id: lastID.Add(1)}
	for k, p := range m.parts {
		low, high := p.Bounds()
		if k == 0 {
			m.Low, m.High, m.Basic, m.element = low, low, p.Of.Basic, p.Of.element
		}
		if m.Basic != p.Of.Basic {
			m.Basic = nil
		}
		if !alike(m.element, p.Of.element) {
			m.element = nil
		}
		m.dense = m.dense && p.dense() && low == m.High
		m.Size, m.Low, m.High = m.Size+p.Count*p.Of.Size, min(m.Low, low), max(m.High, high)
		m.Kinds, m.Paired = m.Kinds|p.Of.Kinds, m.Paired || p.Of.Paired
		m.signature = m.signature.then(p.Of.signature.times(p.Count))
	}
	// Two names for the same numbers are one basic type.
	m.Basic = cmp.Or(m.Basic, m.element)
	return m
}

func alike(a, b *Map) bool { return a != nil && b != nil && a.class == b.class && a.Size == b.Size }

// Gapless reports whether elements of m follow one another from offset zero, with no byte left out.
func (m *Map) Gapless() bool { return m.dense && m.Low == 0 && m.Size == m.Extent }

// Runs yields the stretches of bytes that a part covers, in the order of its data.
// It stops once yield returns false, and reports whether it came to the end.
func (p Part) Runs(yield func(low, high int) bool) bool {
	if p.empty() {
		return true
	}
	if p.dense() || p.Of.parts == nil && !p.Of.dense {
		return yield(p.Bounds())
	}
	for k := range p.Count {
		at := p.Offset + k*p.Stride
		if p.Of.dense {
			if !yield(at+p.Of.Low, at+p.Of.High) {
				return false
			}
			continue
		}
		for _, inner := range p.Of.parts {
			inner.Offset += at
			if !inner.Runs(yield) {
				return false
			}
		}
	}
	return true
}

// Head returns the blocks of predefined datatypes that hold the first bytes of one element
// of m. A predefined element that those end within is left out.
func (m *Map) Head(bytes int) (blocks []Part) {
	var walk func(p Part) bool
	walk = func(p Part) bool {
		if p.Of.Handle != 0 && (p.Count == 1 || p.Stride == p.Of.Extent) {
			count := min(p.Count, bytes/p.Of.Size)
			blocks, bytes = append(blocks, p.Of.Block(p.Offset, count)), bytes-count*p.Of.Size
			return count == p.Count
		}
		for k := range p.Count {
			at := p.Offset + k*p.Stride
			if p.Of.Handle != 0 {
				if !walk(p.Of.Block(at, 1)) {
					return false
				}
				continue
			}
			if p.Of.parts == nil {
				return false
			}
			for _, inner := range p.Of.parts {
				inner.Offset += at
				if !walk(inner) {
					return false
				}
			}
		}
		return true
	}
	if m.Size > 0 {
		walk(m.Block(0, 1))
	}
	return slices.DeleteFunc(blocks, Part.empty)
}
