package codec

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"slices"
	"sync"
	"time"
	"unsafe"
)

// registered holds the types that interfaces may hold. Go cannot find a type by its name.
var registered sync.Map // of fingerprint to *Type

// Register lets values of type T travel inside interfaces.
func Register[T any]() error {
	t := For[T]()
	if t.refusal != nil {
		return t.refusal
	}
	if other, _ := registered.LoadOrStore(t.fingerprint, t); other != t {
		return fmt.Errorf("two types named %v are defined alike, and a receiver could not tell them apart", t.goType)
	}
	return nil
}

// registerBasics waits for the first interface, so that other programs do not pay for it.
var registerBasics sync.Once

func registerWithContainers[T any]() {
	_, _, _ = Register[T](), Register[[]T](), Register[map[string]T]()
}

func lookUp(fingerprint uint64) *Type {
	registerBasics.Do(func() {
		for _, register := range []func(){
			registerWithContainers[bool], registerWithContainers[string], registerWithContainers[any],
			registerWithContainers[int], registerWithContainers[int8], registerWithContainers[int16],
			registerWithContainers[int32], registerWithContainers[int64],
			registerWithContainers[uint], registerWithContainers[uint8], registerWithContainers[uint16],
			registerWithContainers[uint32], registerWithContainers[uint64],
			registerWithContainers[float32], registerWithContainers[float64],
			registerWithContainers[complex64], registerWithContainers[complex128],
			registerWithContainers[time.Time], registerWithContainers[time.Duration],
		} {
			register()
		}
	})
	found, _ := registered.Load(fingerprint)
	t, _ := found.(*Type)
	return t
}

var errUnregistered = errors.New("an interface holds a type that the receiver has not registered")

func (c *coder) forInterface(t reflect.Type) {
	c.encode = func(e *encoder, p unsafe.Pointer) {
		held := reflect.NewAt(t, p).Elem().Elem()
		if e.length(0, !held.IsValid()); !held.IsValid() {
			return
		}
		dynamic := typeOf(held.Type())
		if dynamic.refusal != nil {
			panic(dynamic.refusal)
		}
		if lookUp(dynamic.fingerprint) != dynamic {
			panic(fmt.Errorf("an interface holds a %v; call value.Register[%[1]v] on every rank", held.Type()))
		}
		e.word(dynamic.fingerprint)
		e.descend()
		dynamic.encode(e, addressOf(addressable(held)))
		e.depth--
	}
	c.decode = func(d *decoder, p unsafe.Pointer) {
		if d.number() == 0 {
			return
		}
		dynamic := lookUp(d.word())
		if dynamic == nil {
			panic(errUnregistered)
		}
		if !dynamic.goType.Implements(t) {
			panic(errDamaged)
		}
		d.claim(1, dynamic.least)
		room := reflect.New(dynamic.goType)
		d.descend()
		dynamic.decode(d, room.UnsafePointer())
		d.depth--
		reflect.NewAt(t, p).Elem().Set(room.Elem())
	}
}

// Portable turns an error of an unregistered type into one of a registered type. Package value sets it.
var Portable func(error) error

// sentinels arrive as themselves, since programs compare them with ==. Their numbers are stored.
var sentinels = []error{
	io.EOF, io.ErrUnexpectedEOF, context.Canceled, context.DeadlineExceeded, errors.ErrUnsupported,
	fs.ErrInvalid, fs.ErrPermission, fs.ErrExist, fs.ErrNotExist, fs.ErrClosed,
}

// forError writes the number of a sentinel, from 1, or else 0 and an interface.
func (c *coder) forError() {
	var other coder
	other.forInterface(reflect.TypeFor[error]())
	c.encode = func(e *encoder, p unsafe.Pointer) {
		err := *(*error)(p)
		number := 1 + slices.Index(sentinels, err)
		if e.number(number); number > 0 {
			return
		}
		if err != nil {
			if t := typeOf(reflect.TypeOf(err)); t.refusal != nil || lookUp(t.fingerprint) != t {
				err = Portable(err)
			}
		}
		other.encode(e, unsafe.Pointer(&err))
	}
	c.decode = func(d *decoder, p unsafe.Pointer) {
		switch number := d.number(); {
		case number == 0:
			other.decode(d, p)
		case number <= len(sentinels):
			*(*error)(p) = sentinels[number-1]
		default:
			panic(errDamaged)
		}
	}
}
