package codec

import (
	"encoding/binary"
	"fmt"
	"reflect"
)

// describe spells out all that two programs must agree on to exchange values of
// t: names, fields and layout. It fails if the values would not arrive whole.
func describe(t reflect.Type) ([]byte, error) {
	d := describer{text: binary.NativeEndian.AppendUint16(nil, 1), seen: map[reflect.Type]int{}}
	err := d.add(t, t.String())
	return d.text, err
}

type describer struct {
	text []byte
	seen map[reflect.Type]int
}

func (d *describer) add(t reflect.Type, path string) error {
	if number, ok := d.seen[t]; ok {
		d.text = fmt.Appendf(d.text, "#%d;", number)
		return nil
	}
	d.seen[t] = len(d.seen)
	d.text = fmt.Appendf(d.text, "%q %q %v %d;", t.PkgPath(), t.String(), t.Kind(), t.Size())
	if _, special := standard[t]; special || isLock(t) {
		return nil
	}
	if m := marshalerOf(t); m != nil {
		d.text = append(d.text, m.method...)
		return nil
	}
	switch t.Kind() {
	case reflect.Chan, reflect.Func, reflect.UnsafePointer:
		return fmt.Errorf("%s is a %v", path, t.Kind())
	case reflect.Struct:
		return d.addFields(t, path)
	case reflect.Map:
		if err := d.add(t.Key(), "a key of "+path); err != nil {
			return err
		}
		fallthrough
	case reflect.Array, reflect.Slice:
		if t.Size() > 0 {
			return d.add(t.Elem(), path+"[…]")
		}
	case reflect.Pointer:
		return d.add(t.Elem(), path)
	}
	return nil
}

func (d *describer) addFields(t reflect.Type, path string) error {
	for field := range t.Fields() {
		path := path + "." + field.Name
		if hidden(field) && !plain(t) {
			return fmt.Errorf("%s is unexported; export it, or give %v its own MarshalBinary and UnmarshalBinary", path, t)
		}
		d.text = fmt.Appendf(d.text, "%s@%d ", field.Name, field.Offset)
		if err := d.add(field.Type, path); err != nil {
			return err
		}
	}
	d.text = append(d.text, '}')
	return nil
}

// hidden reports whether a field holds state that its package keeps to itself. The
// fields of an embedded struct speak for themselves.
func hidden(field reflect.StructField) bool {
	t := field.Type
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	embedded := field.Anonymous && t.Kind() == reflect.Struct
	return !field.IsExported() && !embedded && field.Name != "_" && field.Type.Size() > 0
}
