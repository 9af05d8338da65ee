package topology

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/std"
)

// shortRings lists the dimensions of a grid along which both neighbours are the same.
func shortRings(c *libmpi.Call, m *libmpi.Comm, ndims int) (dimensions []int) {
	for d := range ndims {
		if ends := c.Ask(&std.CartShift, 2, m.Raw, uintptr(d), 1); ends[0].Int() == ends[1].Int() && ends[0].Int() >= 0 {
			dimensions = append(dimensions, d)
		}
	}
	return dimensions
}
