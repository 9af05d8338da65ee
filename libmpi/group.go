package libmpi

// Subset passes a count and that many distinct ranks of the call's group.
func (c *Call) Subset(i int, ranks []int) {
	c.Length(i, len(ranks))
	c.Members(i+1, ranks)
	seen := make(map[int]bool, len(ranks))
	for _, rank := range ranks {
		c.distinct(seen, rank)
	}
}

func (c *Call) distinct(seen map[int]bool, rank int) {
	if seen[rank] {
		c.Fail(ErrRank, "rank %d is named twice", rank)
	}
	seen[rank] = true
}

// Ranges passes a count and that many triplets of first rank, last rank and stride.
func (c *Call) Ranges(i int, ranges [][3]int) {
	flat := make([]int, 0, 3*len(ranges))
	seen := map[int]bool{}
	for _, r := range ranges {
		first, last, stride := r[0], r[1], r[2]
		c.Int(i, last)
		if stride == 0 || !fitsInt32(stride) || stride > 0 && last < first || stride < 0 && last > first {
			c.Fail(ErrArg, "a stride of %d does not lead from rank %d to %d", stride, first, last)
		}
		for rank := first; c.err == nil && (stride > 0 && rank <= last || stride < 0 && rank >= last); rank += stride {
			c.Member(i, rank, ErrRank)
			c.distinct(seen, rank)
			// Libraries differ on a last rank that the stride steps over.
			r[1] = rank
		}
		flat = append(flat, r[:]...)
	}
	c.Length(i, len(ranges))
	c.Ints(i+1, flat)
}

// Peers passes a count and that many ranks of the call's group, or MPI_PROC_NULL.
func (c *Call) Peers(i int, ranks []int) {
	out := array[int32](c, i+1, len(ranks))
	for k, rank := range ranks {
		c.Peer(i, rank)
		out[k] = int32(c.arg[i])
	}
	c.Length(i, len(ranks))
}

var (
	procCommGroup       = Proc{Name: "MPI_Comm_group"}
	procGroupDifference = Proc{Name: "MPI_Group_difference"}
)

// Subgroup passes a group of processes of the call's communicator. Libraries crash on any other.
func (c *Call) Subgroup(i int, group Handle) {
	if c.Handle(i, KindGroup, group); c.err == nil {
		c.within(group, &procCommGroup)
	}
}

// within refuses a group with processes that are not in that of the call's object, which groupOf gives.
func (c *Call) within(group Handle, groupOf *Proc) {
	outside := c.briefGroup(&procGroupDifference, group.obj.raw, c.briefGroup(groupOf, c.on.raw))
	if n := c.ask(&procGroupSize, 1, outside)[0].int(); n > 0 {
		c.Fail(ErrGroup, "%d of the group's processes are not in the %s", n, kinds[c.on.kind].noun)
	}
}

// briefGroup asks for a group that is freed when the call ends.
func (c *Call) briefGroup(p *Proc, words ...uintptr) uintptr {
	group := KindGroup.trim(uintptr(c.ask(p, 1, words...)[0]))
	if c.err == nil && group != predefined["MPI_GROUP_EMPTY"].raw {
		c.later(func() { _ = askByRef(&procGroupFree, group) })
	}
	return group
}
