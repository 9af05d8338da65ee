package collective

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/topology"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// Varying describes blocks that each have a count and a displacement and, in the w
// forms, a datatype. It is apart from their Buffer, with which it would escape to the heap.
type Varying struct {
	// Displacements are in elements, or in bytes where there are Types. Nil means packed.
	Counts, Displacements []int
	Types                 []libmpi.Handle
}

// A layout says how C takes a Varying.
type layout struct {
	// typed says that each block has a datatype; wordDispls that displacements are always 64 bits wide.
	typed, wordDispls bool
}

// varying passes an address, counts, displacements and a datatype or datatypes, for
// n blocks. It returns the size in bytes of block own.
func varying(c *libmpi.Call, i int, b libmpi.Buffer, v Varying, n int, l layout, own int) (bytes int) {
	if bytes, ok := plainVarying(c, i, b, &v, n, l, own); ok {
		return bytes
	}
	if !c.Enough("the slice of counts", len(v.Counts), n) ||
		v.Displacements != nil && !c.Enough("the slice of displacements", len(v.Displacements), n) ||
		l.typed && !c.Enough("the slice of datatypes", len(v.Types), n) {
		return 0
	}
	var t *libmpi.Datatype
	var types libmpi.HandleArray
	if l.typed {
		types = c.HandleArray(i+3, libmpi.KindDatatype, n)
	} else if t = c.TypeOf(b); t != nil {
		c.Arg[i+3] = t.Raw
		c.RetainType(t.Raw, t)
	}
	c.Address(i, b)
	c.Counts(i+1, v.Counts[:n])
	displacements := displacementArray(c, i+2, n, l)
	next := 0
	for k := 0; k < n && c.Err == nil; k++ {
		count, unit := v.Counts[k], 1
		if l.typed {
			t = blockType(c, v.Types[k], count)
			if t == nil {
				return 0
			}
			types.Set(k, t.Raw)
			c.RetainType(t.Raw, t)
		} else {
			unit = t.Extent
		}
		if v.Displacements != nil {
			next = v.Displacements[k]
		}
		offset, ok := libmpi.Multiply(next, unit)
		if !ok {
			c.Fail(errs.ErrDisp, "the displacement %d is more than memory can hold", next)
		}
		c.Holds(b, t, offset, count)
		displacements[k] = int64(next)
		if !l.wordDispls {
			c.Widen(next)
		}
		if k == own {
			bytes = count * t.Size
		}
		if l.typed {
			count *= t.Extent
		}
		next += count
	}
	return bytes
}

// plainVarying is varying for the usual case, in one pass. If it is not ok, only varying can tell.
func plainVarying(c *libmpi.Call, i int, b libmpi.Buffer, v *Varying, n int, l layout, own int) (bytes int, ok bool) {
	t := libmpi.DatatypeOf(b)
	if l.typed || t == nil || t.Stride.Load() == 0 || c.Err != nil || len(v.Counts) < n || len(v.Displacements) < n || n == 0 {
		return 0, false
	}
	both := libmpi.Array[int64](c, i+1, 2*n)
	counts, displacements := both[:n], both[n:]
	for k, count := range v.Counts[:n] {
		at := v.Displacements[k]
		if uint(count|at) > uint(libmpi.IntLimit) || !libmpi.PlainlyHolds(b, t, at*t.Extent, count) {
			return 0, false
		}
		counts[k], displacements[k] = int64(count), int64(at)
	}
	c.Lend(i, b)
	c.Arg[i+2], c.Arg[i+3] = c.Arg[i+1]+uintptr(8*n), t.Raw
	c.WideArrays[c.NumWide], c.WideArrays[c.NumWide+1] = counts, displacements
	c.NumWide += 2
	c.RetainType(t.Raw, t)
	if own >= 0 && own < n {
		bytes = v.Counts[own] * t.Size
	}
	return bytes, true
}

func displacementArray(c *libmpi.Call, i, n int, l layout) []int64 {
	if l.wordDispls {
		return libmpi.Array[int64](c, i, n)
	}
	return c.WideArray(i, n)
}

// blockType lets an empty block go without a datatype.
func blockType(c *libmpi.Call, h libmpi.Handle, count int) *libmpi.Datatype {
	if h.Object() == nil && count == 0 {
		return c.CommittedType(libmpi.ByteType)
	}
	return c.CommittedHandle(h)
}

func unusedVarying(c *libmpi.Call, i int) {
	c.Arg[i], c.Arg[i+1], c.Arg[i+2], c.Arg[i+3] = 0, 0, 0, libmpi.ByteType.Raw
}

func ownRank(c *libmpi.Call) int {
	if m := c.SubjectComm(); m != nil {
		return m.Rank
	}
	return -1
}

// Gatherv is Gather with varying blocks.
func Gatherv(c *libmpi.Call, i int, send, recv libmpi.Buffer, into Varying, root int) {
	gatherv(c, i, send, recv, into, passRoot(c, i+7, root))
}

// Allgatherv is Allgather with varying blocks.
func Allgatherv(c *libmpi.Call, i int, send, recv libmpi.Buffer, into Varying) {
	gatherv(c, i, send, recv, into, everyRank)
}

func gatherv(c *libmpi.Call, i int, send, recv libmpi.Buffer, into Varying, r role) {
	if bytes := ownBlock(c, i, send, r); r.isRoot {
		disjoint(c, send, recv)
		ownBlockFits(c, bytes, varying(c, i+3, recv, into, c.NumPeers, layout{}, ownRank(c)), nil)
	} else {
		unusedVarying(c, i+3)
	}
}

// Scatterv is Scatter with varying blocks.
func Scatterv(c *libmpi.Call, i int, send libmpi.Buffer, from Varying, recv libmpi.Buffer, root int) {
	r := passRoot(c, i+7, root)
	if room := ownBlock(c, i+4, recv, r); r.isRoot {
		disjoint(c, send, recv)
		ownBlockFits(c, varying(c, i, send, from, c.NumPeers, layout{}, ownRank(c)), room, libmpi.DatatypeOf(recv))
	} else {
		unusedVarying(c, i)
	}
}

// Alltoallv is Alltoall with varying blocks.
func Alltoallv(c *libmpi.Call, i int, send libmpi.Buffer, from Varying, recv libmpi.Buffer, into Varying) {
	alltoallv(c, i, send, from, recv, into, layout{})
}

// Alltoallw is Alltoallv with a datatype for each block.
func Alltoallw(c *libmpi.Call, i int, send libmpi.Buffer, from Varying, recv libmpi.Buffer, into Varying) {
	alltoallv(c, i, send, from, recv, into, layout{typed: true})
}

func alltoallv(c *libmpi.Call, i int, send libmpi.Buffer, from Varying, recv libmpi.Buffer, into Varying, l layout) {
	room := varying(c, i+4, recv, into, c.NumPeers, l, ownRank(c))
	if inPlace(c, send, everyRank) {
		copy(c.Arg[i:i+4], c.Arg[i+4:])
		c.Arg[i] = libmpi.Native.InPlace
		return
	}
	ownBlockFits(c, varying(c, i, send, from, c.NumPeers, l, ownRank(c)), room, nil)
}

// NeighborAllgatherv is NeighborAllgather with varying blocks.
func NeighborAllgatherv(c *libmpi.Call, i int, send, recv libmpi.Buffer, into Varying) {
	t := topology.Of(c, 0)
	ownBlock(c, i, send, role{contributes: true})
	varying(c, i+3, recv, into, t.In, layout{}, -1)
}

// NeighborAlltoallv is NeighborAlltoall with varying blocks.
func NeighborAlltoallv(c *libmpi.Call, i int, send libmpi.Buffer, from Varying, recv libmpi.Buffer, into Varying) {
	exchange(c, i, send, from, recv, into, layout{})
}

// NeighborAlltoallw is NeighborAlltoallv with a datatype for each block.
func NeighborAlltoallw(c *libmpi.Call, i int, send libmpi.Buffer, from Varying, recv libmpi.Buffer, into Varying) {
	if workaround.NeighborCountsMixed.On() {
		c.PreferLarge()
	}
	exchange(c, i, send, from, recv, into, layout{typed: true, wordDispls: true})
}

func exchange(c *libmpi.Call, i int, send libmpi.Buffer, from Varying, recv libmpi.Buffer, into Varying, l layout) {
	t := topology.Of(c, 0)
	varying(c, i, send, from, t.Out, l, -1)
	varying(c, i+4, recv, into, t.In, l, -1)
	if swapsBlocks(c, t, withDisplacements) {
		swapBackVarying(c, i+4, t, l)
	}
}
