package libmpi

import (
	"math"
	"unsafe"
)

func fitsInt32(v int) bool { return int(int32(v)) == v }

// Int passes a C int.
func (c *Call) Int(i, v int) {
	if !fitsInt32(v) {
		c.tooWide(v)
	}
	c.arg[i] = uintptr(v)
}

func (c *Call) tooWide(v int) { c.Fail(ErrArg, "%d does not fit the library's 32-bit int", v) }

// Natural passes a C int that must not be negative.
func (c *Call) Natural(i, v int, class Code) {
	c.NotNegative(class, v)
	c.Int(i, v)
}

// NotNegative refuses negative values.
func (c *Call) NotNegative(class Code, values ...int) {
	for _, v := range values {
		if v < 0 {
			c.Fail(class, "%d is negative", v)
		}
	}
}

// Below passes an index from 0 up to, but not including, limit.
func (c *Call) Below(i, v, limit int, class Code) {
	if v < 0 || v >= limit {
		c.Fail(class, "%d is not from 0 to %d", v, limit-1)
	}
	c.arg[i] = uintptr(v)
}

// Word passes a 64-bit integer: an MPI_Aint, MPI_Offset or MPI_Count.
func (c *Call) Word(i, v int) { c.arg[i] = uintptr(v) }

// Size passes a 64-bit integer that must not be negative.
func (c *Call) Size(i, v int, class Code) {
	c.NotNegative(class, v)
	c.arg[i] = uintptr(v)
}

// Special passes a 64-bit size, or the library's value of the named constant if v is standard.
func (c *Call) Special(i, v int, name string, standard int) {
	if v == standard && c.err == nil {
		c.Word(i, constant(name))
	} else {
		c.Size(i, v, ErrArg)
	}
}

// OrUndefined passes an int that is not negative, or MPI_UNDEFINED.
func (c *Call) OrUndefined(i, v int) {
	if v == Undefined {
		c.Word(i, native.undefined)
	} else {
		c.Natural(i, v, ErrArg)
	}
}

// Bool passes a logical.
func (c *Call) Bool(i int, v bool) { c.arg[i] = uintptr(boolInt(v)) }

func boolInt(v bool) int32 {
	if v {
		return 1
	}
	return 0
}

// Null passes a null pointer, or zero.
func (c *Call) Null(i int) { c.arg[i] = 0 }

// Peer passes the rank of a process to send to or act on, or MPI_PROC_NULL.
func (c *Call) Peer(i, rank int) {
	if uint(rank) >= uint(c.peers) {
		rank = c.specialRank(rank, false)
	}
	c.arg[i] = uintptr(rank)
}

// Source is Peer that also allows MPI_ANY_SOURCE.
func (c *Call) Source(i, rank int) {
	if uint(rank) >= uint(c.peers) {
		rank = c.specialRank(rank, true)
	}
	c.arg[i] = uintptr(rank)
}

func (c *Call) specialRank(rank int, wildcard bool) int {
	switch {
	case rank == ProcNull:
		if wildcard {
			c.primeNullReceive()
		}
		return native.procNull
	case rank == AnySource && wildcard:
		return native.anySource
	}
	c.noSuchRank(ErrRank, rank)
	return 0
}

func (c *Call) noSuchRank(class Code, rank int) {
	c.Fail(class, "there is no rank %d in a group of %d", rank, c.peers)
}

// Member passes the rank of a process, and nothing else.
func (c *Call) Member(i, rank int, class Code) {
	if uint(rank) >= uint(c.peers) {
		c.noSuchRank(class, rank)
	}
	c.arg[i] = uintptr(rank)
}

// tagBound is MPI_TAG_UB, once a world is running.
var tagBound uint = math.MaxInt32

// Tag passes the tag of a message to send.
func (c *Call) Tag(i, tag int) {
	if uint(tag) > tagBound {
		c.badTag(tag)
	}
	c.arg[i], c.flavor = uintptr(tag), c.flavor|cancellable
}

// RecvTag is Tag that also allows MPI_ANY_TAG.
func (c *Call) RecvTag(i, tag int) {
	if tag == AnyTag {
		c.arg[i], c.flavor = uintptr(native.anyTag), c.flavor|cancellable
		return
	}
	c.Tag(i, tag)
}

func (c *Call) badTag(tag int) { c.Fail(ErrTag, "tag %d is not from 0 to %d", tag, tagBound) }

// Out passes storage for an output of at most 64 bits.
func (c *Call) Out(i int) { c.ref(i, 0) }

// InOut passes a 64-bit or C integer by reference.
func (c *Call) InOut(i, v int) { c.ref(i, cell(v)) }

func (c *Call) ref(i int, v cell) {
	c.cell[i] = v
	c.arg[i] = uintptr(unsafe.Pointer(&c.cell[i]))
}

// GotInt reads an output that is a C int.
func (c *Call) GotInt(i int) int { return c.cell[i].int() }

// GotWord reads a 64-bit output.
func (c *Call) GotWord(i int) int { return int(c.cell[i]) }

// GotBool reads a logical output.
func (c *Call) GotBool(i int) bool { return c.GotInt(i) != 0 }

// GotRank reads a rank, which may be special.
func (c *Call) GotRank(i int) int { return standardRank(c.GotInt(i)) }

// GotTag reads a tag, which may be MPI_ANY_TAG.
func (c *Call) GotTag(i int) int { return standardTag(c.GotInt(i)) }

func standardRank(rank int) int {
	if rank >= 0 {
		return rank
	}
	switch rank {
	case native.procNull:
		return ProcNull
	case native.anySource:
		return AnySource
	case native.root:
		return Root
	}
	return Undefined
}

func nativeRank(rank int) int {
	switch rank {
	case ProcNull:
		return native.procNull
	case AnySource:
		return native.anySource
	case Root:
		return native.root
	case Undefined:
		return native.undefined
	}
	return rank
}

func standardTag(tag int) int {
	if tag == native.anyTag {
		return AnyTag
	}
	return tag
}

func nativeTag(tag int) int {
	if tag == AnyTag {
		return native.anyTag
	}
	return tag
}

// StatusRank passes a rank that is only recorded, special or not.
func (c *Call) StatusRank(i, rank int) { c.Int(i, nativeRank(rank)) }

// StatusTag passes a tag that is only recorded, special or not.
func (c *Call) StatusTag(i, tag int) { c.Int(i, nativeTag(tag)) }
