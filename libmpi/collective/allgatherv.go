package collective

import (
	"slices"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/loader"
	"github.com/mpigen/mpigen/libmpi/std"
)

// sendToEach makes MPI_Ialltoallv, with one block for all ranks, stand in for MPI_Iallgatherv.
func sendToEach(c *libmpi.Call, recv libmpi.Buffer) {
	comm := libmpi.As[libmpi.Comm](c.Subject)
	if c.Err != nil || !c.Proc.Async || c.Proc.Persistent || comm.Inter || libmpi.Library.Peers() == loader.Mixed {
		return
	}
	c.Substitute(func(c *libmpi.Call) bool {
		n, inPlace := c.NumPeers, c.Arg[0] == libmpi.Native.InPlace
		count, start := int64(c.Arg[1]), int64(0)
		received, places := slices.Clone(libmpi.ArrayAt[int64](c, 4, n)), slices.Clone(libmpi.ArrayAt[int64](c, 5, n))
		if t := libmpi.DatatypeOf(recv); inPlace && t != nil {
			// The library refuses two buffers at one address, so the first begins one element on.
			count, start, received[comm.Rank] = received[comm.Rank], places[comm.Rank]-1, 0
			c.Arg[0], c.Arg[2] = c.Arg[3]+uintptr(t.Extent), c.Arg[6]
		} else if inPlace { // nothing moves
			count, c.Arg[0], c.Arg[2] = 0, 0, c.Arg[6]
		}
		copy(c.Arg[3:], c.Arg[2:])
		counts, starts := libmpi.Array[int64](c, 1, n), libmpi.Array[int64](c, 2, n)
		for k := range n {
			counts[k], starts[k] = count, start
		}
		if inPlace {
			counts[comm.Rank] = 0
		}
		copy(libmpi.Array[int64](c, 5, n), received)
		copy(libmpi.Array[int64](c, 6, n), places)
		libmpi.Resolve(&std.Ialltoallv)
		c.Fn, c.Large, c.NumWide = std.Ialltoallv.LargeAddress.Load(), false, 0
		return c.Invoke()
	})
}
