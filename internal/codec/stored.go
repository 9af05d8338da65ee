package codec

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// The stored form of a value is its nested payload, in which equal values have equal
// bytes: padding and locks are zero, and a map's entries are sorted. Files hold it, so a
// change to it or to the fingerprints needs a new StoredVersion. A test holds both still.

// StoredVersion is the version of the stored form.
const StoredVersion = 1

// Fingerprint identifies the type by its names, fields and layout.
func (t *Type) Fingerprint() uint64 { return t.fingerprint }

// Store returns the stored form of v, whose Type is t.
func Store[T any](t *Type, v T) ([]byte, error) {
	if t.refusal != nil {
		return nil, t.refusal
	}
	stored, err := encode(t.coder, nil, unsafe.Pointer(&v), true)
	if err != nil {
		return nil, fmt.Errorf("%w: %v: %w", ErrUnsendable, t.goType, err)
	}
	return stored, nil
}

// Load is the reverse of [Store].
func Load[T any](t *Type, stored []byte) (T, error) { return decodeNested[T](t, stored) }

// sortWhenCanonical makes the coder of a map write the entries of the stored form in the order of their keys' bytes.
func (c *coder) sortWhenCanonical(t reflect.Type, key, item *coder) {
	type entry struct {
		order     []byte
		key, item unsafe.Pointer
	}
	unsorted := c.encode
	c.encode = func(e *encoder, p unsafe.Pointer) {
		if !e.canonical {
			unsorted(e, p)
			return
		}
		m := reflect.NewAt(t, p).Elem()
		at := place{address: m.UnsafePointer(), coder: c}
		e.enter(at)
		entries := make([]entry, 0, m.Len())
		for k, v := range m.Seq2() {
			alone, k := encoder{canonical: true, depth: e.depth}, addressOf(addressable(k))
			key.encode(&alone, k)
			entries = append(entries, entry{alone.out, k, addressOf(addressable(v))})
		}
		slices.SortFunc(entries, func(a, b entry) int { return bytes.Compare(a.order, b.order) })
		e.length(m.Len(), m.IsNil())
		for _, entry := range entries {
			key.encode(e, entry.key)
			item.encode(e, entry.item)
		}
		e.leave(at)
	}
}
