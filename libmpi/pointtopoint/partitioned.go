package pointtopoint

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/loader"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// Partitioned passes an address, a number of partitions, the count of each and a datatype.
// Its result is for GotPartitioned.
func Partitioned(c *libmpi.Call, i int, b libmpi.Buffer, partitions, peer int) (packed *PackedCopy) {
	t := c.Place(i, b, b.Len())
	if partitions < 1 || b.Len()%partitions != 0 {
		c.Fail(errs.ErrCount, "%d elements cannot form %d equal partitions", b.Len(), partitions)
	}
	c.Int(i+1, partitions)
	if c.Err != nil {
		return nil
	}
	c.Arg[i+2], c.Arg[i+3] = uintptr(b.Len()/partitions), t.Raw
	if workaround.PartitionsIgnoreGaps.On() && !t.Map().Gapless() && libmpi.SizeOf(b) > 0 && peer != libmpi.ProcNull {
		packed = passPackedCopy(c, i, b, partitions)
	}
	receives := c.Proc.Params[i+4].Kind == proc.Source
	if receives && workaround.PartitionsOverrun.On() {
		c.Pins.HoldUntil(loader.BoundPartitions(c.Arg[i], libmpi.SizeOf(b)))
	}
	return packed
}

// Partner passes the peer of a partitioned send or receive. Where MPI_PROC_NULL would crash
// the library, a persistent request to nobody stands in.
func Partner(c *libmpi.Call, i, rank int) {
	c.Peer(i, rank)
	if rank == libmpi.ProcNull && workaround.NullPartnerCrashes.On() {
		c.Substitute(func(c *libmpi.Call) bool {
			tag, comm, request := c.Arg[i+1], c.Arg[i+2], c.Arg[i+4]
			copy(c.Arg[:], []uintptr{0, 0, libmpi.ByteType.Raw, c.Arg[i], tag, comm, request})
			c.Fn, c.Flavor = libmpi.Resolve(&std.SendInit), libmpi.NoPartner
			return c.Invoke()
		})
	}
}

// OnArrival is On for MPI_Parrived. All has arrived for a request that is null.
func OnArrival(c *libmpi.Call, i int, h libmpi.Handle) {
	if h.Object() == nil {
		c.Arg[i] = libmpi.KindRequest.Null()
		c.Substitute(allArrived)
	} else {
		c.OnRequest(i, h)
	}
}

func allArrived(c *libmpi.Call) bool {
	c.Cell[2] = 1
	return true
}

func invokeArrived(c *libmpi.Call) bool {
	r := c.SubjectRequest()
	ok := c.Invoke()
	if ok && c.GotBool(2) {
		c.FailWith(r.CopyPartitions(int(c.Arg[1]), int(c.Arg[1])))
		r.Arrived()
	}
	return c.Err == nil
}

// GotPartitioned is GotPersistent for a partitioned send or receive.
func GotPartitioned(c *libmpi.Call, i, partitions int, sends bool, packed *PackedCopy) libmpi.Handle {
	if sends {
		c.Flavor |= libmpi.PartitionedSend
	} else {
		c.Flavor |= libmpi.PartitionedRecv
	}
	h := c.GotPersistent(i)
	libmpi.As[libmpi.Request](h.Object()).Extras().Partitions = partitions
	if start := c.Arg[0]; !sends && workaround.PartitionsOverrun.On() {
		libmpi.OnCompletion(h, func() error {
			if loader.PartitionsDropped(start) {
				return errs.New("", errs.ErrTruncate, "the partitioned message is longer than its receive").Err()
			}
			return nil
		})
	}
	if packed != nil {
		packed.attach(h, sends)
	}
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
	case r.Flavor&libmpi.NoPartner != 0, !r.Active:
		c.Substitute(allArrived)
	case !sends:
		c.Substitute(invokeArrived)
	}
	for _, partition := range partitions {
		if limit := r.Extras().Partitions; partition < 0 || partition >= limit {
			c.Fail(errs.ErrArg, "there is no partition %d among %d", partition, limit)
		} else if sends && c.Err == nil {
			c.FailWith(r.CopyPartitions(partition, partition))
		}
	}
}

// PartitionRange is Partitions for those of a send from low to high.
func PartitionRange(c *libmpi.Call, low, high int) {
	if low > high {
		c.Fail(errs.ErrArg, "the range from %d to %d is empty", low, high)
	}
	if Partitions(c, true, low, high); c.Err == nil {
		c.FailWith(c.SubjectRequest().CopyPartitions(low+1, high-1))
	}
}
