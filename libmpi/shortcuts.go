package libmpi

import "github.com/mpigen/mpigen/libmpi/std"

// The fixed part of a generated package cannot count on any page, so the
// procedures behind its shortcuts are called from here.

// CountOf is MPI_Get_count for the datatype of a Go type.
func CountOf[T any](status Status) (count int, err error) {
	c := Begin(&std.GetCount)
	c.Status(0, &status)
	t := c.CommittedType(TypeFor[T]())
	if t == nil {
		return 0, c.End()
	}
	c.Arg[1] = t.Raw
	c.PreferLarge()
	c.Out(2)
	if c.Invoke() {
		count = c.GotCount(2, Handle{&t.Object})
	}
	return count, c.End()
}

// Commit is MPI_Type_commit.
func Commit(h Handle) error {
	c := Begin(&std.TypeCommit)
	c.OnByRef(0, KindDatatype, h)
	if c.Invoke() {
		c.MarkCommitted()
	}
	return c.End()
}
