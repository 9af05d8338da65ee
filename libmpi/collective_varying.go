package libmpi

// Varying describes blocks that each have a count and a displacement and, in the w
// forms, a datatype. It is apart from their Buffer, with which it would escape to the heap.
type Varying struct {
	// Displacements are in elements, or in bytes where there are Types. Nil means packed.
	Counts, Displacements []int
	Types                 []Handle
}

// A layout says how C takes a Varying.
type layout struct {
	// typed says that each block has a datatype; wordDispls that displacements are always 64 bits wide.
	typed, wordDispls bool
}

// varying passes an address, counts, displacements and a datatype or datatypes, for
// n blocks. It returns the size in bytes of block own.
func (c *Call) varying(i int, b Buffer, v Varying, n int, l layout, own int) (bytes int) {
	if bytes, ok := c.plainVarying(i, b, &v, n, l, own); ok {
		return bytes
	}
	if !c.Enough("the slice of counts", len(v.Counts), n) ||
		v.Displacements != nil && !c.Enough("the slice of displacements", len(v.Displacements), n) ||
		l.typed && !c.Enough("the slice of datatypes", len(v.Types), n) {
		return 0
	}
	var t *datatype
	var types handleArray
	if l.typed {
		types = c.handleArray(i+3, KindDatatype, n)
	} else if t = c.typeOf(b); t != nil {
		c.arg[i+3] = t.raw
		c.retain(t.raw, t)
	}
	c.Address(i, b)
	c.Counts(i+1, v.Counts[:n])
	displacements := c.displacementArray(i+2, n, l)
	next := 0
	for k := 0; k < n && c.err == nil; k++ {
		count, unit := v.Counts[k], 1
		if l.typed {
			if t = c.blockType(v.Types[k], count); t == nil {
				return 0
			}
			types.set(k, t.raw)
			c.retain(t.raw, t)
		} else {
			unit = t.extent
		}
		if v.Displacements != nil {
			next = v.Displacements[k]
		}
		offset, ok := multiply(next, unit)
		if !ok {
			c.Fail(ErrDisp, "the displacement %d is more than memory can hold", next)
		}
		c.holds(b, t, offset, count)
		if displacements[k] = int64(next); !l.wordDispls {
			c.widen(next)
		}
		if k == own {
			bytes = count * t.size
		}
		if l.typed {
			count *= t.extent
		}
		next += count
	}
	return bytes
}

// plainVarying is varying for the usual case, in one pass. If it is not ok, only varying can tell.
func (c *Call) plainVarying(i int, b Buffer, v *Varying, n int, l layout, own int) (bytes int, ok bool) {
	t := b.typ
	if l.typed || t == nil || t.stride.Load() == 0 || c.err != nil || len(v.Counts) < n || len(v.Displacements) < n || n == 0 {
		return 0, false
	}
	both := array[int64](c, i+1, 2*n)
	counts, displacements := both[:n], both[n:]
	for k, count := range v.Counts[:n] {
		at := v.Displacements[k]
		if uint(count|at) > uint(intLimit) || !b.plainlyHolds(t, at*t.extent, count) {
			return 0, false
		}
		counts[k], displacements[k] = int64(count), int64(at)
	}
	c.address(i, b)
	c.arg[i+2], c.arg[i+3] = c.arg[i+1]+uintptr(8*n), t.raw
	c.wide[c.nwide], c.wide[c.nwide+1] = counts, displacements
	c.nwide += 2
	if c.retain(t.raw, t); own >= 0 && own < n {
		bytes = v.Counts[own] * t.size
	}
	return bytes, true
}

func (c *Call) displacementArray(i, n int, l layout) []int64 {
	if l.wordDispls {
		return array[int64](c, i, n)
	}
	return c.wideArray(i, n)
}

// blockType lets an empty block go without a datatype.
func (c *Call) blockType(h Handle, count int) *datatype {
	if h.obj == nil && count == 0 {
		return c.committed(byteType)
	}
	return c.committedHandle(h)
}

func (c *Call) unusedVarying(i int) {
	c.arg[i], c.arg[i+1], c.arg[i+2], c.arg[i+3] = 0, 0, 0, byteType.raw
}

func (c *Call) ownRank() int {
	if m := c.comm(); m != nil {
		return m.rank
	}
	return -1
}

// Gatherv is Gather with varying blocks.
func (c *Call) Gatherv(i int, send, recv Buffer, into Varying, root int) {
	c.gatherv(i, send, recv, into, c.root(i+7, root))
}

// Allgatherv is Allgather with varying blocks.
func (c *Call) Allgatherv(i int, send, recv Buffer, into Varying) {
	c.gatherv(i, send, recv, into, everyRank)
}

func (c *Call) gatherv(i int, send, recv Buffer, into Varying, r role) {
	if bytes := c.ownBlock(i, send, r); r.isRoot {
		c.apart(send, recv)
		c.ownBlockFits(bytes, c.varying(i+3, recv, into, c.peers, layout{}, c.ownRank()), nil)
	} else {
		c.unusedVarying(i + 3)
	}
}

// Scatterv is Scatter with varying blocks.
func (c *Call) Scatterv(i int, send Buffer, from Varying, recv Buffer, root int) {
	r := c.root(i+7, root)
	if room := c.ownBlock(i+4, recv, r); r.isRoot {
		c.apart(send, recv)
		c.ownBlockFits(c.varying(i, send, from, c.peers, layout{}, c.ownRank()), room, recv.typ)
	} else {
		c.unusedVarying(i)
	}
}

// Alltoallv is Alltoall with varying blocks.
func (c *Call) Alltoallv(i int, send Buffer, from Varying, recv Buffer, into Varying) {
	c.alltoallv(i, send, from, recv, into, layout{})
}

// Alltoallw is Alltoallv with a datatype for each block.
func (c *Call) Alltoallw(i int, send Buffer, from Varying, recv Buffer, into Varying) {
	c.alltoallv(i, send, from, recv, into, layout{typed: true})
}

func (c *Call) alltoallv(i int, send Buffer, from Varying, recv Buffer, into Varying, l layout) {
	room := c.varying(i+4, recv, into, c.peers, l, c.ownRank())
	if c.inPlace(send, everyRank) {
		copy(c.arg[i:i+4], c.arg[i+4:])
		c.arg[i] = native.inPlace
		return
	}
	c.ownBlockFits(c.varying(i, send, from, c.peers, l, c.ownRank()), room, nil)
}

// NeighborAllgatherv is NeighborAllgather with varying blocks.
func (c *Call) NeighborAllgatherv(i int, send, recv Buffer, into Varying) {
	t := c.topology(0)
	c.ownBlock(i, send, role{contributes: true})
	c.varying(i+3, recv, into, t.in, layout{}, -1)
}

// NeighborAlltoallv is NeighborAlltoall with varying blocks.
func (c *Call) NeighborAlltoallv(i int, send Buffer, from Varying, recv Buffer, into Varying) {
	c.exchange(i, send, from, recv, into, layout{})
}

// NeighborAlltoallw is NeighborAlltoallv with a datatype for each block.
func (c *Call) NeighborAlltoallw(i int, send Buffer, from Varying, recv Buffer, into Varying) {
	c.PreferLarge() // MPICH 4.0 mixes up the two numbers of neighbours in the ordinary form
	c.exchange(i, send, from, recv, into, layout{typed: true, wordDispls: true})
}

func (c *Call) exchange(i int, send Buffer, from Varying, recv Buffer, into Varying, l layout) {
	t := c.topology(0)
	c.varying(i, send, from, t.out, l, -1)
	c.varying(i+4, recv, into, t.in, l, -1)
	if c.swapsBlocks(t) {
		c.swapBackVarying(i+4, t, l)
	}
}
