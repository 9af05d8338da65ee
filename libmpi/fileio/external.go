package fileio

import (
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/typemap"
	"github.com/mpigen/mpigen/libmpi/wait"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// In external32, libraries can be trusted only with a blocking call on data without gaps.
type external struct {
	access
	// bytes is how much of the buffer's data moves.
	bytes int
}

func (e external) invoke(c *libmpi.Call) bool {
	if e.reads && e.ordered(c) && workaround.OrderedReadsUnconverted.On() {
		c.Fail(std.ErrUnsupportedDatarep, "%s does not convert an ordered read; call ReadAtAll", libmpi.Library.Version)
		return false
	}
	if workaround.ConversionRaces.On() {
		defer wait.Hush()()
	}
	return e.atOnce(c, e.move)
}

func (e external) move(c *libmpi.Call) {
	staged := e.stage(c)
	if !c.Invoke() {
		return
	}
	if t := libmpi.DatatypeOf(e.buffer); e.reads && e.bytes > 0 {
		e.bytes = min(e.bytes, c.BytesIn(c.Arg[e.i+2])*(t.Size/e.storedSize(t)))
	}
	if e.reads && staged != nil {
		e.eachRun(func(memory []byte) { staged = staged[copy(memory, staged):] })
	}
	e.setCount(c)
}

// setCount mends the status, in which some libraries count the bytes in the file.
func (e external) setCount(c *libmpi.Call) {
	set := libmpi.BeginInternal(&std.StatusSetElements)
	set.Arg[0], set.Arg[1] = c.Arg[e.i+2], libmpi.ByteType.Raw
	set.Count(2, e.bytes)
	set.Invoke()
	c.FailWith(set.EndInternal())
}

// stage passes the data. If that has gaps, it passes a copy without them, and returns it.
func (e *external) stage(c *libmpi.Call) (staged []byte) {
	t := libmpi.DatatypeOf(e.buffer)
	if e.bytes == 0 {
		c.Unused(e.i-1, c.Arg[e.i-1])
		return nil
	}
	m := t.Map()
	if (t.Basic == nil || m.Paired) && workaround.ExternalMixedCrashes.On() {
		c.Fail(errs.ErrType, "%s crashes on the external form of a datatype that mixes types", libmpi.Library.Version)
		return nil
	}
	switch {
	case t.Basic == t, m.Paired, m.Untyped() && t.Basic == nil, libmpi.BoundOf(e.buffer) == libmpi.Unbounded && m.Gapless():
		e.bytes = c.Head(e.i, t, e.bytes)
		return nil
	case t.Basic != nil:
		e.bytes = c.Head(e.i, t.Basic, e.bytes)
	default:
		e.bytes -= e.bytes % t.Size
		c.CountAndType(e.i, e.bytes/t.Size, withoutGaps(c, m))
	}
	if m.Gapless() {
		return nil
	}
	staged = make([]byte, 0, e.bytes)
	e.eachRun(func(memory []byte) { staged = append(staged, memory...) })
	c.Lend(e.i-1, libmpi.Slice(staged))
	return staged
}

// withoutGaps returns a datatype with the fields of m, each right after the last.
func withoutGaps(c *libmpi.Call, m *typemap.Map) *libmpi.Datatype {
	var parts []libmpi.Part
	offset := 0
	for _, block := range m.Head(m.Size) {
		parts = append(parts, libmpi.Part{Offset: offset, Count: block.Count, Type: libmpi.BasicOf(block)})
		offset += block.Count * block.Of.Size
	}
	return c.ComposeForCall(parts, m.Size)
}

// eachRun visits the memory of the data that moves, in order.
func (e external) eachRun(visit func(memory []byte)) {
	left, address := e.bytes, uintptr(libmpi.AddressOf(e.buffer))
	libmpi.DatatypeOf(e.buffer).Map().Block(0, e.buffer.Len()).Runs(func(low, high int) bool {
		n := min(high-low, left)
		visit(unsafe.Slice(libmpi.PointerTo[byte](address+uintptr(low)), n))
		left -= n
		return left > 0
	})
}
