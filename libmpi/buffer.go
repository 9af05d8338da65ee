package libmpi

import (
	"cmp"
	"math"
	"math/bits"
	"unsafe"
)

// A Buffer is memory for MPI to read or write: an address, a count and a datatype,
// and the bounds that they are checked against. The zero Buffer is empty.
//
// Making one never fails. What is wrong with it is an error of the call that uses it.
type Buffer struct {
	ptr   unsafe.Pointer
	count int
	// bounds holds the room below and the slack above roomBits, since the compiler keeps a
	// struct in registers only up to four words.
	bounds int
	typ    *datatype
}

const (
	roomBits = 48
	// unbounded is the room of raw memory.
	unbounded = 1<<roomBits - 1
	maxSlack  = math.MaxInt >> roomBits
)

// room is the number of bytes from ptr that may be touched.
func (b Buffer) room() int { return b.bounds & unbounded }

// reach is a number of bytes from ptr that lie within one Go object. With the slack of
// a slice's capacity, it lets the parts of one array share a pin.
func (b Buffer) reach() int {
	if b.bounds == unbounded {
		return 1
	}
	return b.room() + b.bounds>>roomBits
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
	return sliceBuffer(unsafe.Pointer(value), int(boolInt(value != nil)), 1, (*T)(nil))
}

// Raw is a buffer in memory whose bounds only the caller knows.
func Raw(address unsafe.Pointer, count int, datatype Handle) Buffer {
	return Buffer{ptr: address, bounds: unbounded}.as(count, datatype)
}

// Retype gives b's memory another count and datatype.
func Retype(b Buffer, count int, datatype Handle) Buffer { return b.as(count, datatype) }

func (b Buffer) as(count int, h Handle) Buffer {
	switch b.count = count; {
	case b.typ == inPlace, b.typ == automatic:
	case b.typ != nil && b.typ.fault != nil:
	case h.obj == nil || h.obj.kind != KindDatatype:
		b.typ = nullType
	default:
		b.typ = as[datatype](h.obj)
	}
	return b
}

// Len returns the buffer's count.
func (b Buffer) Len() int { return b.count }

// Extent returns the number of bytes that the elements of a checked buffer cover.
func Extent(b Buffer) int {
	if b.typ == nil {
		return 0
	}
	return b.count * b.typ.extent
}

// AddressOf returns the address of a buffer.
func AddressOf(b Buffer) unsafe.Pointer { return b.ptr }

// Room returns the number of bytes of b's memory that may be touched.
func Room(b Buffer) int {
	if b.ptr == nil || b.typ.fault != nil {
		return 0
	}
	return b.room()
}

// Bytes returns the first size bytes of memory that has the Room.
func Bytes(b Buffer, size int) []byte { return unsafe.Slice((*byte)(b.ptr), size) }

// The datatypes of buffers that are not memory, and of those that have none.
var (
	inPlace   = faultyType(ErrBuffer, "MPI_IN_PLACE is not allowed here")
	automatic = faultyType(ErrBuffer, "MPI_BUFFER_AUTOMATIC is not allowed here")
	nullType  = faultyType(ErrType, "the buffer's datatype is null")
	byteType  = as[datatype](predefined["MPI_BYTE"])
)

// InPlace is MPI_IN_PLACE.
func InPlace() Buffer { return Buffer{typ: inPlace} }

// Automatic is MPI_BUFFER_AUTOMATIC.
func Automatic() Buffer { return Buffer{typ: automatic} }

// IsInPlace reports whether b is MPI_IN_PLACE.
func IsInPlace(b Buffer) bool { return b.typ == inPlace }

// Faulty is a buffer that fails any call that needs it.
func Faulty(class Code, format string, args ...any) Buffer {
	return Buffer{typ: faultyType(class, format, args...)}
}

// Buffer passes an address, a count and a datatype.
func (c *Call) Buffer(i int, b Buffer) {
	if t := b.typ; t != nil && b.count <= intLimit && b.plainlyHolds(t, 0, b.count) {
		c.address(i, b)
		c.arg[i+1], c.arg[i+2] = uintptr(b.count), t.raw
		return
	}
	if t := c.place(i, b, b.count); t != nil {
		c.block(i+1, b.count, t)
	}
}

// typeOf returns b's datatype if it can carry data, or fails the call and returns nil.
func (c *Call) typeOf(b Buffer) *datatype {
	if t := b.typ; t != nil && t.stride.Load() > 0 && c.err == nil {
		return t
	}
	return c.committed(cmp.Or(b.typ, byteType))
}

// place passes b's address, if it has room for count elements, and returns its datatype.
func (c *Call) place(i int, b Buffer, count int) *datatype {
	t := c.typeOf(b)
	if t == nil || !c.holds(b, t, 0, count) {
		return nil
	}
	c.address(i, b)
	return t
}

// plainlyHolds is holds for the usual case, with one product. If it is false, only holds can tell.
func (b Buffer) plainlyHolds(t *datatype, offset, count int) bool {
	stride := int(t.stride.Load())
	return stride > 0 && uint(count) <= math.MaxInt32 && uint(offset) <= 1<<60 && offset+count*stride <= b.room() && b.ptr != nil
}

// holds checks that count elements of t, from a byte offset, lie within b.
func (c *Call) holds(b Buffer, t *datatype, offset, count int) bool {
	if b.plainlyHolds(t, offset, count) {
		return c.err == nil
	}
	if count < 0 {
		c.Fail(ErrCount, "the count %d is negative", count)
		return false
	}
	low, high, ok := t.span(offset, count)
	switch {
	case !ok:
		c.Fail(ErrCount, "%d elements of %d bytes are more than memory can hold", count, t.extent)
	case low == high:
	case b.room() != unbounded && (low < 0 || high > b.room()):
		c.Fail(ErrBuffer, "the call needs bytes %d to %d of a buffer that has %d", low, high, b.room())
	case b.ptr == nil && low < minAddress:
		c.Fail(ErrBuffer, "the buffer's address is nil")
	}
	return c.err == nil
}

// minAddress tells displacements from MPI_BOTTOM, which are addresses, from offsets to nil.
const minAddress = 4096

// address passes b's address, and keeps its memory in place while the library may use it.
func (c *Call) address(i int, b Buffer) {
	c.arg[i] = uintptr(b.ptr)
	if c.proc.Async || c.nlent == len(c.lent) {
		c.hold(b.ptr, b.reach())
		c.largest = max(c.largest, sizeOf(b))
	} else {
		c.lent[c.nlent], c.lentBounds[c.nlent] = b.ptr, b.bounds
		c.nlent++
	}
}

// Address passes only the address of a buffer.
func (c *Call) Address(i int, b Buffer) {
	if b.typ != nil && b.typ.fault != nil {
		c.failWith(b.typ.fault)
	}
	c.address(i, b)
}

// unused passes an address, a count and a datatype that the library will not look at.
func (c *Call) unused(i int, address uintptr) {
	c.arg[i], c.arg[i+1], c.arg[i+2] = address, 0, byteType.raw
}

// bytes returns the number of bytes that b's elements cover from its address on.
func (c *Call) bytes(b Buffer) int {
	t := c.typeOf(b)
	if t == nil || !c.holds(b, t, 0, b.count) {
		return 0
	}
	size, ok := multiply(b.count, t.extent)
	if !ok || size < 0 || size > b.room() || size > 0 && b.ptr == nil {
		c.Fail(ErrBuffer, "%d elements of %d bytes do not fit a buffer of %d", b.count, t.extent, b.room())
	}
	return size
}

// multiply reports whether the product lies within ±2^61, where sums are safe too.
func multiply(a, b int) (product int, ok bool) {
	high, low := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b)))
	return a * b, high == 0 && low < 1<<61
}

// Partitioned passes an address, a number of partitions, the count of each and a datatype.
func (c *Call) Partitioned(i int, b Buffer, partitions int) {
	t := c.place(i, b, b.count)
	if partitions < 1 || b.count%partitions != 0 {
		c.Fail(ErrCount, "%d elements cannot form %d equal partitions", b.count, partitions)
	}
	if c.Int(i+1, partitions); c.err == nil {
		c.arg[i+2], c.arg[i+3] = uintptr(b.count/partitions), t.raw
	}
}
