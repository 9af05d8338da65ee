package codec

import (
	"bytes"
	"reflect"
	"time"
	"unsafe"
)

// A comparer finds what a type's own methods have lost of a value. Unlike reflect.DeepEqual
// it takes NaN for NaN, an empty slice or map for a nil one, and a time for its instant.
type comparer map[[2]place]bool // the pairs that it has met, as values may have cycles

// lostField names a field in which two structs differ, if there is one. Both are addressable.
func (met comparer) lostField(a, b reflect.Value, hiddenToo bool) string {
	for field := range a.Type().Fields() {
		if field.Name == "_" || !hiddenToo && hidden(field) {
			continue
		}
		// A field that is reached through its address can be read even if it is unexported.
		of := func(v reflect.Value) reflect.Value {
			return reflect.NewAt(field.Type, unsafe.Add(addressOf(v), field.Offset)).Elem()
		}
		if !met.same(of(a), of(b)) {
			return field.Name
		}
	}
	return ""
}

func (met comparer) same(a, b reflect.Value) bool {
	t := a.Type()
	switch kind := t.Kind(); {
	case t != b.Type():
		return false
	case isLock(t):
		return true
	case kind >= reflect.Bool && kind <= reflect.Complex128:
		return bytes.Equal(memory(addressOf(a), int(t.Size())), memory(addressOf(b), int(t.Size())))
	case kind == reflect.String:
		return a.String() == b.String()
	case t == reflect.TypeFor[time.Time]():
		return (*time.Time)(addressOf(a)).Equal(*(*time.Time)(addressOf(b)))
	case kind == reflect.Struct:
		return marshalAlike(a, b) || met.lostField(a, b, true) == ""
	case kind == reflect.Array:
		return met.sameElements(a, b)
	case kind == reflect.Slice:
		return a.Len() == b.Len() && (met.before(a, b, a.Len()) || met.sameElements(a, b))
	case kind == reflect.Map:
		return a.Len() == b.Len() && (met.before(a, b, 0) || met.sameEntries(a, b))
	case a.IsNil() || b.IsNil():
		return a.IsNil() == b.IsNil()
	case kind == reflect.Pointer:
		return met.before(a, b, 0) || met.same(a.Elem(), b.Elem())
	case kind == reflect.Interface:
		return met.same(addressable(a.Elem()), addressable(b.Elem()))
	}
	return true // a function or a channel that was made anew
}

func (met comparer) before(a, b reflect.Value, length int) bool {
	pair := [2]place{{address: a.UnsafePointer(), length: length}, {address: b.UnsafePointer()}}
	seen := met[pair]
	met[pair] = true
	return seen
}

func (met comparer) sameElements(a, b reflect.Value) bool {
	for k := range a.Len() {
		if !met.same(a.Index(k), b.Index(k)) {
			return false
		}
	}
	return true
}

func (met comparer) sameEntries(a, b reflect.Value) bool {
	for key, item := range a.Seq2() {
		if other := b.MapIndex(key); !other.IsValid() || !met.same(addressable(item), addressable(other)) {
			return false
		}
	}
	return true
}

// marshalAlike allows for types, such as big.Rat, that hold one value in several ways.
func marshalAlike(a, b reflect.Value) bool {
	m := methodsOf(a.Type())
	if m == nil || m.forPeople {
		return false
	}
	first, err1 := m.marshal(a.Addr().Interface())
	second, err2 := m.marshal(b.Addr().Interface())
	return err1 == nil && err2 == nil && bytes.Equal(first, second)
}

func addressable(v reflect.Value) reflect.Value {
	room := reflect.New(v.Type()).Elem()
	room.Set(v)
	return room
}
