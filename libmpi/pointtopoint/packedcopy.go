package pointtopoint

import (
	"math"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/std"
)

// A PackedCopy stands in for a partitioned buffer with gaps.
type PackedCopy struct {
	partitionType uintptr
	// The partitions lie stride bytes apart from start, and take size bytes each in the copy.
	start        uintptr
	stride, size int
	bytes        []byte
}

// passPackedCopy replaces the arguments that Partitioned has passed. The elements keep their size,
// by which the library matches the two ends.
func passPackedCopy(c *libmpi.Call, i int, b libmpi.Buffer, partitions int) *PackedCopy {
	t, count := libmpi.DatatypeOf(b), b.Len()/partitions
	if count*t.Size > math.MaxInt32 {
		c.Fail(errs.ErrCount, "a partition with gaps cannot hold %d bytes", count*t.Size)
		return nil
	}
	p := &PackedCopy{
		partitionType: heldRunOf(c, count, t.Raw),
		start:         c.Arg[i], stride: count * t.Extent, size: count * t.Size,
		bytes: make([]byte, libmpi.SizeOf(b)),
	}
	c.Lend(i, libmpi.Slice(p.bytes))
	c.Arg[i+3] = heldRunOf(c, t.Size, libmpi.ByteType.Raw)
	return p
}

// heldRunOf makes a datatype of count elements, which lasts as long as the call's memory.
func heldRunOf(c *libmpi.Call, count int, element uintptr) uintptr {
	raw := libmpi.KindDatatype.Trim(uintptr(c.Ask(&std.TypeContiguous, 1, uintptr(count), element)[0]))
	if c.Err == nil {
		c.Pins.HoldUntil(func() { _ = libmpi.AskByRef(&std.TypeFree, raw) })
		c.FailWith(libmpi.AskByRef(&std.TypeCommit, raw))
	}
	return raw
}

// attach has a request copy partitions as they are readied, or as they are known to have arrived.
func (p *PackedCopy) attach(h libmpi.Handle, sends bool) {
	r := libmpi.As[libmpi.Request](h.Object())
	r.Extras().Copy = func(first, last int) (err error) {
		for k := first; k <= last && err == nil; k++ {
			err = p.move(k, sends)
		}
		return err
	}
	if !sends {
		libmpi.OnCompletion(h, func() error {
			defer r.Arrived()
			return r.CopyPartitions(0, r.Extras().Partitions-1)
		})
	}
}

func (p *PackedCopy) move(k int, packs bool) error {
	spread, packed := p.start+uintptr(k*p.stride), uintptr(unsafe.Pointer(&p.bytes[k*p.size]))
	self := libmpi.PredefinedObject("MPI_COMM_SELF").Raw
	procedure, arguments, position := &std.Unpack, []uintptr{packed, uintptr(p.size), 0, spread, 1, p.partitionType, self}, 2
	if packs {
		procedure, arguments, position = &std.Pack, []uintptr{spread, 1, p.partitionType, packed, uintptr(p.size), 0, self}, 5
	}
	c := libmpi.BeginInternal(procedure)
	copy(c.Arg[:], arguments)
	c.Out(position)
	c.Invoke()
	return c.EndInternal()
}
