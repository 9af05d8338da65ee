package codec

import (
	"math"
	"reflect"
	"sync"
	"unsafe"
)

func (c *coder) forMap(t reflect.Type, key, item *coder) {
	if forCommon := commonMaps[[2]reflect.Type{t.Key(), t.Elem()}]; forCommon != nil {
		forCommon(c, key.least+item.least)
		return
	}
	// An entry is room for one key and item on their way in or out of a map.
	type entry struct{ key, item reflect.Value }
	entries := sync.Pool{New: func() any { return &entry{reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()} }}
	reset := func(room *entry) { room.key.SetZero(); room.item.SetZero() }

	c.encode = func(e *encoder, p unsafe.Pointer) {
		m := reflect.NewAt(t, p).Elem()
		if e.length(m.Len(), m.IsNil()); m.Len() == 0 {
			return
		}
		at, room := place{address: m.UnsafePointer(), coder: c}, entries.Get().(*entry)
		e.enter(at)
		for pairs := m.MapRange(); pairs.Next(); {
			room.key.SetIterKey(pairs)
			room.item.SetIterValue(pairs)
			key.encode(e, addressOf(room.key))
			item.encode(e, addressOf(room.item))
		}
		e.leave(at)
		reset(room)
		entries.Put(room)
	}
	c.decode = func(d *decoder, p unsafe.Pointer) {
		n, isNil := d.length(key.least + item.least)
		if isNil {
			return
		}
		if key.least == 0 && n > 1 {
			panic(errDamaged)
		}
		m := reflect.MakeMapWithSize(t, n)
		*(*unsafe.Pointer)(p) = m.UnsafePointer()
		if n == 0 {
			return
		}
		room := entries.Get().(*entry)
		d.descend()
		for range n {
			key.decode(d, addressOf(room.key))
			item.decode(d, addressOf(room.item))
			m.SetMapIndex(room.key, room.item)
			reset(room)
		}
		d.depth--
		entries.Put(room)
	}
}

func addressOf(v reflect.Value) unsafe.Pointer { return unsafe.Pointer(v.UnsafeAddr()) }

// commonMaps code the usual maps, by key and item type, without reflection. The bytes are the same.
var commonMaps = map[[2]reflect.Type]func(c *coder, least int){}

// A scalar codes a key or item of a common map.
type scalar[T any] struct {
	put func(*encoder, T)
	get func(*decoder) T
}

func init() {
	strings := scalar[string]{(*encoder).string, (*decoder).string}
	ints := scalar[int]{
		func(e *encoder, n int) { e.word(uint64(n)) },
		func(d *decoder) int { return int(d.word()) },
	}
	floats := scalar[float64]{
		func(e *encoder, x float64) { e.word(math.Float64bits(x)) },
		func(d *decoder) float64 { return math.Float64frombits(d.word()) },
	}
	addCommonMap(strings, strings)
	addCommonMap(strings, ints)
	addCommonMap(strings, floats)
	addCommonMap(ints, strings)
	addCommonMap(ints, ints)
	addCommonMap(ints, floats)
}

func addCommonMap[K comparable, V any](key scalar[K], item scalar[V]) {
	commonMaps[[2]reflect.Type{reflect.TypeFor[K](), reflect.TypeFor[V]()}] = func(c *coder, least int) {
		c.encode = func(e *encoder, p unsafe.Pointer) {
			m := *(*map[K]V)(p)
			e.length(len(m), m == nil)
			left := len(m)
			for k, v := range m {
				key.put(e, k)
				item.put(e, v)
				// To find that there are no more costs as much as an entry.
				if left--; left == 0 {
					break
				}
			}
		}
		c.decode = func(d *decoder, p unsafe.Pointer) {
			if n, isNil := d.length(least); !isNil {
				m := make(map[K]V, n)
				for range n {
					k := key.get(d)
					m[k] = item.get(d)
				}
				*(*map[K]V)(p) = m
			}
		}
	}
}
