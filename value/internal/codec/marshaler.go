package codec

import (
	"bytes"
	"encoding"
	"reflect"
	"time"
	"unsafe"
)

// A marshaler is a way in which a struct encodes itself. Its functions take a pointer to one.
type marshaler struct {
	method    string
	both      reflect.Type
	marshal   func(any) ([]byte, error)
	unmarshal func(any, []byte) error
}

func newMarshaler[Both any](method string, marshal func(Both) ([]byte, error), unmarshal func(Both, []byte) error) *marshaler {
	return &marshaler{
		method, reflect.TypeFor[Both](),
		func(v any) ([]byte, error) { return marshal(v.(Both)) },
		func(v any, b []byte) error { return unmarshal(v.(Both), b) },
	}
}

type (
	binaryMethods interface {
		encoding.BinaryMarshaler
		encoding.BinaryUnmarshaler
	}
	gobMethods interface {
		GobEncode() ([]byte, error)
		GobDecode([]byte) error
	}
	textMethods interface {
		encoding.TextMarshaler
		encoding.TextUnmarshaler
	}
)

var marshalers = []*marshaler{
	newMarshaler("MarshalBinary", binaryMethods.MarshalBinary, binaryMethods.UnmarshalBinary),
	newMarshaler("GobEncode", gobMethods.GobEncode, gobMethods.GobDecode),
	newMarshaler("MarshalText", textMethods.MarshalText, textMethods.UnmarshalText),
}

// marshalerOf returns the way in which a struct with pointers encodes itself, if it does.
func marshalerOf(t reflect.Type) *marshaler {
	if t.Kind() != reflect.Struct || plain(t) {
		return nil
	}
	for _, m := range marshalers {
		if reflect.PointerTo(t).Implements(m.both) && !embeds(t, m.method) {
			return m
		}
	}
	return nil
}

// embeds reports whether t may have a method from an embedded field, where it would
// drop the other fields. Reflection cannot tell that from a method of t's own.
func embeds(t reflect.Type, method string) bool {
	for field := range t.Fields() {
		_, byValue := field.Type.MethodByName(method)
		_, byPointer := reflect.PointerTo(field.Type).MethodByName(method)
		if field.Anonymous && (byValue || byPointer) {
			return true
		}
	}
	return false
}

func (c *coder) forMarshaler(t reflect.Type, m *marshaler) {
	if t == reflect.TypeFor[time.Time]() {
		c.encode, c.decode = encodeTime, decodeTime
		return
	}
	c.encode = func(e *encoder, p unsafe.Pointer) {
		b, err := m.marshal(reflect.NewAt(t, p).Interface())
		if err != nil {
			panic(err)
		}
		e.number(len(b))
		e.bytes(b)
	}
	c.decode = func(d *decoder, p unsafe.Pointer) {
		// The method may keep its argument, and the message's memory is reused.
		if err := m.unmarshal(reflect.NewAt(t, p).Interface(), bytes.Clone(d.take(d.number()))); err != nil {
			panic(err)
		}
	}
}
