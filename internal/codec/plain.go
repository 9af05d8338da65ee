package codec

import (
	"reflect"
	"sync"
	"unsafe"
)

// plain reports whether values of t hold no pointers, and so travel as they lie in memory.
func plain(t reflect.Type) bool {
	switch kind := t.Kind(); {
	case t.Size() == 0:
		return true
	case kind == reflect.Array:
		return plain(t.Elem())
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if !plain(field.Type) {
				return false
			}
		}
		return true
	default:
		return kind >= reflect.Bool && kind <= reflect.Complex128
	}
}

func isBool(t reflect.Type) bool { return t.Kind() == reflect.Bool }

// isLock reports whether t's state is that of the sender's goroutines, which no receiver could release.
func isLock(t reflect.Type) bool {
	return t.ConvertibleTo(reflect.TypeFor[sync.Mutex]()) || t.ConvertibleTo(reflect.TypeFor[sync.RWMutex]()) ||
		t.ConvertibleTo(reflect.TypeFor[sync.WaitGroup]())
}

// A layout knows the bytes of a plain type that cannot simply be copied.
type layout struct {
	bools, locks *pattern
	// noise is what may differ between equal values: padding and locks.
	noise *pattern
}

func layoutOf(t reflect.Type) layout {
	return layout{patternOf(t, isBool, false), patternOf(t, isLock, false), patternOf(t, isLock, true)}
}

// admit makes values that have arrived fit for Go, and reports whether it could. Compiled
// code takes a bool for 0 or 1, even as an index.
func (l layout) admit(values []byte) bool {
	var bits byte
	l.bools.each(values, func(bools []byte) {
		for _, b := range bools {
			bits |= b
		}
	})
	l.locks.each(values, zero)
	return bits <= 1
}

func zero(b []byte) { clear(b) }

// A pattern picks the same bytes out of each of a row of values. Nil picks none.
type pattern struct {
	stride int
	// Without parts it picks all.
	parts []part
}

type part struct {
	from, to int
	*pattern
}

// patternOf picks the values of some types within a plain type, and perhaps its padding.
func patternOf(t reflect.Type, picks func(reflect.Type) bool, padding bool) *pattern {
	all := new(pattern)
	switch {
	case t.Size() == 0:
		return nil
	case picks(t):
		return all
	case t.Kind() == reflect.Array:
		return patternOf(t.Elem(), picks, padding)
	case t.Kind() != reflect.Struct:
		return nil
	}
	p, end := &pattern{stride: int(t.Size())}, 0
	padTo := func(offset int) {
		if padding && end < offset {
			p.parts = append(p.parts, part{end, offset, all})
		}
	}
	for field := range t.Fields() {
		if field.Name == "_" {
			continue
		}
		padTo(int(field.Offset))
		end = int(field.Offset + field.Type.Size())
		if inner := patternOf(field.Type, picks, padding); inner != nil {
			p.parts = append(p.parts, part{int(field.Offset), end, inner})
		}
	}
	if padTo(p.stride); p.parts == nil {
		return nil
	}
	return p
}

func (p *pattern) each(values []byte, visit func([]byte)) {
	if p != nil {
		p.walk(values, visit)
	}
}

func (p *pattern) walk(values []byte, visit func([]byte)) {
	if p.parts == nil {
		visit(values)
		return
	}
	for ; len(values) > 0; values = values[p.stride:] {
		for _, part := range p.parts {
			part.walk(values[part.from:part.to], visit)
		}
	}
}

func (e *encoder) plain(l *layout, values []byte) {
	if e.bytes(values); e.canonical {
		l.noise.each(e.out[len(e.out)-len(values):], zero)
	}
}

func (c *coder) forMemory(t reflect.Type) {
	size, l := int(t.Size()), layoutOf(t)
	c.encode = func(e *encoder, p unsafe.Pointer) { e.plain(&l, memory(p, size)) }
	c.decode = func(d *decoder, p unsafe.Pointer) {
		if copy(memory(p, size), d.take(size)); !l.admit(memory(p, size)) {
			panic(errDamaged)
		}
	}
	if size == 8 && l == (layout{}) && t.Align() == 8 { // most fields
		c.encode = func(e *encoder, p unsafe.Pointer) { e.word(*(*uint64)(p)) }
		c.decode = func(d *decoder, p unsafe.Pointer) { *(*uint64)(p) = d.word() }
	}
}

func (c *coder) forPlainSlice(element reflect.Type) {
	stride, l := int(element.Size()), layoutOf(element)
	c.encode = func(e *encoder, p unsafe.Pointer) {
		s := (*sliceHeader)(p)
		e.length(s.len, s.data == nil)
		e.plain(&l, memory(s.data, s.len*stride))
	}
	c.decode = func(d *decoder, p unsafe.Pointer) {
		if n, isNil := d.length(stride); !isNil {
			elements := alignedCopy(d.take(n * stride))
			if !l.admit(elements) {
				panic(errDamaged)
			}
			*(*sliceHeader)(p) = sliceHeader{unsafe.Pointer(unsafe.SliceData(elements)), n, n}
		}
	}
}
