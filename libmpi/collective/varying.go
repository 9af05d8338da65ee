package collective

import (
	"math"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/datatypes"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/topology"
	"github.com/mpigen/mpigen/libmpi/typemap"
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

// varying passes an address, counts, displacements and a datatype or datatypes, for n blocks.
func varying(c *libmpi.Call, i int, b libmpi.Buffer, v *Varying, n int, l layout) {
	if !plainVarying(c, i, b, v, n, l) {
		checkedVarying(c, i, b, v, n, l)
	}
}

func checkedVarying(c *libmpi.Call, i int, b libmpi.Buffer, v *Varying, n int, l layout) {
	if !c.Enough("the slice of counts", len(v.Counts), n) ||
		v.Displacements != nil && !c.Enough("the slice of displacements", len(v.Displacements), n) ||
		l.typed && !c.Enough("the slice of datatypes", len(v.Types), n) {
		return
	}
	var types libmpi.HandleArray
	if l.typed {
		types = c.HandleArray(i+3, libmpi.KindDatatype, n)
	} else if t := c.TypeOf(b); t != nil {
		c.Arg[i+3] = t.Raw
		c.RetainType(t.Raw, t)
	}
	c.Address(i, b)
	c.Counts(i+1, v.Counts[:n])
	displacements := displacementArray(c, i+2, n, l)
	v.each(c, b, n, l, func(k int, t *libmpi.Datatype, displacement, offset int) {
		if l.typed {
			types.Set(k, t.Raw)
			c.RetainType(t.Raw, t)
		}
		if l.typed && v.Counts[k] > 0 && !libmpi.CanHold(b, t) {
			c.Fail(errs.ErrType, "the datatype of block %d has numbers of another kind or width than the slice's elements", k)
		}
		c.Holds(b, t, offset, v.Counts[k])
		displacements[k] = int64(displacement)
		if !l.wordDispls {
			c.Widen(displacement)
		}
	})
}

// each visits n blocks until the call fails, with the displacement of each and its offset in bytes.
func (v *Varying) each(c *libmpi.Call, b libmpi.Buffer, n int, l layout, visit func(k int, t *libmpi.Datatype, displacement, offset int)) {
	next := 0
	for k, count := range v.Counts[:n] {
		t := v.typeOf(c, b, k, l)
		if t == nil {
			return
		}
		unit, length := t.Extent, count
		if l.typed {
			unit, length = 1, count*t.Extent
		}
		if v.Displacements != nil {
			next = v.Displacements[k]
		}
		displacement := next
		if count == 0 && (next < 0 || next > libmpi.IntLimit) { // an empty block may lie anywhere
			displacement = 0
		}
		offset, ok := libmpi.Multiply(displacement, unit)
		if !ok && count != 0 {
			c.Fail(errs.ErrDisp, "the displacement %d is more than memory can hold", next)
		}
		visit(k, t, displacement, offset)
		next += length
	}
}

// typeOf lets an empty block go without a datatype.
func (v *Varying) typeOf(c *libmpi.Call, b libmpi.Buffer, k int, l layout) *libmpi.Datatype {
	switch {
	case !l.typed:
		return c.TypeOf(b)
	case v.Types[k].Object() == nil && v.Counts[k] == 0:
		return c.CommittedType(libmpi.ByteType)
	}
	return c.CommittedHandle(v.Types[k])
}

// own returns the checked block that the calling rank exchanges with itself. Between two groups there is none.
func (v *Varying) own(c *libmpi.Call, b libmpi.Buffer, l layout) block {
	if m := c.SubjectComm(); m != nil && !m.Inter {
		if t := v.typeOf(c, b, m.Rank, l); t != nil {
			return block{t, v.Counts[m.Rank] * t.Size}
		}
	}
	return block{}
}

// plainVarying is checkedVarying for the usual case, in one pass. If it is false, only that can tell.
func plainVarying(c *libmpi.Call, i int, b libmpi.Buffer, v *Varying, n int, l layout) bool {
	t := libmpi.DatatypeOf(b)
	if l.typed || t == nil || t.Stride.Load() == 0 || c.Err != nil || len(v.Counts) < n || len(v.Displacements) < n || n == 0 {
		return false
	}
	both := libmpi.Array[int64](c, i+1, 2*n)
	counts, displacements := both[:n], both[n:]
	for k, count := range v.Counts[:n] {
		at := v.Displacements[k]
		if uint(count|at) > uint(libmpi.IntLimit) || !libmpi.PlainlyHolds(b, t, at*t.Extent, count) {
			return false
		}
		counts[k], displacements[k] = int64(count), int64(at)
	}
	c.Lend(i, b)
	c.Arg[i+2], c.Arg[i+3] = c.Arg[i+1]+uintptr(8*n), t.Raw
	c.WideArrays[c.NumWide], c.WideArrays[c.NumWide+1] = counts, displacements
	c.NumWide += 2
	c.RetainType(t.Raw, t)
	return true
}

// A side is what a collective sends or receives: n varying blocks, or without those the whole buffer.
type side struct {
	blocks *Varying
	n      int
}

// disjoint is Call.Disjoint for checked buffers with varying blocks.
func disjoint(c *libmpi.Call, send libmpi.Buffer, from side, recv libmpi.Buffer, into side, l layout) {
	if c.Err != nil || !libmpi.MayOverlap(send, recv) {
		return
	}
	o := typemap.NewOverlap()
	add := func(which int, b libmpi.Buffer, s side) {
		address := int(uintptr(libmpi.AddressOf(b)))
		if s.blocks != nil {
			s.blocks.each(c, b, s.n, l, func(k int, t *libmpi.Datatype, _, offset int) {
				o.Add(which, t.Map().Block(address+offset, s.blocks.Counts[k]))
			})
		} else if b.Len() > 0 {
			o.Add(which, libmpi.DatatypeOf(b).Map().Block(address, b.Len()))
		}
	}
	add(0, send, from)
	add(1, recv, into)
	c.RefuseOverlap(o)
}

// apart refuses checked blocks that would receive a byte twice.
func apart(c *libmpi.Call, recv libmpi.Buffer, into *Varying, l layout) {
	if c.Err != nil || into.ascends(libmpi.DatatypeOf(recv), c.NumPeers, l) {
		return
	}
	o := typemap.NewOverlap()
	into.each(c, recv, c.NumPeers, l, func(k int, t *libmpi.Datatype, _, offset int) {
		o.Add(0, t.Map().Block(offset, into.Counts[k]))
	})
	if o.FoundWithin() {
		c.Fail(errs.ErrBuffer, "the blocks that are received overlap one another")
	}
}

// ascends reports whether each of n checked blocks stays within its extent, and begins after the one before.
func (v *Varying) ascends(t *libmpi.Datatype, n int, l layout) bool {
	end, unit := math.MinInt, 1
	for k, count := range v.Counts[:n] {
		if count == 0 {
			continue
		}
		if l.typed {
			t = libmpi.As[libmpi.Datatype](v.Types[k].Object())
			unit = t.Extent
		}
		if t.Stride.Load() == 0 || v.Displacements != nil && v.Displacements[k] < end {
			return false
		}
		if v.Displacements != nil {
			end = v.Displacements[k] + count*unit
		}
	}
	return true
}

func displacementArray(c *libmpi.Call, i, n int, l layout) []int64 {
	if l.wordDispls {
		return libmpi.Array[int64](c, i, n)
	}
	return c.WideArray(i, n)
}

func unusedVarying(c *libmpi.Call, i int) {
	c.Arg[i], c.Arg[i+1], c.Arg[i+2], c.Arg[i+3] = 0, 0, 0, libmpi.ByteType.Raw
}

// Gatherv is Gather with varying blocks.
func Gatherv(c *libmpi.Call, i int, send, recv libmpi.Buffer, into Varying, root int) {
	gatherv(c, i, send, recv, &into, passRoot(c, i+7, root))
}

// Allgatherv is Allgather with varying blocks.
func Allgatherv(c *libmpi.Call, i int, send, recv libmpi.Buffer, into Varying) {
	gatherv(c, i, send, recv, &into, everyRank)
	if workaround.PolledAllgathervHangs.On() {
		sendToEach(c, recv)
	}
}

func gatherv(c *libmpi.Call, i int, send, recv libmpi.Buffer, into *Varying, r role) {
	bytes := ownBlock(c, i, send, r)
	if !r.isRoot {
		unusedVarying(c, i+3)
		return
	}
	varying(c, i+3, recv, into, c.NumPeers, layout{})
	apart(c, recv, into, layout{})
	if bytes >= 0 {
		ownBlockFits(c, block{libmpi.DatatypeOf(send), bytes}, into.own(c, recv, layout{}), false)
		disjoint(c, send, side{}, recv, side{into, c.NumPeers}, layout{})
		separate(c, i, i+2, i+3)
	}
}

// Scatterv is Scatter with varying blocks.
func Scatterv(c *libmpi.Call, i int, send libmpi.Buffer, from Varying, recv libmpi.Buffer, root int) {
	r := passRoot(c, i+7, root)
	room := ownBlock(c, i+4, recv, r)
	if !r.isRoot {
		unusedVarying(c, i)
		return
	}
	varying(c, i, send, &from, c.NumPeers, layout{})
	if room >= 0 {
		own := ownBlockFits(c, from.own(c, send, layout{}), block{libmpi.DatatypeOf(recv), room}, true)
		disjoint(c, send, side{&from, c.NumPeers}, libmpi.WithCount(recv, own), side{}, layout{})
		separate(c, i, i+3, i+4)
	}
}

// Alltoallv is Alltoall with varying blocks.
func Alltoallv(c *libmpi.Call, i int, send libmpi.Buffer, from Varying, recv libmpi.Buffer, into Varying) {
	alltoallv(c, i, send, &from, recv, &into, layout{})
}

// Alltoallw is Alltoallv with a datatype for each block.
func Alltoallw(c *libmpi.Call, i int, send libmpi.Buffer, from Varying, recv libmpi.Buffer, into Varying) {
	alltoallv(c, i, send, &from, recv, &into, layout{typed: true})
}

func alltoallv(c *libmpi.Call, i int, send libmpi.Buffer, from *Varying, recv libmpi.Buffer, into *Varying, l layout) {
	varying(c, i+4, recv, into, c.NumPeers, l)
	apart(c, recv, into, l)
	if inPlace(c, send, everyRank) {
		datatypes.ReceiveAsBytes(c, i+7, recv)
		copy(c.Arg[i:i+4], c.Arg[i+4:])
		c.Arg[i] = libmpi.Native.InPlace
		return
	}
	varying(c, i, send, from, c.NumPeers, l)
	ownBlockFits(c, from.own(c, send, l), into.own(c, recv, l), false)
	disjoint(c, send, side{from, c.NumPeers}, recv, side{into, c.NumPeers}, l)
	separateVarying(c, i, c.NumPeers, l)
}

// NeighborAllgatherv is NeighborAllgather with varying blocks.
func NeighborAllgatherv(c *libmpi.Call, i int, send, recv libmpi.Buffer, into Varying) {
	t := topology.Of(c, 0)
	ownBlock(c, i, send, role{contributes: true})
	varying(c, i+3, recv, &into, t.In, layout{})
	if t.Out > 0 {
		disjoint(c, send, side{}, recv, side{&into, t.In}, layout{})
		separate(c, i, i+2, i+3)
	}
}

// NeighborAlltoallv is NeighborAlltoall with varying blocks.
func NeighborAlltoallv(c *libmpi.Call, i int, send libmpi.Buffer, from Varying, recv libmpi.Buffer, into Varying) {
	exchange(c, i, send, &from, recv, &into, layout{})
}

// NeighborAlltoallw is NeighborAlltoallv with a datatype for each block.
func NeighborAlltoallw(c *libmpi.Call, i int, send libmpi.Buffer, from Varying, recv libmpi.Buffer, into Varying) {
	if workaround.NeighborCountsMixed.On() {
		c.PreferLarge()
	}
	exchange(c, i, send, &from, recv, &into, layout{typed: true, wordDispls: true})
}

func exchange(c *libmpi.Call, i int, send libmpi.Buffer, from *Varying, recv libmpi.Buffer, into *Varying, l layout) {
	t := topology.Of(c, 0)
	varying(c, i, send, from, t.Out, l)
	varying(c, i+4, recv, into, t.In, l)
	disjoint(c, send, side{from, t.Out}, recv, side{into, t.In}, l)
	separateVarying(c, i, t.Out, l)
	if swapsBlocks(c, t, withDisplacements) {
		swapBackVarying(c, i+4, t, l)
	}
}
