package datatypes

import (
	"math"
	"slices"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// typeReach is the greatest size or extent of a datatype. Past it, libraries
// overflow and report bounds that the type does not keep to.
const typeReach = 1 << 58

// Blocks refuses a datatype of count blocks of elements of the call's type, at a
// stride in bytes, that is too large.
func Blocks(c *libmpi.Call, count, blocklength, strideBytes int) {
	dropEmptyBlocks(c, blocklength)
	spans(c, count, blocklength, strideBytes)
}

func spans(c *libmpi.Call, count, blocklength, strideBytes int) {
	if c.Err == nil {
		reaches(c, float64(count)*(reach(libmpi.As[libmpi.Datatype](c.Subject), blocklength)+math.Abs(float64(strideBytes))))
	}
}

// Strided is Blocks with the stride in elements.
func Strided(c *libmpi.Call, count, blocklength, stride int) {
	dropEmptyBlocks(c, blocklength)
	if c.Err == nil {
		t := libmpi.As[libmpi.Datatype](c.Subject)
		reaches(c, float64(count)*(reach(t, blocklength)+reach(t, stride)))
	}
}

// dropEmptyBlocks is for the constructors whose first argument is the number of blocks.
func dropEmptyBlocks(c *libmpi.Call, longest int) {
	if longest == 0 && workaround.EmptyVectorsCrash.On() {
		c.Substitute(func(c *libmpi.Call) bool {
			c.Arg[0] = 0
			return c.Invoke()
		})
	}
}

// Scattered is Blocks for blocks at displacements, which are in bytes or elements.
// One length stands for all.
func Scattered(c *libmpi.Call, blocklengths, displacements []int, inBytes bool) {
	if c.Err != nil {
		return
	}
	if len(blocklengths) > 0 {
		dropEmptyBlocks(c, slices.Max(blocklengths))
	}
	t, total := libmpi.As[libmpi.Datatype](c.Subject), 0.0
	for k, displacement := range displacements {
		total += reach(t, blocklengths[min(k, len(blocklengths)-1)])
		if inBytes {
			reaches(c, total+math.Abs(float64(displacement)))
		} else {
			reaches(c, total+reach(t, displacement))
		}
	}
}

// Fields is Scattered for blocks that each have a type of their own.
func Fields(c *libmpi.Call, blocklengths, displacements []int, types []libmpi.Handle) {
	total := 0.0
	for k := 0; c.Err == nil && k < len(types); k++ {
		total += reach(libmpi.As[libmpi.Datatype](types[k].Object()), blocklengths[k])
		reaches(c, total+math.Abs(float64(displacements[k])))
	}
}

// Bounds refuses a lower bound and an extent that are too large.
func Bounds(c *libmpi.Call, lb, extent int) {
	reaches(c, math.Abs(float64(lb))+math.Abs(float64(extent)))
}

// Subarray refuses a part that does not lie within its array.
func Subarray(c *libmpi.Call, sizes, subsizes, starts []int) {
	for k := 0; c.Err == nil && k < len(sizes); k++ {
		if subsizes[k] < 0 || starts[k] < 0 || subsizes[k] > sizes[k] || starts[k] > sizes[k]-subsizes[k] {
			c.Fail(errs.ErrArg, "%d elements from %d do not lie within a dimension of %d", subsizes[k], starts[k], sizes[k])
		}
	}
	whole(c, sizes)
}

// Distributed refuses a process grid that does not fit the number of processes, and
// passes the arguments of the distributions.
func Distributed[D ~int](c *libmpi.Call, i, size int, sizes []int, distributions []D, arguments, grid []int) {
	whole(c, sizes)
	cells := 1.0
	for _, n := range grid {
		cells *= float64(max(n, 0))
	}
	if cells != float64(size) {
		c.Fail(errs.ErrArg, "a grid of %v does not have %d processes", grid, size)
	}
	c.Ints(i, arguments)
	for k, argument := range arguments {
		switch {
		case c.Err != nil:
		case argument == std.DistributeDfltDarg, distributions[k] == std.DistributeNone: // which ignores its argument
			libmpi.ArrayAt[int32](c, i, len(arguments))[k] = int32(libmpi.Constant("MPI_DISTRIBUTE_DFLT_DARG"))
		case argument < 1:
			c.Fail(errs.ErrArg, "the distribution argument %d is not positive", argument)
		}
	}
	if c.Err == nil && workaround.CyclicRowsMisplaced.On() {
		c.Substitute(func(c *libmpi.Call) bool { // the order comes later among the arguments
			if cyclicAboveBlock(distributions, arguments, grid, int(c.Arg[i+2]) == libmpi.Constant("MPI_ORDER_C")) {
				c.Fail(errs.ErrType, "%s misplaces the elements of this distribution", libmpi.Library.Version)
			}
			return c.Invoke()
		})
	}
}

// cyclicAboveBlock reports whether a dimension that is cyclic in blocks varies more slowly than one that is split by block.
func cyclicAboveBlock[D ~int](distributions []D, arguments, grid []int, rowMajor bool) bool {
	for k, cyclic := range distributions {
		for j, block := range distributions {
			inBlocks := cyclic == std.DistributeCyclic && arguments[k] > 1 && arguments[k] != std.DistributeDfltDarg
			if inBlocks && block == std.DistributeBlock && grid[j] > 1 && (j > k) == rowMajor {
				return true
			}
		}
	}
	return false
}

func whole(c *libmpi.Call, sizes []int) {
	if !c.Enough("the list of dimensions", len(sizes), 1) {
		return
	}
	total := reach(libmpi.As[libmpi.Datatype](c.Subject), 1)
	for _, size := range sizes {
		total *= float64(size)
		if size < 1 {
			c.Fail(errs.ErrArg, "a dimension has %d elements", size)
		}
	}
	reaches(c, total)
}

// reach is at least the size and the span of count elements.
func reach(t *libmpi.Datatype, count int) float64 {
	return math.Abs(float64(count)) * float64(max(t.Size, t.Extent, -t.Extent, t.ReportedExtent))
}

func reaches(c *libmpi.Call, bytes float64) {
	if bytes > typeReach {
		c.Fail(errs.ErrCount, "the datatype would span about %.3g bytes, which is more than memory can hold", bytes)
	}
}
