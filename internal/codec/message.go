package codec

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"unsafe"
)

// The causes of failure.
var (
	ErrUnsendable = errors.New("the value would not arrive whole")
	ErrType       = errors.New("the message is not of the expected type")
)

// A trailer is the type's name, the name's length, a fingerprint and the magic.
const (
	magic       = "gv1"
	maxName     = 48
	trailerTail = 1 + 8 + len(magic)
)

// A Type encodes and decodes whole messages of one Go type.
type Type struct {
	*coder
	goType      reflect.Type
	fingerprint uint64
	trailer     []byte
	// refusal says why no value of the type can be sent.
	refusal error
	// stride is the size of an element if the type is a slice of plain memory, or else zero.
	stride int
	// filled is what follows the elements of such a slice when it is not nil.
	filled []byte
	// layout is that of a plain type, or of the elements of such a slice.
	layout layout
}

var types sync.Map // of reflect.Type to *Type

// For returns the Type of T.
func For[T any]() *Type { return typeOf(reflect.TypeFor[T]()) }

func typeOf(goType reflect.Type) *Type {
	t, ok := types.Load(goType)
	if !ok {
		t, _ = types.LoadOrStore(goType, newType(goType))
	}
	return t.(*Type)
}

func newType(goType reflect.Type) *Type {
	t := &Type{goType: goType}
	description, err := describe(goType)
	if err != nil {
		t.refusal = fmt.Errorf("%w: %w", ErrUnsendable, err)
		return t
	}
	sum := sha256.Sum256(description)
	name := goType.String()
	name = name[:min(len(name), maxName)]
	t.fingerprint = binary.NativeEndian.Uint64(sum[:])
	t.trailer = append(append([]byte(name), byte(len(name))), sum[:8]...)
	t.trailer = append(t.trailer, magic...)
	t.coder = coderOf(goType)
	if goType.Kind() == reflect.Slice && plain(goType.Elem()) {
		t.stride, t.filled = int(goType.Elem().Size()), append([]byte{1}, t.trailer...)
		t.layout = layoutOf(goType.Elem())
	} else if t.plain {
		t.layout = layoutOf(goType)
	}
	return t
}

// Refusal says why no value of the type can be sent, if none can.
func (t *Type) Refusal() error { return t.refusal }

// IsPlainSlice reports whether a message of the type starts with the memory of its elements.
func (t *Type) IsPlainSlice() bool { return t.stride > 0 }

// Split returns the message of a plain slice that is not nil in two parts, without
// copying: the elements' own memory, and a constant. Of other values it returns nothing.
func Split[T any](t *Type, v T) (elements, rest []byte) {
	if t.stride == 0 {
		return nil, nil
	}
	s := (*sliceHeader)(unsafe.Pointer(&v))
	if s.data == nil {
		return nil, nil
	}
	return memory(s.data, s.len*t.stride), t.filled
}

// Append adds the message of v, whose Type is t, to buffer.
func Append[T any](t *Type, buffer []byte, v T) ([]byte, error) {
	switch {
	case t.refusal != nil:
		return buffer, t.refusal
	case t.plain:
		buffer = append(buffer, memory(unsafe.Pointer(&v), int(unsafe.Sizeof(v)))...)
	case t.stride > 0:
		if elements, rest := Split(t, v); rest != nil {
			return append(append(slices.Grow(buffer, len(elements)+len(rest)), elements...), rest...), nil
		}
		buffer = append(buffer, 0)
	default:
		onHeap := v // so that the other cases do not allocate
		var err error
		if buffer, err = encode(t.coder, buffer, unsafe.Pointer(&onHeap), false); err != nil {
			return buffer, fmt.Errorf("%w: %v: %w", ErrUnsendable, t.goType, err)
		}
	}
	return append(buffer, t.trailer...), nil
}

// Decode reads a message of type t. With adopt, a plain slice keeps the memory of
// the message, which must be aligned; nothing else ever refers to it.
func Decode[T any](t *Type, message []byte, adopt bool) (v T, err error) {
	if t.refusal != nil {
		return v, t.refusal
	}
	payload, ok := bytes.CutSuffix(message, t.trailer)
	switch {
	case !ok:
		return v, t.mismatch(message)
	case t.plain:
		if ok = len(payload) == int(unsafe.Sizeof(v)); ok {
			if t.layout.bools != nil || t.layout.locks != nil {
				return decodeNested[T](t, payload) // apart, as it makes the value escape
			}
			copy(memory(unsafe.Pointer(&v), len(payload)), payload)
		}
	case t.stride > 0:
		*(*sliceHeader)(unsafe.Pointer(&v)), ok = t.plainSlice(payload, adopt)
	default:
		return decodeNested[T](t, payload)
	}
	if !ok {
		return v, t.damaged()
	}
	return v, nil
}

func decodeNested[T any](t *Type, payload []byte) (v T, err error) {
	onHeap := new(T)
	if err := decode(t.coder, payload, unsafe.Pointer(onHeap)); err != nil {
		return v, fmt.Errorf("%w: %v: %w", ErrType, t.goType, err)
	}
	return *onHeap, nil
}

// Join is the reverse of [Split]. The value keeps the memory of elements, which must be aligned.
func Join[T any](t *Type, elements, rest []byte) (v T, err error) {
	if t.refusal != nil {
		return v, t.refusal
	}
	if t.stride == 0 || !bytes.Equal(rest, t.filled) {
		return v, t.mismatch(rest)
	}
	s, ok := t.adopt(elements)
	if !ok {
		return v, t.damaged()
	}
	*(*sliceHeader)(unsafe.Pointer(&v)) = s
	return v, nil
}

func (t *Type) plainSlice(payload []byte, adopt bool) (s sliceHeader, ok bool) {
	elements, filled := bytes.CutSuffix(payload, []byte{1})
	if !filled {
		return s, string(payload) == "\x00"
	}
	if !adopt || len(elements) == 0 {
		elements = alignedCopy(elements)
	}
	return t.adopt(elements)
}

func (t *Type) adopt(elements []byte) (s sliceHeader, ok bool) {
	if len(elements)%t.stride != 0 || !t.layout.admit(elements) {
		return s, false
	}
	n := len(elements) / t.stride
	return sliceHeader{unsafe.Pointer(unsafe.SliceData(elements)), n, n}, true
}

func (t *Type) damaged() error { return fmt.Errorf("%w: %v: %w", ErrType, t.goType, errDamaged) }

// Matches reports whether a message is of the type.
func (t *Type) Matches(message []byte) bool { return bytes.HasSuffix(message, t.trailer) }

func (t *Type) mismatch(message []byte) error {
	end := len(message) - trailerTail
	if end < 0 || !bytes.HasSuffix(message, []byte(magic)) || int(message[end]) > end {
		return fmt.Errorf("%w: want %v, got %d bytes that package value did not send", ErrType, t.goType, len(message))
	}
	name := string(message[end-int(message[end]) : end])
	if name == t.goType.String() {
		return fmt.Errorf("%w: the sender defines %v differently", ErrType, t.goType)
	}
	return fmt.Errorf("%w: want %v, got %q", ErrType, t.goType, name)
}
