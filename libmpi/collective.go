package libmpi

// The methods here pass the buffers of collectives, in the order that the C
// prototypes give them. Each checks only what counts on the calling rank.

// A role is what a rank does in a collective with a root.
type role struct{ isRoot, contributes bool }

// root passes the root. On an intercommunicator, the root's group contributes nothing.
func (c *Call) root(i, root int) role {
	m := c.comm()
	switch {
	case m == nil:
		return role{}
	case m.inter && root == Root:
		c.Word(i, native.root)
		return role{isRoot: true}
	case m.inter && root == ProcNull:
		c.Word(i, native.procNull)
		return role{}
	}
	c.Member(i, root, ErrRoot)
	return role{isRoot: !m.inter && root == m.rank, contributes: true}
}

// everyRank is the role of all ranks in a collective without a root.
var everyRank = role{true, true}

// inPlace reports whether b is MPI_IN_PLACE where that is allowed. Elsewhere its use fails.
func (c *Call) inPlace(b Buffer, r role) bool {
	return b.typ == inPlace && r.isRoot && c.err == nil && !c.comm().inter
}

// ownBlock passes the caller's one block, and returns its size in bytes, or -1 if there is none.
func (c *Call) ownBlock(i int, b Buffer, r role) int {
	switch {
	case !r.contributes:
		c.unused(i, 0)
	case c.inPlace(b, r):
		c.unused(i, native.inPlace)
	default:
		if c.Buffer(i, b); c.err == nil && b.typ != nil {
			c.retain(c.arg[i+2], b.typ)
			return b.count * b.typ.size
		}
		return 0
	}
	return -1
}

// blocks passes a buffer of n equal blocks, and returns the size of one in bytes.
// Where that size is known already, the buffer may be longer; otherwise it is -1.
func (c *Call) blocks(i int, b Buffer, n, bytes int) int {
	t := c.typeOf(b)
	if t == nil {
		return 0
	}
	count := b.count / max(n, 1)
	switch {
	case b.count < 0:
		c.Fail(ErrCount, "the count %d is negative", b.count)
	case bytes >= 0 && t.size > 0 && bytes%t.size != 0:
		c.Fail(ErrType, "a block of %d bytes is no whole number of elements of %d", bytes, t.size)
	case bytes >= 0 && t.size > 0:
		if count = bytes / t.size; n > 0 && count > b.count/n {
			c.Fail(ErrBuffer, "%d blocks of %d elements do not fit a buffer of %d", n, count, b.count)
		}
	case n > 0 && b.count%n != 0:
		c.Fail(ErrBuffer, "a buffer of %d elements does not divide into %d blocks", b.count, n)
	}
	if c.place(i, b, count*n) != nil {
		c.block(i+1, count, t)
		c.retain(c.arg[i+2], t)
	}
	return count * t.size
}

// apart refuses one buffer in two roles, which libraries answer with anything from an error to an abort.
func (c *Call) apart(send, recv Buffer) {
	if send.ptr == recv.ptr && send.ptr != nil && send.room() > 0 && recv.room() > 0 {
		c.Fail(ErrBuffer, "the send and receive buffers are the same; use MPI_IN_PLACE")
	}
}

// matching is the size that blocks from other ranks must have, given the caller's
// own. The two groups of an intercommunicator may differ.
func (c *Call) matching(bytes int) int {
	if m := c.comm(); m == nil || m.inter {
		return -1
	}
	return bytes
}

// Bcast passes a buffer and a root.
func (c *Call) Bcast(i int, b Buffer, root int) {
	r := c.root(i+3, root)
	c.ownBlock(i, b, role{contributes: r.isRoot || r.contributes})
	if c.mayFallBehind(i + 1) {
		c.OutBytes(i, 1)
		c.arg[i+1], c.arg[i+2] = 1, byteType.raw
	}
}

// mayFallBehind reports whether the count at i is zero in a request between two groups.
// Libraries skip such a call without numbering it, and a bystander, which has no count,
// would be out of step with the others ever after. So all of them move a dummy.
func (c *Call) mayFallBehind(i int) bool {
	return c.proc.Async && c.arg[i] == 0 && c.err == nil && c.comm().inter
}

// Gather passes the caller's block, a buffer of all blocks, and a root.
func (c *Call) Gather(i int, send, recv Buffer, root int) { c.gather(i, send, recv, c.root(i+6, root)) }

// Allgather is Gather without a root.
func (c *Call) Allgather(i int, send, recv Buffer) { c.gather(i, send, recv, everyRank) }

func (c *Call) gather(i int, send, recv Buffer, r role) {
	if bytes := c.ownBlock(i, send, r); r.isRoot {
		c.apart(send, recv)
		c.blocks(i+3, recv, c.peers, c.matching(bytes))
	} else {
		c.unused(i+3, 0)
	}
}

// Scatter passes a buffer of all blocks, the caller's block, and a root.
func (c *Call) Scatter(i int, send, recv Buffer, root int) {
	r := c.root(i+6, root)
	room := c.ownBlock(i+3, recv, r)
	if !r.isRoot {
		c.unused(i, 0)
		return
	}
	c.apart(send, recv)
	c.ownBlockFits(c.blocks(i, send, c.peers, -1), room, recv.typ)
}

// ownBlockFits checks the block that a rank sends to itself, which libraries copy without a look.
// Its place may be longer only by whole elements of a plain buffer, given as spare.
func (c *Call) ownBlockFits(bytes, room int, spare *datatype) {
	if room < 0 || bytes < 0 || bytes == room || c.matching(0) != 0 {
		return
	}
	if bytes > room || spare == nil || (room-bytes)%spare.size != 0 {
		c.Fail(ErrBuffer, "this rank's own block has %d bytes, and its place %d", bytes, room)
	}
}

// Alltoall passes two buffers with a block for each rank.
func (c *Call) Alltoall(i int, send, recv Buffer) {
	bytes := -1
	if c.inPlace(send, everyRank) {
		c.unused(i, native.inPlace)
	} else {
		c.apart(send, recv)
		bytes = c.matching(c.blocks(i, send, c.peers, -1))
	}
	c.blocks(i+3, recv, c.peers, bytes)
}

// NeighborAllgather passes the caller's block and a buffer with one from each neighbour.
func (c *Call) NeighborAllgather(i int, send, recv Buffer) {
	t := c.topology(0)
	c.apart(send, recv)
	c.ownBlock(i, send, role{contributes: true})
	c.blocks(i+3, recv, t.in, -1)
	c.evenOut(i, t)
}

// NeighborAlltoall passes two buffers with a block for each neighbour.
func (c *Call) NeighborAlltoall(i int, send, recv Buffer) {
	t := c.topology(0)
	c.apart(send, recv)
	c.blocks(i, send, t.out, -1)
	c.blocks(i+3, recv, t.in, -1)
	c.evenOut(i, t)
}

// evenOut gives a direction without neighbours the count and datatype of the other.
// Open MPI would take an empty one for a mismatch, or for a reason to send nothing.
func (c *Call) evenOut(i int, t *topology) {
	unused, used := i, i+3
	switch {
	case t.in == 0:
		unused, used = used, unused
	case t.out > 0:
		return
	}
	c.OutBytes(unused, 1)
	copy(c.arg[unused+1:unused+3], c.arg[used+1:])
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
func BlocksOf(h Handle, spread Spread) int {
	if !h.obj.is(KindComm) {
		return 1
	}
	m := as[comm](h.obj)
	switch spread {
	case PerPeer:
		return m.peers
	case PerMember:
		return m.size
	}
	t := m.topology.Load()
	if t == nil {
		c := open(&procTopoTest)
		t = c.askTopology(m)
		_ = c.close()
	}
	if spread == PerSource {
		return t.in
	}
	return t.out
}
