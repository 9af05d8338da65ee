package libmpi

import "unsafe"

// Packed passes the address and size of packed data, and a position in it by
// reference. Data that would not fit from there is refused, as it is not by all libraries.
func (c *Call) Packed(address, position int, packed []byte, at int, data Buffer, external bool) {
	if at < 0 || at > len(packed) {
		c.Fail(ErrArg, "position %d is outside a buffer of %d bytes", at, len(packed))
	}
	if size := c.packedSize(data, external); size > len(packed)-at {
		c.Fail(ErrTruncate, "the data takes %d bytes, and the buffer has %d from position %d", size, len(packed)-at, at)
	}
	if len(packed) == 0 {
		// Libraries refuse a null address, even for nothing.
		c.OutBytes(address, 1)
	} else {
		c.address(address, Buffer{ptr: unsafe.Pointer(&packed[0])})
	}
	if c.InOut(position, at); external {
		c.Word(address+1, len(packed))
	} else {
		c.Count(address+1, len(packed))
	}
}

var procExternalSize = Proc{Name: "MPI_Pack_external_size"}

const external32 = "external32"

func (c *Call) packedSize(data Buffer, external bool) int {
	t := c.typeOf(data)
	if t == nil {
		return 0
	}
	size := t.size
	if external && isMPICH4() && (t.mixed || t.paired) {
		c.Fail(ErrType, "%s crashes on the external form of a datatype that mixes types", lib.Version)
	} else if external {
		inner := open(&procExternalSize)
		inner.String(0, external32)
		inner.arg[1], inner.arg[2] = 1, t.raw
		inner.Out(3)
		inner.Invoke()
		size = inner.GotWord(3)
		c.failWith(inner.close())
	}
	total, ok := multiply(size, data.count)
	if !ok {
		return unbounded
	}
	return total
}

// External passes the name of an external data representation.
func (c *Call) External(i int, name string) {
	if name != external32 {
		c.Fail(ErrArg, "the only representation for packing is %q, not %.40q", external32, name)
	}
	c.String(i, name)
}

// ToPack passes a count and a datatype whose packed size is asked for.
func (c *Call) ToPack(i, count int, h Handle, external bool) {
	c.Count(i, count)
	t := c.committedHandle(h)
	if t == nil {
		return
	}
	c.arg[i+1] = t.raw
	if bytes, ok := multiply(count, t.size); !ok {
		c.Fail(ErrCount, "%d elements of %d bytes are more than memory can hold", count, t.size)
	} else if !external {
		c.widen(bytes)
	}
}
