package reduction

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
)

// families gives the datatypes that each predefined operation applies to.
var families = func() (table [64]libmpi.Family) {
	for names, f := range map[[3]string]libmpi.Family{
		{"MPI_MAX", "MPI_MIN"}:              libmpi.Integers | libmpi.Floats,
		{"MPI_SUM", "MPI_PROD"}:             libmpi.Integers | libmpi.Floats | libmpi.Complexes,
		{"MPI_LAND", "MPI_LOR", "MPI_LXOR"}: libmpi.Integers | libmpi.Logicals,
		{"MPI_BAND", "MPI_BOR", "MPI_BXOR"}: libmpi.Integers | libmpi.RawBytes,
		{"MPI_MINLOC", "MPI_MAXLOC"}:        libmpi.Pairs,
	} {
		for _, name := range names {
			if name != "" {
				table[libmpi.PredefinedObject(name).Number] = f
			}
		}
	}
	return table
}()

// Applies reports whether a predefined operation applies to a predefined datatype.
func Applies(o *libmpi.Object, t *libmpi.Datatype) bool { return t.Family&families[o.Number] != 0 }

var intType = libmpi.As[libmpi.Datatype](libmpi.PredefinedObject("MPI_INT"))

// Numbers returns the predefined datatype that o sees in t, which is nil if t mixes types.
// A struct of two int32 is a pair to MPI_MINLOC and MPI_MAXLOC, and two numbers to the others.
func Numbers(c *libmpi.Call, o *libmpi.Object, t *libmpi.Datatype) *libmpi.Datatype {
	if t.Basic == libmpi.TwoInts && t.Gapless() && families[o.Number] != libmpi.Pairs {
		return c.CommittedType(intType)
	}
	return t.Basic
}

// Pass passes a datatype and an operation on it. A predefined operation
// works on the numbers within arrays and structs too: counts are then scaled.
func Pass(c *libmpi.Call, i int, h libmpi.Handle, t *libmpi.Datatype, count int) (scale int) {
	o := c.Usable(libmpi.KindOp, h)
	if o == nil || c.Err != nil {
		return 1
	}
	c.Arg[i], c.Arg[i+1] = t.Raw, o.Raw
	if o.Origin != libmpi.Permanent {
		passAlias(c, i, o, t, count)
		return 1
	}
	switch numbers := Numbers(c, o, t); {
	case numbers == t && Applies(o, t):
	case numbers != nil && t.Gapless() && Applies(o, numbers):
		c.Arg[i] = numbers.Raw
		return max(t.Size/numbers.Size, 1)
	// An empty buffer has no type of its own to speak of.
	case count == 0 && families[o.Number] == libmpi.Pairs:
		c.Arg[i] = libmpi.TwoInts.Raw
	case count == 0 && families[o.Number] != 0:
		c.Arg[i] = intType.Raw
	case t.Origin != libmpi.Borrowed:
		Refuse(c, o)
	}
	return 1
}

// Refuse fails a call whose predefined operation does not suit its datatype.
func Refuse(c *libmpi.Call, o *libmpi.Object) {
	if families[o.Number] == libmpi.Pairs {
		c.Fail(errs.ErrOp, "%s needs pairs, such as a struct of a number and an int32 (not an int)", libmpi.PredefinedName(o))
	} else {
		c.Fail(errs.ErrOp, "%s does not apply to this datatype", libmpi.PredefinedName(o))
	}
}
