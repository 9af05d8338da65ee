package collective

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// matchUnusedDirection gives a direction without neighbours the count and datatype of the other.
// Open MPI would take an empty one for a mismatch, or for a reason to send nothing.
func matchUnusedDirection(c *libmpi.Call, i int, t *libmpi.TopologyInfo) {
	unused, used := i, i+3
	switch {
	case t.In == 0:
		unused, used = used, unused
	case t.Out > 0:
		return
	}
	c.OutBytes(unused, 1)
	copy(c.Arg[unused+1:unused+3], c.Arg[used+1:])
}

// skippedIfEmpty reports whether the count at i is zero in a request between two groups.
// Libraries skip such a call without numbering it, and a bystander, which has no count,
// would be out of step with the others ever after. So all of them move a dummy.
func skippedIfEmpty(c *libmpi.Call, i int) bool {
	return c.Proc.Async && c.Arg[i] == 0 && c.Err == nil && c.SubjectComm().Inter
}

// shift is how far a send buffer's address moves back.
const shift = 8

// sharesAddress reports whether the library would take the buffers at i and j for one.
func sharesAddress(c *libmpi.Call, i, j int) bool {
	return c.Arg[i] == c.Arg[j] && c.Proc.Async && c.Arg[i] != 0 && c.Err == nil && workaround.SameAddressIsInPlace.On()
}

// separate gives the send buffer at i, whose datatype is argument typeAt, another address than the buffer at j.
func separate(c *libmpi.Call, i, typeAt, j int) {
	if sharesAddress(c, i, j) {
		shiftDatatype(c, i, typeAt)
	}
}

func shiftDatatype(c *libmpi.Call, i, typeAt int) {
	t := &libmpi.Datatype{Object: libmpi.Object{Raw: c.Arg[typeAt]}}
	shifted := c.ComposeForCall([]libmpi.Part{{Offset: shift, Count: 1, Type: t}}, c.ReportedMap(t.Raw).Extent)
	c.Arg[i], c.Arg[typeAt] = c.Arg[i]-shift, shifted.Raw
	c.RetainType(shifted.Raw, t)
}

// separateVarying is separate for two buffers of varying blocks, of which n are sent.
func separateVarying(c *libmpi.Call, i, n int, l layout) {
	if !l.typed {
		separate(c, i, i+3, i+4)
	} else if sharesAddress(c, i, i+4) {
		c.Arg[i] -= shift
		displacements := libmpi.ArrayAt[int64](c, i+2, n)
		for k := range displacements {
			displacements[k] += shift
		}
	}
}
