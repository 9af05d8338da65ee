package fileio

import (
	"strings"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
)

// What is here works around faults in the file access of MPICH 4.0.

// FileType makes the datatype at i, which is that of b, fit for a file. MPICH 4.0 aborts on the
// pair types, one of which a struct of a number and an int32 gets, and it does not keep
// the datatype of a nonblocking collective alive.
func FileType(c *libmpi.Call, i int, b libmpi.Buffer) {
	if c.Err != nil || libmpi.DatatypeOf(b) == nil || !libmpi.IsMPICH4() {
		return
	}
	if libmpi.DatatypeOf(b).Paired {
		unpair(c, i, b)
	}
	if c.Proc.Async && (libmpi.DatatypeOf(b).Origin != libmpi.Permanent || c.Arg[i] != libmpi.DatatypeOf(b).Raw) {
		c.KeepType(c.Arg[i])
	}
}

func unpair(c *libmpi.Call, i int, b libmpi.Buffer) {
	t := libmpi.DatatypeOf(b)
	if t.Basic != t {
		c.Fail(errs.ErrType, "%s cannot store a datatype that is made of pairs of a number and an int", libmpi.Library.Version)
		return
	}
	value := c.CommittedType(libmpi.As[libmpi.Datatype](libmpi.PredefinedObject(strings.TrimSuffix(libmpi.PredefinedName(&t.Object), "_INT"))))
	index := c.CommittedType(libmpi.As[libmpi.Datatype](libmpi.PredefinedObject("MPI_INT")))
	if c.Err == nil {
		raw := c.Compose([]libmpi.Part{{Count: 1, Type: value}, {Offset: t.TrueExtent - index.Size, Count: 1, Type: index}}, 0, t.Extent)
		c.Defer(func() { _ = libmpi.AskByRef(&libmpi.ProcTypeFree, raw) })
		c.CountAndType(i-1, b.Len(), &libmpi.Datatype{Object: libmpi.Object{Raw: raw}, Extent: t.Extent})
	}
}
