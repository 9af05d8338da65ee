package collective

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/datatypes"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/topology"
)

// A role is what a rank does in a collective with a root.
type role struct{ isRoot, contributes bool }

// passRoot passes the root. On an intercommunicator, the root's group contributes nothing.
func passRoot(c *libmpi.Call, i, root int) role {
	m := c.SubjectComm()
	switch {
	case m == nil:
		return role{}
	case m.Inter && root == libmpi.Root:
		c.Word(i, libmpi.Native.Root)
		return role{isRoot: true}
	case m.Inter && root == libmpi.ProcNull:
		c.Word(i, libmpi.Native.ProcNull)
		return role{}
	}
	c.Member(i, root, errs.ErrRoot)
	return role{isRoot: !m.Inter && root == m.Rank, contributes: true}
}

// everyRank is the role of all ranks in a collective without a root.
var everyRank = role{true, true}

// inPlace reports whether b is MPI_IN_PLACE where that is allowed. Elsewhere its use fails.
func inPlace(c *libmpi.Call, b libmpi.Buffer, r role) bool {
	return libmpi.IsInPlace(b) && r.isRoot && c.Err == nil && !c.SubjectComm().Inter
}

// ownBlock passes the caller's one block, and returns its size in bytes, or -1 if there is none.
func ownBlock(c *libmpi.Call, i int, b libmpi.Buffer, r role) int {
	switch {
	case !r.contributes:
		c.Unused(i, 0)
	case inPlace(c, b, r):
		c.Unused(i, libmpi.Native.InPlace)
	default:
		c.Buffer(i, b)
		if c.Err == nil && libmpi.DatatypeOf(b) != nil {
			c.RetainType(c.Arg[i+2], libmpi.DatatypeOf(b))
			return b.Len() * libmpi.DatatypeOf(b).Size
		}
		return 0
	}
	return -1
}

// blocks passes a buffer of n equal blocks, and returns the part of it that they take, and the size of
// one in bytes. Where that size is known already, the buffer may be longer; otherwise it is -1.
func blocks(c *libmpi.Call, i int, b libmpi.Buffer, n, bytes int) (used libmpi.Buffer, size int) {
	t := c.TypeOf(b)
	if t == nil {
		return used, 0
	}
	count := b.Len() / max(n, 1)
	switch {
	case b.Len() < 0:
		c.Fail(errs.ErrCount, "the count %d is negative", b.Len())
	case bytes >= 0 && t.Size > 0 && bytes%t.Size != 0:
		c.Fail(errs.ErrType, "a block of %d bytes is no whole number of elements of %d", bytes, t.Size)
	case bytes >= 0 && t.Size > 0:
		count = bytes / t.Size
		if n > 0 && count > b.Len()/n {
			c.Fail(errs.ErrBuffer, "%d blocks of %d elements do not fit a buffer of %d", n, count, b.Len())
		}
	case n > 0 && b.Len()%n != 0:
		c.Fail(errs.ErrBuffer, "a buffer of %d elements does not divide into %d blocks", b.Len(), n)
	}
	if c.Place(i, b, count*n) != nil {
		c.CountAndType(i+1, count, t)
		c.RetainType(c.Arg[i+2], t)
	}
	return libmpi.WithCount(b, count*n), count * t.Size
}

// matching is the size that blocks from other ranks must have, given the caller's
// own. The two groups of an intercommunicator may differ.
func matching(c *libmpi.Call, bytes int) int {
	if m := c.SubjectComm(); m == nil || m.Inter {
		return -1
	}
	return bytes
}

// Bcast passes a buffer and a root.
func Bcast(c *libmpi.Call, i int, b libmpi.Buffer, root int) {
	r := passRoot(c, i+3, root)
	ownBlock(c, i, b, role{contributes: r.isRoot || r.contributes})
	if skippedIfEmpty(c, i+1) {
		c.OutBytes(i, 1)
		c.Arg[i+1], c.Arg[i+2] = 1, libmpi.ByteType.Raw
	}
}

// Gather passes the caller's block, a buffer of all blocks, and a root.
func Gather(c *libmpi.Call, i int, send, recv libmpi.Buffer, root int) {
	gather(c, i, send, recv, passRoot(c, i+6, root))
	varyIfPersistent(c, i+4, &std.GathervInit)
}

// Allgather is Gather without a root.
func Allgather(c *libmpi.Call, i int, send, recv libmpi.Buffer) {
	gather(c, i, send, recv, everyRank)
	varyIfPersistent(c, i+4, &std.AllgathervInit)
}

func gather(c *libmpi.Call, i int, send, recv libmpi.Buffer, r role) {
	bytes := ownBlock(c, i, send, r)
	if !r.isRoot {
		c.Unused(i+3, 0)
		return
	}
	all, _ := blocks(c, i+3, recv, c.NumPeers, matching(c, bytes))
	datatypes.ReceiveAsBytes(c, i+5, recv)
	if bytes > 0 {
		c.Disjoint(send, all)
		separate(c, i, i+2, i+3)
		sameTypes(c, libmpi.DatatypeOf(send), libmpi.DatatypeOf(recv), bytes)
	}
}

// Scatter passes a buffer of all blocks, the caller's block, and a root.
func Scatter(c *libmpi.Call, i int, send, recv libmpi.Buffer, root int) {
	r := passRoot(c, i+6, root)
	varyIfPersistent(c, i+1, &std.ScattervInit)
	room := ownBlock(c, i+3, recv, r)
	datatypes.ReceiveAsBytes(c, i+5, recv)
	if !r.isRoot {
		c.Unused(i, 0)
		return
	}
	all, bytes := blocks(c, i, send, c.NumPeers, -1)
	if room >= 0 {
		own := ownBlockFits(c, block{libmpi.DatatypeOf(send), bytes}, block{libmpi.DatatypeOf(recv), room}, true)
		c.Disjoint(all, libmpi.WithCount(recv, own))
		separate(c, i, i+2, i+3)
	}
}

// sameTypes checks the block that a rank sends to itself. Between two groups there is none.
func sameTypes(c *libmpi.Call, send, recv *libmpi.Datatype, bytes int) {
	if send != recv && bytes > 0 && matching(c, 0) == 0 {
		c.Matching(send, recv, bytes, "the send and receive buffers")
	}
}

// A block is some bytes of elements of a datatype.
type block struct {
	of    *libmpi.Datatype
	bytes int
}

// ownBlockFits checks the block that a rank sends to itself, which libraries copy without a look. If
// mayBeLonger, its place may have whole elements to spare, and the result is the number of those that it takes.
func ownBlockFits(c *libmpi.Call, sent, place block, mayBeLonger bool) (count int) {
	if matching(c, 0) != 0 || sent.bytes == 0 && (place.bytes == 0 || mayBeLonger) {
		return 0
	}
	if sent.bytes > place.bytes || sent.bytes < place.bytes && (!mayBeLonger || sent.bytes%place.of.Size != 0) {
		c.Fail(errs.ErrBuffer, "this rank's own block has %d bytes, and its place %d", sent.bytes, place.bytes)
		return 0
	}
	sameTypes(c, sent.of, place.of, sent.bytes)
	if !mayBeLonger {
		return 0
	}
	return sent.bytes / place.of.Size
}

// Alltoall passes two buffers with a block for each rank.
func Alltoall(c *libmpi.Call, i int, send, recv libmpi.Buffer) {
	if inPlace(c, send, everyRank) {
		c.Unused(i, libmpi.Native.InPlace)
		blocks(c, i+3, recv, c.NumPeers, -1)
		datatypes.ReceiveAsBytes(c, i+5, recv)
		return
	}
	sent, bytes := blocks(c, i, send, c.NumPeers, -1)
	received, _ := blocks(c, i+3, recv, c.NumPeers, matching(c, bytes))
	c.Disjoint(sent, received)
	separate(c, i, i+2, i+3)
	sameTypes(c, libmpi.DatatypeOf(send), libmpi.DatatypeOf(recv), bytes)
}

// NeighborAllgather passes the caller's block and a buffer with one from each neighbour.
func NeighborAllgather(c *libmpi.Call, i int, send, recv libmpi.Buffer) {
	t := topology.Of(c, 0)
	bytes := ownBlock(c, i, send, role{contributes: true})
	received, room := blocks(c, i+3, recv, t.In, -1)
	betweenNeighbors(c, t, send, received, min(bytes, room))
	separate(c, i, i+2, i+3)
	matchUnusedDirection(c, i, t)
}

// NeighborAlltoall passes two buffers with a block for each neighbour.
func NeighborAlltoall(c *libmpi.Call, i int, send, recv libmpi.Buffer) {
	t := topology.Of(c, 0)
	sent, bytes := blocks(c, i, send, t.Out, -1)
	received, room := blocks(c, i+3, recv, t.In, -1)
	betweenNeighbors(c, t, sent, received, min(bytes, room))
	separate(c, i, i+2, i+3)
	matchUnusedDirection(c, i, t)
	if swapsBlocks(c, t, withEqualBlocks) {
		c.Substitute(invokeWithDisplacements)
	}
}

// betweenNeighbors checks two buffers of equal blocks. Only on a grid must a rank send what it receives.
func betweenNeighbors(c *libmpi.Call, t *libmpi.TopologyInfo, send, recv libmpi.Buffer, bytes int) {
	if t.Out > 0 {
		c.Disjoint(send, recv)
	}
	if t.NumDims > 0 {
		sameTypes(c, libmpi.DatatypeOf(send), libmpi.DatatypeOf(recv), bytes)
	}
}

// A Spread is how many blocks a buffer of a collective holds.
type Spread int

// The spreads.
const (
	PerPeer Spread = iota
	PerMember
	PerSource
	PerDestination
)

// BlocksOf returns the number of blocks of a spread on a communicator, and 1 if
// that has no answer, which the collective itself will report.
func BlocksOf(h libmpi.Handle, spread Spread) int {
	if !h.Object().Is(libmpi.KindComm) {
		return 1
	}
	m := libmpi.As[libmpi.Comm](h.Object())
	switch spread {
	case PerPeer:
		return m.Peers
	case PerMember:
		return m.Size
	}
	t := topology.OfComm(m)
	if spread == PerSource {
		return t.In
	}
	return t.Out
}
