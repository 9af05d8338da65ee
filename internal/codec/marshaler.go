package codec

import (
	"bytes"
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// A marshaler is a way in which a struct encodes itself. Its functions take a pointer to one.
type marshaler struct {
	method string
	// forPeople says that the form may be meant for display, and so says nothing of what matters.
	forPeople bool
	both      reflect.Type
	marshal   func(any) ([]byte, error)
	unmarshal func(any, []byte) error
}

func newMarshaler[Both any](method string, marshal func(Both) ([]byte, error), unmarshal func(Both, []byte) error) *marshaler {
	return &marshaler{
		method, method == "MarshalText", reflect.TypeFor[Both](),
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

// marshalerOf returns the methods that carry a struct, unless its fields are sure to do.
func marshalerOf(t reflect.Type) *marshaler {
	if m := methodsOf(t); m != nil && !fieldsTravel(t, []reflect.Type{t}) {
		return m
	}
	return nil
}

func fieldsTravel(t reflect.Type, within []reflect.Type) bool {
	for field := range t.Fields() {
		if hidden(field) || !travels(field.Type, within) {
			return false
		}
	}
	return true
}

// travels reports whether every value of t can be sent. Those of an interface may be
// unregistered, and those of a type that lies within itself may have cycles.
func travels(t reflect.Type, within []reflect.Type) bool {
	if slices.Contains(within, t) {
		return false
	}
	within = append(within, t)
	if _, special := standard[t]; special || plain(t) || methodsOf(t) != nil || t == reflect.TypeFor[error]() {
		return true
	}
	switch t.Kind() {
	case reflect.Struct:
		return fieldsTravel(t, within)
	case reflect.Map:
		return travels(t.Key(), within) && travels(t.Elem(), within)
	case reflect.Array, reflect.Slice, reflect.Pointer:
		return travels(t.Elem(), within)
	}
	return t.Kind() == reflect.String
}

// methodsOf returns the way in which a struct with pointers encodes itself, if it does.
func methodsOf(t reflect.Type) *marshaler {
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
	// A binary form speaks for the unexported fields. All else is tried at the sender.
	tried := m.forPeople
	for field := range t.Fields() {
		tried = tried || !hidden(field)
	}
	c.encode = func(e *encoder, p unsafe.Pointer) {
		v := reflect.NewAt(t, p)
		b, err := m.marshal(v.Interface())
		if err == nil && tried {
			err = m.try(v, b)
		}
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

// try checks that the form of what v points to gives it back.
func (m *marshaler) try(v reflect.Value, form []byte) error {
	t := v.Type().Elem()
	back := reflect.New(t)
	if err := m.unmarshal(back.Interface(), bytes.Clone(form)); err != nil {
		return fmt.Errorf("%v cannot read what its %s wrote: %w", t, m.method, err)
	}
	if lost := (comparer{}).lostField(v.Elem(), back.Elem(), m.forPeople); lost != "" {
		return fmt.Errorf("the %s of %v loses its field %s; give it a MarshalBinary and UnmarshalBinary that keep all that matters", m.method, t, lost)
	}
	return nil
}
