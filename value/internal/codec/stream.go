package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"unsafe"
)

// MaxDepth is how deeply pointers, slices, maps and interfaces may nest.
const MaxDepth = 100_000

var (
	errDamaged = errors.New("the message is damaged")
	errCycle   = errors.New("it refers to itself")
	errDepth   = fmt.Errorf("it nests more than %d deep", MaxDepth)
)

type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

func memory(p unsafe.Pointer, size int) []byte { return unsafe.Slice((*byte)(p), size) }

// alignedCopy copies b into memory that suits any plain type. The copy is never nil.
func alignedCopy(b []byte) []byte {
	words := make([]uint64, (len(b)+7)/8)
	aligned := memory(unsafe.Pointer(unsafe.SliceData(words)), len(b))
	copy(aligned, b)
	return aligned
}

// Coders fail by panicking, which keeps their common path short. So may a type's own methods.
func recovered(cause any) error {
	if err, ok := cause.(error); ok {
		return err
	}
	return fmt.Errorf("panic: %v", cause)
}

// A place is memory as seen through one type.
type place struct {
	address unsafe.Pointer
	length  int
	coder   *coder
}

type encoder struct {
	out   []byte
	depth int
	// pointers numbers the targets of pointers from 1, and holds 0 while one is being written.
	pointers map[place]int
	written  int
	// open are the slices and maps, below uncheckedDepth, that are being written.
	open map[place]bool
}

// uncheckedDepth spares ordinary values the search for cycles. A cycle soon goes deeper.
const uncheckedDepth = 16

var encoders = sync.Pool{New: func() any { return new(encoder) }}

func encode(c *coder, buffer []byte, p unsafe.Pointer) (out []byte, err error) {
	e := encoders.Get().(*encoder)
	defer func() {
		if cause := recover(); cause != nil {
			out, err = buffer, recovered(cause)
		}
		*e = encoder{}
		encoders.Put(e)
	}()
	e.out = buffer
	c.encode(e, p)
	return e.out, nil
}

func (e *encoder) number(n int) { e.out = binary.AppendUvarint(e.out, uint64(n)) }

// length writes the length of a slice or map so that nil differs from empty.
func (e *encoder) length(n int, isNil bool) {
	if !isNil {
		n++
	}
	e.number(n)
}

func (e *encoder) string(s string) {
	e.out = append(binary.AppendUvarint(e.out, uint64(len(s))), s...)
}

func (e *encoder) descend() {
	if e.depth++; e.depth > MaxDepth {
		panic(errDepth)
	}
}

// enter descends into a slice or map.
func (e *encoder) enter(at place) {
	if e.descend(); e.depth <= uncheckedDepth {
		return
	}
	if e.open[at] {
		panic(errCycle)
	}
	if e.open == nil {
		e.open = map[place]bool{}
	}
	e.open[at] = true
}

func (e *encoder) leave(at place) {
	if e.depth > uncheckedDepth {
		delete(e.open, at)
	}
	e.depth--
}

type decoder struct {
	in    []byte
	depth int
	// unclaimed is the part of the message that no allocation has yet been justified by.
	unclaimed int
	pointers  []place
	// text is spare room for short strings.
	text []byte
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

func decode(c *coder, payload []byte, p unsafe.Pointer) (err error) {
	d := decoders.Get().(*decoder)
	defer func() {
		if cause := recover(); cause != nil {
			err = recovered(cause)
		}
		*d = decoder{text: d.text}
		decoders.Put(d)
	}()
	d.in, d.unclaimed = payload, len(payload)
	if c.decode(d, p); len(d.in) > 0 {
		return errDamaged
	}
	return nil
}

func (d *decoder) take(n int) []byte {
	if uint(n) > uint(len(d.in)) {
		panic(errDamaged)
	}
	taken := d.in[:n:n]
	d.in = d.in[n:]
	return taken
}

func (d *decoder) number() int {
	n, size := binary.Uvarint(d.in)
	if size <= 0 || int(n) < 0 {
		panic(errDamaged)
	}
	d.in = d.in[size:]
	return int(n)
}

// length reads the length of a slice or map whose items take at least some bytes each.
func (d *decoder) length(least int) (n int, isNil bool) {
	if n = d.number() - 1; n < 0 {
		return 0, true
	}
	d.claim(n, least)
	return n, false
}

// claim comes before memory for n values is allocated. Each byte of the message
// vouches for one value only, so memory is proportional to the message's size.
func (d *decoder) claim(n, least int) {
	if least > 0 && n > d.unclaimed/least {
		panic(errDamaged)
	}
	d.unclaimed -= n * least
}

// Short strings share blocks of memory, as an allocation for each would be much
// of the time. A block is small, since one string keeps all of it alive.
const (
	shortString = 64
	textBlock   = 512
)

func (d *decoder) string() string {
	b := d.take(d.number())
	if len(b) == 0 || len(b) > shortString {
		return string(b)
	}
	if len(b) > len(d.text) {
		d.text = make([]byte, textBlock)
	}
	s := unsafe.String(&d.text[0], copy(d.text, b))
	d.text = d.text[len(b):]
	return s
}

func (d *decoder) descend() {
	if d.depth++; d.depth > MaxDepth {
		panic(errDepth)
	}
}
