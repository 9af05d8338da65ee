package libmpi

import (
	"math"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// FitsInt32 reports whether a C int can hold v.
func FitsInt32(v int) bool { return int(int32(v)) == v }

// Int passes a C int.
func (c *Call) Int(i, v int) {
	if !FitsInt32(v) {
		c.tooWide(v)
	}
	c.Arg[i] = uintptr(v)
}

func (c *Call) tooWide(v int) { c.Fail(errs.ErrArg, "%d does not fit the library's 32-bit int", v) }

// Natural passes a C int that must not be negative.
func (c *Call) Natural(i, v int, class errs.Code) {
	c.NotNegative(class, v)
	c.Int(i, v)
}

// NotNegative refuses negative values.
func (c *Call) NotNegative(class errs.Code, values ...int) {
	for _, v := range values {
		if v < 0 {
			c.Fail(class, "%d is negative", v)
		}
	}
}

// Below passes an index from 0 up to, but not including, limit.
func (c *Call) Below(i, v, limit int, class errs.Code) {
	if v < 0 || v >= limit {
		c.Fail(class, "%d is not from 0 to %d", v, limit-1)
	}
	c.Arg[i] = uintptr(v)
}

// Word passes a 64-bit integer: an MPI_Aint, MPI_Offset or MPI_Count.
func (c *Call) Word(i, v int) { c.Arg[i] = uintptr(v) }

// Size passes a 64-bit integer that must not be negative.
func (c *Call) Size(i, v int, class errs.Code) {
	c.NotNegative(class, v)
	c.Arg[i] = uintptr(v)
}

// Special passes a 64-bit size, or the library's value of the named constant if v is standard.
func (c *Call) Special(i, v int, name string, standard int) {
	if v == standard && c.Err == nil {
		c.Word(i, Constant(name))
	} else {
		c.Size(i, v, errs.ErrArg)
	}
}

// OrUndefined passes an int that is not negative, or MPI_UNDEFINED.
func (c *Call) OrUndefined(i, v int) {
	if v == Undefined {
		c.Word(i, Native.Undefined)
	} else {
		c.Natural(i, v, errs.ErrArg)
	}
}

// Bool passes a logical.
func (c *Call) Bool(i int, v bool) { c.Arg[i] = uintptr(BoolInt(v)) }

// BoolInt returns 1 for true and 0 for false.
func BoolInt(v bool) int32 {
	if v {
		return 1
	}
	return 0
}

// Null passes a null pointer, or zero.
func (c *Call) Null(i int) { c.Arg[i] = 0 }

// Peer passes the rank of a process to send to or act on, or MPI_PROC_NULL.
func (c *Call) Peer(i, rank int) {
	if uint(rank) >= uint(c.NumPeers) {
		rank = c.specialRank(rank, false)
	}
	c.Arg[i] = uintptr(rank)
}

// Source is Peer that also allows MPI_ANY_SOURCE.
func (c *Call) Source(i, rank int) {
	if uint(rank) >= uint(c.NumPeers) {
		rank = c.specialRank(rank, true)
	}
	c.Arg[i] = uintptr(rank)
}

func (c *Call) specialRank(rank int, wildcard bool) int {
	switch {
	case rank == ProcNull:
		if wildcard {
			c.primeNullReceive()
		}
		return Native.ProcNull
	case rank == AnySource && wildcard:
		if workaround.WildcardDropsTruncation.On() {
			c.expectOverrun()
		}
		return Native.anySource
	}
	c.noSuchRank(errs.ErrRank, rank)
	return 0
}

func (c *Call) noSuchRank(class errs.Code, rank int) {
	c.Fail(class, "there is no rank %d in a group of %d", rank, c.NumPeers)
}

// Member passes the rank of a process, and nothing else.
func (c *Call) Member(i, rank int, class errs.Code) {
	if uint(rank) >= uint(c.NumPeers) {
		c.noSuchRank(class, rank)
	}
	c.Arg[i] = uintptr(rank)
}

// tagBound is MPI_TAG_UB, once a world is running.
var tagBound uint = math.MaxInt32

// Tag passes the tag of a message to send.
func (c *Call) Tag(i, tag int) {
	if uint(tag) > tagBound {
		c.badTag(tag)
	}
	c.Arg[i] = uintptr(tag)
}

// RecvTag is Tag that also allows MPI_ANY_TAG.
func (c *Call) RecvTag(i, tag int) {
	if tag == AnyTag {
		c.Arg[i] = uintptr(Native.anyTag)
		return
	}
	c.Tag(i, tag)
}

func (c *Call) badTag(tag int) { c.Fail(errs.ErrTag, "tag %d is not from 0 to %d", tag, tagBound) }

// Out passes storage for an output of at most 64 bits.
func (c *Call) Out(i int) { c.Ref(i, 0) }

// InOut passes a 64-bit or C integer by reference.
func (c *Call) InOut(i, v int) { c.Ref(i, Cell(v)) }

// Ref passes a value by reference.
func (c *Call) Ref(i int, v Cell) {
	c.Cell[i] = v
	c.Arg[i] = uintptr(unsafe.Pointer(&c.Cell[i]))
}

// GotInt reads an output that is a C int.
func (c *Call) GotInt(i int) int { return c.Cell[i].Int() }

// GotWord reads a 64-bit output.
func (c *Call) GotWord(i int) int { return int(c.Cell[i]) }

// GotBool reads a logical output.
func (c *Call) GotBool(i int) bool { return c.GotInt(i) != 0 }

// GotRank reads a rank, which may be special.
func (c *Call) GotRank(i int) int { return StandardRank(c.GotInt(i)) }

// GotTag reads a tag, which may be MPI_ANY_TAG.
func (c *Call) GotTag(i int) int { return standardTag(c.GotInt(i)) }

// StandardRank translates a rank of the library's.
func StandardRank(rank int) int {
	if rank >= 0 {
		return rank
	}
	switch rank {
	case Native.ProcNull:
		return ProcNull
	case Native.anySource:
		return AnySource
	case Native.Root:
		return Root
	}
	return Undefined
}

func nativeRank(rank int) int {
	switch rank {
	case ProcNull:
		return Native.ProcNull
	case AnySource:
		return Native.anySource
	case Root:
		return Native.Root
	case Undefined:
		return Native.Undefined
	}
	return rank
}

func standardTag(tag int) int {
	if tag == Native.anyTag {
		return AnyTag
	}
	return tag
}

func nativeTag(tag int) int {
	if tag == AnyTag {
		return Native.anyTag
	}
	return tag
}

// StatusRank passes a rank that is only recorded, special or not.
func (c *Call) StatusRank(i, rank int) { c.Int(i, nativeRank(rank)) }

// StatusTag passes a tag that is only recorded, special or not.
func (c *Call) StatusTag(i, tag int) { c.Int(i, nativeTag(tag)) }
