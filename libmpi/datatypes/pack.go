package datatypes

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// Packed passes the address and size of packed data, and a position in it by
// reference. Data that would not fit from there is refused, as it is not by all libraries.
func Packed(c *libmpi.Call, address, position int, packed []byte, at int, data libmpi.Buffer, external bool) {
	if at < 0 || at > len(packed) {
		c.Fail(errs.ErrArg, "position %d is outside a buffer of %d bytes", at, len(packed))
	}
	size := packedSize(c, data, external)
	if size > len(packed)-at {
		c.Fail(errs.ErrTruncate, "the data takes %d bytes, and the buffer has %d from position %d", size, len(packed)-at, at)
	}
	if len(packed) == 0 {
		// Libraries refuse a null address, even for nothing.
		c.OutBytes(address, 1)
	} else {
		c.Lend(address, libmpi.Slice(packed))
	}
	if c.Err == nil && libmpi.MayOverlap(data, libmpi.Slice(packed)) {
		used := libmpi.Slice(packed[at:][:size])
		c.TypeOf(used)
		c.Disjoint(data, used)
	}
	c.InOut(position, at)
	if external {
		c.Word(address+1, len(packed))
	} else {
		c.Count(address+1, len(packed))
	}
}

const external32 = "external32"

func packedSize(c *libmpi.Call, data libmpi.Buffer, external bool) int {
	t := c.TypeOf(data)
	if t == nil {
		return 0
	}
	size := t.Size
	if external && workaround.ExternalMixedCrashes.On() && (t.Basic == nil && t.Size > 0 || t.Map().Paired) {
		c.Fail(errs.ErrType, "%s crashes on the external form of a datatype that mixes types", libmpi.Library.Version)
	} else if external {
		size = externalSize(c, t)
	}
	total, ok := libmpi.Multiply(size, data.Len())
	if !ok {
		return libmpi.Unbounded
	}
	return total
}

// External passes the name of an external data representation.
func External(c *libmpi.Call, i int, name string) {
	if name != external32 {
		c.Fail(errs.ErrArg, "the only representation for packing is %q, not %.40q", external32, name)
	}
	c.String(i, name)
}

// ToPack passes a count and a datatype whose packed size is asked for.
func ToPack(c *libmpi.Call, i, count int, h libmpi.Handle, external bool) {
	c.Count(i, count)
	t := c.CommittedHandle(h)
	if t == nil {
		return
	}
	c.Arg[i+1] = t.Raw
	if bytes, ok := libmpi.Multiply(count, t.Size); !ok {
		c.Fail(errs.ErrCount, "%d elements of %d bytes are more than memory can hold", count, t.Size)
	} else if !external {
		c.Widen(bytes)
	}
}

// externalSize returns the size of an element of t in external32.
func externalSize(c *libmpi.Call, t *libmpi.Datatype) int {
	inner := libmpi.BeginInternal(&std.PackExternalSize)
	inner.String(0, external32)
	inner.Arg[1], inner.Arg[2] = 1, t.Raw
	inner.Out(3)
	inner.Invoke()
	size := inner.GotWord(3)
	c.FailWith(inner.EndInternal())
	return size
}
