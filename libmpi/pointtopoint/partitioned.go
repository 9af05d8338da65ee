package pointtopoint

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// Partitioned passes an address, a number of partitions, the count of each and a datatype.
func Partitioned(c *libmpi.Call, i int, b libmpi.Buffer, partitions int) {
	t := c.Place(i, b, b.Len())
	if partitions < 1 || b.Len()%partitions != 0 {
		c.Fail(errs.ErrCount, "%d elements cannot form %d equal partitions", b.Len(), partitions)
	}
	c.Int(i+1, partitions)
	if c.Err == nil {
		c.Arg[i+2], c.Arg[i+3] = uintptr(b.Len()/partitions), t.Raw
	}
}

// Partner passes the peer of a partitioned send or receive. MPICH crashes on MPI_PROC_NULL.
func Partner(c *libmpi.Call, i, rank int) {
	c.Peer(i, rank)
	if c.Err == nil && rank == libmpi.ProcNull && workaround.NullPartnerCrashes.On() {
		c.Fail(errs.ErrRank, "%s cannot partition a message for MPI_PROC_NULL", libmpi.Library.Version)
	}
}

// GotPartitioned is GotPersistent for a partitioned send or receive.
func GotPartitioned(c *libmpi.Call, i, partitions int, sends bool) libmpi.Handle {
	c.Flavor = libmpi.PartitionedRecv
	if sends {
		c.Flavor = libmpi.PartitionedSend
	}
	h := c.GotPersistent(i)
	libmpi.As[libmpi.Request](h.Object()).Extras().Partitions = partitions
	return h
}

// Partitions refuses partitions that the call's request, an active partitioned
// send or receive, does not have.
func Partitions(c *libmpi.Call, sends bool, partitions ...int) {
	r, want, noun := c.SubjectRequest(), libmpi.PartitionedRecv, "receive"
	if sends {
		want, noun = libmpi.PartitionedSend, "send"
	}
	switch {
	case r == nil, r.Flavor&libmpi.FromElsewhere != 0:
		return
	case r.Flavor&want == 0:
		c.Fail(errs.ErrRequest, "the request is not that of a partitioned %s", noun)
		return
	case sends && !r.Active:
		c.Fail(errs.ErrRequest, "the request has not been started")
	}
	for _, partition := range partitions {
		if limit := r.Extras().Partitions; partition < 0 || partition >= limit {
			c.Fail(errs.ErrArg, "there is no partition %d among %d", partition, limit)
		}
	}
}

// Ascending refuses a range that ends before it begins.
func Ascending(c *libmpi.Call, low, high int) {
	if low > high {
		c.Fail(errs.ErrArg, "the range from %d to %d is empty", low, high)
	}
}
