package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"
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

// Room returns memory that suits any plain type, for the caller to fill. It is never nil.
// Large memory is not cleared, which would cost as much as a copy: a Builder's is not.
func Room(size int) []byte {
	words := (size + 7) / 8
	if size < 1<<10 {
		return memory(unsafe.Pointer(unsafe.SliceData(make([]uint64, words))), size)
	}
	var uncleared strings.Builder
	uncleared.Grow(8 * words)
	uncleared.WriteByte(0)
	return unsafe.Slice(unsafe.StringData(uncleared.String()), size)
}

func alignedCopy(b []byte) []byte {
	aligned := Room(len(b))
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
	// canonical asks for the stored form.
	canonical bool
	// pointers numbers the targets of pointers from 1, and holds 0 while one is being written.
	pointers map[place]int
	written  int
	// open are the slices and maps, below uncheckedDepth, that are being written.
	open map[place]bool
}

// uncheckedDepth spares ordinary values the search for cycles. A cycle soon goes deeper.
const uncheckedDepth = 16

var encoders = sync.Pool{New: func() any { return new(encoder) }}

func encode(c *coder, buffer []byte, p unsafe.Pointer, canonical bool) (out []byte, err error) {
	e := encoders.Get().(*encoder)
	defer func() {
		if cause := recover(); cause != nil {
			out, err = buffer, recovered(cause)
		}
		*e = encoder{}
		encoders.Put(e)
	}()
	e.out, e.canonical = buffer, canonical
	c.encode(e, p)
	return e.out, nil
}

// Streams change only lengths and positions where they can. To store a pointer is
// slow while the collector runs, as it mostly does when a large value is decoded.

func (e *encoder) number(n int) {
	if n < 0x80 {
		e.out = append(e.out, byte(n))
	} else {
		e.out = binary.AppendUvarint(e.out, uint64(n))
	}
}

func (e *encoder) bytes(b []byte) {
	at := len(e.out)
	if len(b) > cap(e.out)-at {
		e.out = slices.Grow(e.out, max(len(b), at))
	}
	e.out = e.out[:at+len(b)]
	copy(e.out[at:], b)
}

func (e *encoder) word(w uint64) { e.out = binary.NativeEndian.AppendUint64(e.out, w) }

// length writes the length of a slice or map so that nil differs from empty.
func (e *encoder) length(n int, isNil bool) {
	if !isNil {
		n++
	}
	e.number(n)
}

func (e *encoder) string(s string) {
	e.number(len(s))
	e.bytes(unsafe.Slice(unsafe.StringData(s), len(s)))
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
	in        []byte
	at, depth int
	// unclaimed is the part of the message that no allocation has yet been justified by.
	unclaimed int
	pointers  []place
	// text holds short strings, up to textUsed.
	text     []byte
	textUsed int
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

func decode(c *coder, payload []byte, p unsafe.Pointer) (err error) {
	d := decoders.Get().(*decoder)
	defer func() {
		if cause := recover(); cause != nil {
			err = recovered(cause)
		}
		*d = decoder{text: d.text, textUsed: d.textUsed}
		decoders.Put(d)
	}()
	d.in, d.unclaimed = payload, len(payload)
	if c.decode(d, p); d.at < len(d.in) {
		return errDamaged
	}
	return nil
}

func (d *decoder) take(n int) []byte {
	if uint(n) > uint(len(d.in)-d.at) {
		panic(errDamaged)
	}
	d.at += n
	return d.in[d.at-n : d.at]
}

func (d *decoder) word() uint64 { return binary.NativeEndian.Uint64(d.take(8)) }

func (d *decoder) number() int {
	if d.at < len(d.in) && d.in[d.at] < 0x80 {
		d.at++
		return int(d.in[d.at-1])
	}
	n, size := binary.Uvarint(d.in[d.at:])
	if size <= 0 || int(n) < 0 {
		panic(errDamaged)
	}
	d.at += size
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
	overflow, bytes := bits.Mul64(uint64(n), uint64(least))
	if overflow != 0 || bytes > uint64(d.unclaimed) {
		panic(errDamaged)
	}
	d.unclaimed -= int(bytes)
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
	if len(b) > len(d.text)-d.textUsed {
		d.text, d.textUsed = make([]byte, textBlock), 0
	}
	room := d.text[d.textUsed:]
	d.textUsed += copy(room, b)
	return unsafe.String(&room[0], len(b))
}

func (d *decoder) descend() {
	if d.depth++; d.depth > MaxDepth {
		panic(errDepth)
	}
}
