package libmpi

import (
	"cmp"
	"math"
	"math/bits"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/hugepage"
)

// A Buffer is memory for MPI to read or write: an address, a count and a datatype,
// and the bounds that they are checked against. The zero Buffer is empty.
//
// Making one never fails. What is wrong with it is an error of the call that uses it.
type Buffer struct {
	ptr   unsafe.Pointer
	count int
	// bounds holds the room below and the slack above roomBits, since the compiler keeps a
	// struct in registers only up to four words. If it is negative, a tag of bools replaces the slack.
	bounds int
	typ    *Datatype
}

const (
	roomBits = 48
	// Unbounded is the room of raw memory.
	Unbounded = 1<<roomBits - 1
	maxSlack  = math.MaxInt >> roomBits
)

// room is the number of bytes from ptr that may be touched.
func (b Buffer) room() int { return b.bounds & Unbounded }

// reach is a number of bytes from ptr that lie within one Go object. With the slack of
// a slice's capacity, it lets the parts of one array share a pin.
func (b Buffer) reach() int {
	if b.bounds == Unbounded {
		return 1
	}
	return b.room() + max(b.bounds>>roomBits, 0)
}

// Slice is the buffer of a slice's elements.
func Slice[T any](elements []T) Buffer {
	return sliceBuffer(unsafe.Pointer(unsafe.SliceData(elements)), len(elements), cap(elements), (*T)(nil))
}

// sliceBuffer is apart from Slice so that the generic part is small enough to inline.
func sliceBuffer(address unsafe.Pointer, n, capacity int, pointer any) Buffer {
	descriptor := descriptorOf(pointer)
	if e := recentType(descriptor).Load(); e != nil && e.descriptor == descriptor {
		return e.buffer(address, n, capacity)
	}
	return entryBehind(pointer).buffer(address, n, capacity)
}

// Ptr is the buffer of one value, and is empty for nil.
func Ptr[T any](value *T) Buffer {
	return sliceBuffer(unsafe.Pointer(value), int(BoolInt(value != nil)), 1, (*T)(nil))
}

// Raw is a buffer in memory whose bounds only the caller knows.
func Raw(address unsafe.Pointer, count int, datatype Handle) Buffer {
	return Buffer{ptr: address, bounds: Unbounded}.as(count, datatype)
}

// Retype gives b's memory another count and datatype.
func Retype(b Buffer, count int, datatype Handle) Buffer { return b.as(count, datatype) }

func (b Buffer) as(count int, h Handle) Buffer {
	b.count = count
	switch {
	case b.typ == inPlace, b.typ == automatic:
	case b.typ != nil && b.typ.Fault != nil:
	case h.obj == nil || h.obj.Kind != KindDatatype:
		b.typ = nullType
	case !CanHold(b, As[Datatype](h.obj)) && count*As[Datatype](h.obj).Size <= b.room(): // else it is too short, which says more
		b.typ = unfitType
	default:
		b.typ = As[Datatype](h.obj)
	}
	return b
}

// CanHold reports whether the memory of b, as Slice made it, has the numbers of t or may stand for them.
func CanHold(b Buffer, t *Datatype) bool {
	if b.typ == nil || b.typ == t || t == ByteType || b.bounds == Unbounded || b.room() == 0 {
		return true
	}
	have, want := b.typ.mapIfRunning(), t.mapIfRunning()
	return have == nil || want == nil || have.Kinds.Hold(want.Kinds)
}

// Len returns the buffer's count.
func (b Buffer) Len() int { return b.count }

// Extent returns the number of bytes that the elements of a checked buffer cover.
func Extent(b Buffer) int {
	if b.typ == nil {
		return 0
	}
	return b.count * b.typ.Extent
}

// AddressOf returns the address of a buffer.
func AddressOf(b Buffer) unsafe.Pointer { return b.ptr }

// Room returns the number of bytes of b's memory that may be touched.
func Room(b Buffer) int {
	if b.ptr == nil || b.typ.Fault != nil {
		return 0
	}
	return b.room()
}

// Bytes returns the first size bytes of memory that has the Room.
func Bytes(b Buffer, size int) []byte { return unsafe.Slice((*byte)(b.ptr), size) }

// The datatypes of buffers that are not memory, and of those that have none.
var (
	inPlace   = faultyType(errs.ErrBuffer, "MPI_IN_PLACE is not allowed here")
	automatic = faultyType(errs.ErrBuffer, "MPI_BUFFER_AUTOMATIC is not allowed here")
	nullType  = faultyType(errs.ErrType, "the buffer's datatype is null")
	unfitType = faultyType(errs.ErrType, "the datatype has numbers of another kind or width than the slice's elements; "+
		"Go's int is MPI_INT64_T, MPI_INT is int32, and a slice of bytes holds anything")
)

// ByteType is MPI_BYTE.
var ByteType = As[Datatype](predefined["MPI_BYTE"])

// InPlace is MPI_IN_PLACE.
func InPlace() Buffer { return Buffer{typ: inPlace} }

// Automatic is MPI_BUFFER_AUTOMATIC.
func Automatic() Buffer { return Buffer{typ: automatic} }

// IsInPlace reports whether b is MPI_IN_PLACE.
func IsInPlace(b Buffer) bool { return b.typ == inPlace }

// Faulty is a buffer that fails any call that needs it.
func Faulty(class errs.Code, format string, args ...any) Buffer {
	return Buffer{typ: faultyType(class, format, args...)}
}

// Buffer passes an address, a count and a datatype.
func (c *Call) Buffer(i int, b Buffer) {
	if t := b.typ; t != nil && b.count <= IntLimit && PlainlyHolds(b, t, 0, b.count) {
		c.Lend(i, b)
		c.Arg[i+1], c.Arg[i+2] = uintptr(b.count), t.Raw
		return
	}
	if t := c.Place(i, b, b.count); t != nil {
		c.CountAndType(i+1, b.count, t)
	}
}

// TypeOf returns b's datatype if it can carry data, or fails the call and returns nil.
func (c *Call) TypeOf(b Buffer) *Datatype {
	if t := b.typ; t != nil && t.Stride.Load() > 0 && c.Err == nil {
		return t
	}
	return c.CommittedType(cmp.Or(b.typ, ByteType))
}

// Place passes b's address, if it has room for count elements, and returns its datatype.
func (c *Call) Place(i int, b Buffer, count int) *Datatype {
	t := c.TypeOf(b)
	if t == nil || !c.Holds(b, t, 0, count) {
		return nil
	}
	c.Lend(i, b)
	return t
}

// Holds checks that count elements of t, from a byte offset, lie within b.
func (c *Call) Holds(b Buffer, t *Datatype, offset, count int) bool {
	if PlainlyHolds(b, t, offset, count) {
		return c.Err == nil
	}
	if count < 0 {
		c.Fail(errs.ErrCount, "the count %d is negative", count)
		return false
	}
	low, high, ok := t.Span(offset, count)
	switch {
	case !ok:
		c.Fail(errs.ErrCount, "%d elements of %d bytes are more than memory can hold", count, t.Extent)
	case low == high:
	case t.Map().Unspaced && (count > 1 || offset != 0):
		c.RefuseUnspaced()
	case b.room() != Unbounded && (low < 0 || high > b.room()):
		c.Fail(errs.ErrBuffer, "the call needs bytes %d to %d of a buffer that has %d", low, high, b.room())
	case b.ptr == nil && low < MinAddress:
		c.Fail(errs.ErrBuffer, "the buffer's address is nil")
	default:
		c.noteBools(b, t, offset, count)
	}
	return c.Err == nil
}

// MinAddress tells displacements from MPI_BOTTOM, which are addresses, from offsets to nil.
const MinAddress = 4096

// Lend passes b's address, and keeps its memory in place while the library may use it.
func (c *Call) Lend(i int, b Buffer) {
	c.Arg[i] = uintptr(b.ptr)
	if b.room() >= hugepage.Least && b.room() != Unbounded && SizeOf(b) >= hugepage.Least {
		c.noteLarge(b)
	}
	if c.Proc.Async || c.NumLent == len(c.lent) {
		c.Pins.Hold(b.ptr, b.reach())
		c.largest = max(c.largest, SizeOf(b))
	} else {
		c.lent[c.NumLent], c.lentBounds[c.NumLent] = b.ptr, b.bounds
		c.NumLent++
	}
}

// Address passes only the address of a buffer.
func (c *Call) Address(i int, b Buffer) {
	if b.typ != nil && b.typ.Fault != nil {
		c.FailWith(b.typ.Fault.Err())
	}
	c.Lend(i, b)
}

// Unused passes an address, a count and a datatype that the library will not look at.
func (c *Call) Unused(i int, address uintptr) {
	c.Arg[i], c.Arg[i+1], c.Arg[i+2] = address, 0, ByteType.Raw
}

// ExtentOf returns the number of bytes that b's elements cover from its address on.
func (c *Call) ExtentOf(b Buffer) int {
	t := c.TypeOf(b)
	if t == nil || !c.Holds(b, t, 0, b.count) {
		return 0
	}
	size, ok := Multiply(b.count, t.Extent)
	if !ok || size < 0 || size > b.room() || size > 0 && b.ptr == nil {
		c.Fail(errs.ErrBuffer, "%d elements of %d bytes do not fit a buffer of %d", b.count, t.Extent, b.room())
	}
	return size
}

// Multiply reports whether the product lies within ±2^61, where sums are safe too.
func Multiply(a, b int) (product int, ok bool) {
	high, low := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b)))
	return a * b, high == 0 && low < 1<<61
}

// Receives checks that the result, of count elements, fits recv.
func (c *Call) Receives(recv Buffer, t *Datatype, count int) {
	if count > recv.count {
		c.Fail(errs.ErrBuffer, "the result has %d elements, and the receive buffer %d", count, recv.count)
	}
	c.Holds(recv, t, 0, count)
}

// SizeOf returns the bytes of data in a buffer that has been checked.
func SizeOf(b Buffer) int {
	if b.typ == nil {
		return 0
	}
	return b.count * b.typ.Size
}

// WithUnit is size bytes of b, for a window with the given displacement unit.
func WithUnit(b Buffer, size, unit int) Buffer {
	if b.typ != nil && b.typ.Fault != nil {
		return b
	}
	if unit < 1 {
		return Faulty(errs.ErrDisp, "the displacement unit %d is not positive", unit)
	}
	t := &Datatype{Size: 1, Extent: 1, DispUnit: unit}
	t.typemap.Store(anyByte)
	t.Stride.Store(1)
	return Buffer{b.ptr, size, b.bounds, t}
}

// DatatypeOf returns a buffer's datatype, which is nil for the zero Buffer.
func DatatypeOf(b Buffer) *Datatype { return b.typ }

// BoundOf returns the number of bytes from a buffer's address that may be touched, or [Unbounded].
func BoundOf(b Buffer) int { return b.room() }

// IsAutomatic reports whether b is MPI_BUFFER_AUTOMATIC.
func IsAutomatic(b Buffer) bool { return b.typ == automatic }

// WithCount returns b with another count.
func WithCount(b Buffer, count int) Buffer {
	b.count = count
	return b
}

// PlainlyHolds reports whether count elements of t, from a byte offset, lie within b, if one product can tell.
func PlainlyHolds(b Buffer, t *Datatype, offset, count int) bool {
	return b.ptr != nil && b.bounds >= 0 && t.PlainlyFits(b.room(), offset, count)
}

// PlainlyFits is PlainlyHolds for memory of the given size.
func (t *Datatype) PlainlyFits(size, offset, count int) bool {
	stride := int(t.Stride.Load())
	return stride > 0 && uint(count) <= math.MaxInt32 && uint(offset) <= 1<<60 && offset+count*stride <= size
}

// Lent returns the address of the k-th buffer of a blocking call, and a number of bytes from it that lie within one Go object.
func (c *Call) Lent(k int) (address unsafe.Pointer, reach int) {
	return c.lent[k], Buffer{bounds: c.lentBounds[k]}.reach()
}
