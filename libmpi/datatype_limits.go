package libmpi

import "math"

// typeReach is the greatest size or extent of a datatype. Past it, libraries
// overflow and report bounds that the type does not keep to.
const typeReach = 1 << 58

// Blocks refuses a datatype of count blocks of elements of the call's type, at a
// stride in bytes, that is too large.
func (c *Call) Blocks(count, blocklength, strideBytes int) {
	if c.err == nil {
		c.reaches(float64(count) * (as[datatype](c.on).reach(blocklength) + math.Abs(float64(strideBytes))))
	}
}

// Strided is Blocks with the stride in elements.
func (c *Call) Strided(count, blocklength, stride int) {
	if c.err == nil {
		t := as[datatype](c.on)
		c.reaches(float64(count) * (t.reach(blocklength) + t.reach(stride)))
	}
}

// Scattered is Blocks for blocks at displacements, which are in bytes or elements.
// One length stands for all.
func (c *Call) Scattered(blocklengths, displacements []int, inBytes bool) {
	if c.err != nil {
		return
	}
	t, total := as[datatype](c.on), 0.0
	for k, displacement := range displacements {
		if total += t.reach(blocklengths[min(k, len(blocklengths)-1)]); inBytes {
			c.reaches(total + math.Abs(float64(displacement)))
		} else {
			c.reaches(total + t.reach(displacement))
		}
	}
}

// Fields is Scattered for blocks that each have a type of their own.
func (c *Call) Fields(blocklengths, displacements []int, types []Handle) {
	total := 0.0
	for k := 0; c.err == nil && k < len(types); k++ {
		total += as[datatype](types[k].obj).reach(blocklengths[k])
		c.reaches(total + math.Abs(float64(displacements[k])))
	}
}

// Bounds refuses a lower bound and an extent that are too large.
func (c *Call) Bounds(lb, extent int) { c.reaches(math.Abs(float64(lb)) + math.Abs(float64(extent))) }

// Subarray refuses a part that does not lie within its array.
func (c *Call) Subarray(sizes, subsizes, starts []int) {
	for k := 0; c.err == nil && k < len(sizes); k++ {
		if subsizes[k] < 0 || starts[k] < 0 || subsizes[k] > sizes[k] || starts[k] > sizes[k]-subsizes[k] {
			c.Fail(ErrArg, "%d elements from %d do not lie within a dimension of %d", subsizes[k], starts[k], sizes[k])
		}
	}
	c.whole(sizes)
}

// Distributed refuses a process grid that does not fit the number of processes, and
// passes the arguments of the distributions.
func Distributed[D ~int](c *Call, i, size int, sizes []int, distributions []D, arguments, grid []int) {
	c.whole(sizes)
	cells := 1.0
	for _, n := range grid {
		cells *= float64(max(n, 0))
	}
	if cells != float64(size) {
		c.Fail(ErrArg, "a grid of %v does not have %d processes", grid, size)
	}
	c.Ints(i, arguments)
	for k, argument := range arguments {
		switch {
		case c.err != nil:
		case argument == defaultDarg, distributions[k] == distributeNone: // which ignores its argument
			arrayAt[int32](c, i, len(arguments))[k] = int32(constant("MPI_DISTRIBUTE_DFLT_DARG"))
		case argument < 1:
			c.Fail(ErrArg, "the distribution argument %d is not positive", argument)
		}
	}
}

func (c *Call) whole(sizes []int) {
	if !c.Enough("the list of dimensions", len(sizes), 1) {
		return
	}
	total := as[datatype](c.on).reach(1)
	for _, size := range sizes {
		if total *= float64(size); size < 1 {
			c.Fail(ErrArg, "a dimension has %d elements", size)
		}
	}
	c.reaches(total)
}

// reach is at least the size and the span of count elements.
func (t *datatype) reach(count int) float64 {
	return math.Abs(float64(count)) * float64(max(t.size, t.extent, -t.extent, t.trueExtent))
}

func (c *Call) reaches(bytes float64) {
	if bytes > typeReach {
		c.Fail(ErrCount, "the datatype would span about %.3g bytes, which is more than memory can hold", bytes)
	}
}
