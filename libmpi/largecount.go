package libmpi

import (
	"math"
	"unsafe"
)

// A count past 2^31 uses the procedure's large form where the library has one,
// else a derived datatype where that is exact, and else is an error.

// intLimit is the greatest count of the ordinary forms. Tests lower it.
var intLimit = math.MaxInt32

func (c *Call) hasLarge() bool { return c.proc.largeFn.Load() != 0 }

// widen selects the large form if v needs it.
func (c *Call) widen(v int) {
	if v > intLimit || v < math.MinInt32 {
		if c.large = true; !c.hasLarge() {
			c.Fail(ErrCount, "%d is past 2^31, and %s has no large-count form of this procedure", v, libraryName())
		}
	}
}

func libraryName() string {
	if lib == nil {
		return "the library"
	}
	return lib.Path
}

// PreferLarge selects the large form if there is one, for the sake of an output.
func (c *Call) PreferLarge() { c.large = c.hasLarge() }

// chooseWidth completes the arguments for the form that was selected.
func (c *Call) chooseWidth() {
	if c.large {
		c.fn = c.proc.largeFn.Load()
		return
	}
	for _, wide := range c.wide[:c.nwide] {
		narrow := unsafe.Slice((*int32)(unsafe.Pointer(unsafe.SliceData(wide))), len(wide))
		for k, v := range wide {
			narrow[k] = int32(v)
		}
	}
}

// Wide passes an int that is 64 bits wide in the large form.
func (c *Call) Wide(i, v int) {
	c.widen(v)
	c.arg[i] = uintptr(v)
}

// Count is Wide for a value that must not be negative.
func (c *Call) Count(i, v int) {
	c.NotNegative(ErrCount, v)
	c.Wide(i, v)
}

// Wides passes an array of such ints.
func (c *Call) Wides(i int, values []int) { c.scaledWides(i, values, 1) }

// Counts is Wides for values that must not be negative.
func (c *Call) Counts(i int, values []int) {
	c.NotNegative(ErrCount, values...)
	c.Wides(i, values)
}

func (c *Call) scaledWides(i int, values []int, scale int) {
	out := c.wideArray(i, len(values))
	for k, v := range values {
		c.widen(v * scale)
		out[k] = int64(v * scale)
	}
}

func (c *Call) wideArray(i, n int) []int64 {
	out := array[int64](c, i, n)
	if c.nwide == len(c.wide) {
		c.Fail(ErrArg, "the procedure has too many arrays of counts")
		return out
	}
	c.wide[c.nwide] = out
	c.nwide++
	return out
}

// GotWide reads an output that is 64 bits wide in the large form. It may be MPI_UNDEFINED.
func (c *Call) GotWide(i int) int {
	v := c.GotInt(i)
	if c.large {
		v = c.GotWord(i)
	}
	if v == native.undefined {
		return Undefined
	}
	return v
}

// block passes a count and a datatype.
func (c *Call) block(i, count int, t *datatype) {
	// MPICH's large forms of file access abort on a large count.
	if count > intLimit && (!c.hasLarge() || c.on.is(KindFile)) {
		raw := c.repeat(count, t)
		c.later(func() { _ = askByRef(&procTypeFree, raw) })
		c.arg[i], c.arg[i+1] = 1, raw
		return
	}
	c.widen(count)
	c.arg[i], c.arg[i+1] = uintptr(count), t.raw
}

var procTypeContiguous = Proc{Name: "MPI_Type_contiguous"}

// repeat makes a committed datatype of count elements of t, from ordinary counts.
func (c *Call) repeat(count int, t *datatype) uintptr {
	run := &datatype{}
	run.raw = KindDatatype.trim(uintptr(c.ask(&procTypeContiguous, 1, uintptr(intLimit), t.raw)[0]))
	lb := int(c.ask(&procTypeExtent, 2, t.raw)[0])
	if c.err != nil {
		return kinds[KindDatatype].null
	}
	defer askByRef(&procTypeFree, run.raw) //nolint:errcheck // The new type keeps its own reference.
	runs, rest := count/intLimit, count%intLimit
	return c.compose([]part{{0, runs, run}, {(count - rest) * t.extent, rest, t}}, lb, count*t.extent)
}

// InvokeContiguous is Invoke for MPI_Type_contiguous, which needs no large form.
func (c *Call) InvokeContiguous(count int) bool {
	if c.Blocks(1, count, 0); c.err == nil && count > intLimit && !c.hasLarge() {
		c.cell[2] = cell(c.repeat(count, as[datatype](c.on)))
		return c.err == nil
	}
	c.Count(0, count)
	return c.Invoke()
}

// pieces describes a blocking reduction that goes in several calls. That is
// exact, since elements are reduced one by one and all ranks have the same count.
type pieces struct {
	// at is the position of the count, which follows the two addresses.
	at, count, extent int
}

// reducedCount passes the count of an elementwise reduction.
func (c *Call) reducedCount(i, count, extent int) {
	if count > intLimit && !c.hasLarge() && !c.proc.Async {
		c.untidy, c.pieces = true, &pieces{i, count, extent}
	} else {
		c.Wide(i, count)
	}
}

func (c *Call) invokeInPieces() bool {
	p := c.pieces
	c.pieces = nil
	for left := p.count; left > 0; left -= intLimit {
		c.arg[p.at] = uintptr(min(left, intLimit))
		if !c.Invoke() {
			return false
		}
		for _, address := range []*uintptr{&c.arg[p.at-2], &c.arg[p.at-1]} {
			if *address != 0 && *address != native.inPlace {
				*address += uintptr(intLimit * p.extent)
			}
		}
	}
	return true
}

var procGetElements = Proc{Name: "MPI_Get_elements_x"}

// GotCount reads the output of MPI_Get_count, whose ordinary form gives up past 2^31.
func (c *Call) GotCount(i int, h Handle) int {
	count, size := c.GotWide(i), as[datatype](h.obj).size
	if count == Undefined && !c.large && size > 0 {
		if bytes := int(c.ask(&procGetElements, 1, c.arg[0], byteType.raw)[0]); bytes >= 0 && bytes%size == 0 {
			return bytes / size
		}
	}
	return count
}
