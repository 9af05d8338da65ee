package bools

import (
	"reflect"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi/typemap"
)

// A Layout says where the bools of a Go type lie.
type Layout struct {
	size  int
	spans []span
}

type span struct{ low, high int }

// LayoutOf returns nil for a type without bools.
func LayoutOf(t reflect.Type) *Layout {
	for t.Kind() == reflect.Array && t.Len() > 0 {
		t = t.Elem()
	}
	l := &Layout{size: int(t.Size())}
	l.add(t, 0)
	if len(l.spans) == 0 {
		return nil
	}
	return l
}

func (l *Layout) add(t reflect.Type, offset int) {
	switch t.Kind() {
	case reflect.Bool:
		if last := len(l.spans) - 1; last >= 0 && l.spans[last].high == offset {
			l.spans[last].high++
		} else {
			l.spans = append(l.spans, span{offset, offset + 1})
		}
	case reflect.Struct:
		for field := range t.Fields() {
			l.add(field.Type, offset+int(field.Offset))
		}
	case reflect.Array:
		if LayoutOf(t.Elem()) == nil {
			return
		}
		for k := range t.Len() {
			l.add(t.Elem(), offset+k*int(t.Elem().Size()))
		}
	default:
	}
}

// Normalize makes valid the bools from byte low up to high of the elements at memory. l may be nil.
func (l *Layout) Normalize(memory unsafe.Pointer, low, high int) {
	if l == nil {
		return
	}
	if l.spans[0] == (span{0, l.size}) {
		normalize(unsafe.Slice((*byte)(unsafe.Add(memory, low)), high-low))
		return
	}
	for element := low - low%l.size; element < high; element += l.size {
		for _, s := range l.spans {
			if from, to := max(element+s.low, low), min(element+s.high, high); from < to {
				normalize(unsafe.Slice((*byte)(unsafe.Add(memory, from)), to-from))
			}
		}
	}
}

// normalize writes only what is invalid, so the memory may be a send buffer that others are using.
//
//go:norace
func normalize(bytes []byte) {
	for len(bytes) > 0 {
		if len(bytes) >= 8 && *(*uint64)(unsafe.Pointer(&bytes[0]))&^0x0101010101010101 == 0 {
			bytes = bytes[8:]
			continue
		}
		if bytes[0] > 1 {
			bytes[0] = 1
		}
		bytes = bytes[1:]
	}
}

// A Region is the part of some elements that the library may write.
type Region struct {
	Memory unsafe.Pointer
	Layout *Layout
	Part   typemap.Part
}

// Regions are those of a call, or of what outlives it.
type Regions []Region

// Normalize makes all their bools valid.
func (regions Regions) Normalize() {
	for _, r := range regions {
		r.Part.Runs(func(low, high int) bool {
			r.Layout.Normalize(r.Memory, low, high)
			return true
		})
	}
}
