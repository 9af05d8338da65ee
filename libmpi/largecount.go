package libmpi

import (
	"math"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
)

// A count past 2^31 uses the procedure's large form where the library has one,
// else a derived datatype where that is exact, and else is an error.

// IntLimit is the greatest count of the ordinary forms. Tests lower it.
var IntLimit = math.MaxInt32

// HasLarge reports whether the library has the large-count form of the procedure.
func (c *Call) HasLarge() bool { return c.Proc.LargeAddress.Load() != 0 }

// Widen selects the large form if v needs it.
func (c *Call) Widen(v int) {
	if v > IntLimit || v < math.MinInt32 {
		c.Large = true
		if !c.HasLarge() {
			c.Fail(errs.ErrCount, "%d is past 2^31, and %s has no large-count form of this procedure", v, libraryName())
		}
	}
}

func libraryName() string {
	if Library == nil {
		return "the library"
	}
	return Library.Path
}

// PreferLarge selects the large form if there is one, for the sake of an output.
func (c *Call) PreferLarge() { c.Large = c.HasLarge() }

// chooseWidth completes the arguments for the form that was selected.
func (c *Call) chooseWidth() {
	if c.Large {
		c.Fn = c.Proc.LargeAddress.Load()
		return
	}
	for _, wide := range c.WideArrays[:c.NumWide] {
		narrow := unsafe.Slice((*int32)(unsafe.Pointer(unsafe.SliceData(wide))), len(wide))
		for k, v := range wide {
			narrow[k] = int32(v)
		}
	}
}

// Wide passes an int that is 64 bits wide in the large form.
func (c *Call) Wide(i, v int) {
	c.Widen(v)
	c.Arg[i] = uintptr(v)
}

// Count is Wide for a value that must not be negative.
func (c *Call) Count(i, v int) {
	c.NotNegative(errs.ErrCount, v)
	c.Wide(i, v)
}

// Wides passes an array of such ints.
func (c *Call) Wides(i int, values []int) { c.ScaledWides(i, values, 1) }

// Counts is Wides for values that must not be negative.
func (c *Call) Counts(i int, values []int) {
	c.NotNegative(errs.ErrCount, values...)
	c.Wides(i, values)
}

// ScaledWides is Wides for each value times scale.
func (c *Call) ScaledWides(i int, values []int, scale int) {
	out := c.WideArray(i, len(values))
	for k, v := range values {
		c.Widen(v * scale)
		out[k] = int64(v * scale)
	}
}

// WideArray passes n counts, which are narrowed unless the large-count form is called.
func (c *Call) WideArray(i, n int) []int64 {
	out := Array[int64](c, i, n)
	if c.NumWide == len(c.WideArrays) {
		c.Fail(errs.ErrArg, "the procedure has too many arrays of counts")
		return out
	}
	c.WideArrays[c.NumWide] = out
	c.NumWide++
	return out
}

// GotWide reads an output that is 64 bits wide in the large form. It may be MPI_UNDEFINED.
func (c *Call) GotWide(i int) int {
	v := c.GotInt(i)
	if c.Large {
		v = c.GotWord(i)
	}
	if v == Native.Undefined {
		return Undefined
	}
	return v
}

// CountAndType passes a count and a datatype.
func (c *Call) CountAndType(i, count int, t *Datatype) {
	// MPICH's large forms of file access abort on a large count.
	if count > IntLimit && (!c.HasLarge() || c.Subject.Is(KindFile)) {
		raw := c.Repeat(count, t)
		c.Defer(func() { _ = AskByRef(&std.TypeFree, raw) })
		c.Arg[i], c.Arg[i+1] = 1, raw
		return
	}
	c.Widen(count)
	c.Arg[i], c.Arg[i+1] = uintptr(count), t.Raw
}

// Repeat makes a committed datatype of count elements of t, from ordinary counts.
func (c *Call) Repeat(count int, t *Datatype) uintptr {
	run := &Datatype{}
	run.Raw = KindDatatype.Trim(uintptr(c.Ask(&std.TypeContiguous, 1, uintptr(IntLimit), t.Raw)[0]))
	lb := int(c.Ask(&std.TypeGetExtent, 2, t.Raw)[0])
	if c.Err != nil {
		return KindDatatype.Null()
	}
	defer AskByRef(&std.TypeFree, run.Raw) //nolint:errcheck // The new type keeps its own reference.
	runs, rest := count/IntLimit, count%IntLimit
	return c.Compose([]Part{{0, runs, run}, {(count - rest) * t.Extent, rest, t}}, lb, count*t.Extent)
}

// ReducedCount passes the count of an elementwise reduction.
func (c *Call) ReducedCount(i, count, extent int) {
	if count > IntLimit && !c.HasLarge() && !c.Proc.Async {
		c.Word(i, count) // for the observer
		c.Substitute(func(c *Call) bool { return c.invokeInPieces(i, count, extent) })
	} else {
		c.Wide(i, count)
	}
}

// invokeInPieces makes a blocking reduction in several calls. That is exact, since elements are
// reduced one by one and all ranks have the same count. Argument at, the count, follows the two addresses.
func (c *Call) invokeInPieces(at, count, extent int) bool {
	for left := count; left > 0; left -= IntLimit {
		c.Arg[at] = uintptr(min(left, IntLimit))
		if !c.Invoke() {
			return false
		}
		for _, address := range []*uintptr{&c.Arg[at-2], &c.Arg[at-1]} {
			if *address != 0 && *address != Native.InPlace {
				*address += uintptr(IntLimit * extent)
			}
		}
	}
	return true
}

// GotCount reads the output of MPI_Get_count, whose ordinary form gives up past 2^31.
func (c *Call) GotCount(i int, h Handle) int {
	count, size := c.GotWide(i), As[Datatype](h.obj).Size
	if count == Undefined && !c.Large && size > 0 {
		if bytes := c.BytesIn(c.Arg[0]); bytes >= 0 && bytes%size == 0 {
			return bytes / size
		}
	}
	return count
}

// AskSize is Ask for the one output of p, by its large-count form.
func AskSize(p *proc.Proc, words ...uintptr) (int, error) {
	c := BeginInternal(p)
	c.PreferLarge()
	c.Out(copy(c.Arg[:], words))
	c.Invoke()
	size := c.GotWide(len(words))
	return size, c.EndInternal()
}

// BytesIn returns the number of bytes that one of the library's statuses counts.
func (c *Call) BytesIn(status uintptr) int {
	bytes, err := AskSize(&std.GetElements, status, ByteType.Raw)
	c.FailWith(err)
	return bytes
}
