package datatypes

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/std"
)

// The fixed part of a generated package cannot count on any page, so the
// procedures behind its shortcuts are called from here.

// CountOf is MPI_Get_count for the datatype of a Go type.
func CountOf[T any](status libmpi.Status) (count int, err error) {
	c := libmpi.Begin(&std.GetCount)
	c.Status(0, &status)
	t := c.CommittedType(libmpi.TypeFor[T]())
	if t == nil {
		return 0, c.End()
	}
	c.Arg[1] = t.Raw
	c.PreferLarge()
	c.Out(2)
	if c.Invoke() {
		count = c.GotCount(2, t.Handle())
	}
	return count, c.End()
}

// Commit is MPI_Type_commit.
func Commit(h libmpi.Handle) error {
	c := libmpi.Begin(&std.TypeCommit)
	c.OnByRef(0, libmpi.KindDatatype, h)
	if c.Invoke() {
		c.MarkCommitted()
	}
	return c.End()
}
