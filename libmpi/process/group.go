package process

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
)

// Subset passes a count and that many distinct ranks of the call's group.
func Subset(c *libmpi.Call, i int, ranks []int) {
	c.Length(i, len(ranks))
	c.Members(i+1, ranks)
	seen := make(map[int]bool, len(ranks))
	for _, rank := range ranks {
		distinct(c, seen, rank)
	}
}

func distinct(c *libmpi.Call, seen map[int]bool, rank int) {
	if seen[rank] {
		c.Fail(errs.ErrRank, "rank %d is named twice", rank)
	}
	seen[rank] = true
}

// Ranges passes a count and that many triplets of first rank, last rank and stride.
func Ranges(c *libmpi.Call, i int, ranges [][3]int) {
	flat := make([]int, 0, 3*len(ranges))
	seen := map[int]bool{}
	for _, r := range ranges {
		first, last, stride := r[0], r[1], r[2]
		c.Int(i, last)
		if stride == 0 || !libmpi.FitsInt32(stride) || stride > 0 && last < first || stride < 0 && last > first {
			c.Fail(errs.ErrArg, "a stride of %d does not lead from rank %d to %d", stride, first, last)
		}
		for rank := first; c.Err == nil && (stride > 0 && rank <= last || stride < 0 && rank >= last); rank += stride {
			c.Member(i, rank, errs.ErrRank)
			distinct(c, seen, rank)
			// Libraries differ on a last rank that the stride steps over.
			r[1] = rank
		}
		flat = append(flat, r[:]...)
	}
	c.Length(i, len(ranges))
	c.Ints(i+1, flat)
}

// Peers passes a count and that many ranks of the call's group, or MPI_PROC_NULL.
func Peers(c *libmpi.Call, i int, ranks []int) {
	out := libmpi.Array[int32](c, i+1, len(ranks))
	for k, rank := range ranks {
		c.Peer(i, rank)
		out[k] = int32(c.Arg[i])
	}
	c.Length(i, len(ranks))
}

// Subgroup passes a group of processes of the call's communicator. Libraries crash on any other.
func Subgroup(c *libmpi.Call, i int, group libmpi.Handle) {
	c.Handle(i, libmpi.KindGroup, group)
	if c.Err == nil {
		Within(c, group, &std.CommGroup)
	}
}

// Within refuses a group with processes that are not in that of the call's object, which groupOf gives.
func Within(c *libmpi.Call, group libmpi.Handle, groupOf *proc.Proc) {
	outside := briefGroup(c, &std.GroupDifference, group.Object().Raw, briefGroup(c, groupOf, c.Subject.Raw))
	if n := c.Ask(&std.GroupSize, 1, outside)[0].Int(); n > 0 {
		c.Fail(errs.ErrGroup, "%d of the group's processes are not in the %s", n, c.Subject.Kind.Noun())
	}
}

// briefGroup asks for a group that is freed when the call ends.
func briefGroup(c *libmpi.Call, p *proc.Proc, words ...uintptr) uintptr {
	group := libmpi.KindGroup.Trim(uintptr(c.Ask(p, 1, words...)[0]))
	if c.Err == nil && group != libmpi.PredefinedObject("MPI_GROUP_EMPTY").Raw {
		c.Defer(func() { _ = libmpi.AskByRef(&std.GroupFree, group) })
	}
	return group
}
