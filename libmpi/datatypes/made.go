package datatypes

import "github.com/mpigen/mpigen/libmpi"

// KnownSize returns the size of the call's datatype, which the checks have asked for already.
func KnownSize(c *libmpi.Call) int { return libmpi.As[libmpi.Datatype](c.Subject).Size }

// GotDuplicate reads a datatype that is committed if the call's own is.
func GotDuplicate(c *libmpi.Call, i int) libmpi.Handle {
	if libmpi.As[libmpi.Datatype](c.Subject).Committed.Load() {
		return c.GotCommitted(i)
	}
	return c.GotHandle(i, libmpi.KindDatatype)
}

// GotPermanent reads a datatype that the library keeps, as if it were predefined.
// like names a predefined type that the same operations apply to.
func GotPermanent(c *libmpi.Call, i int, like string) libmpi.Handle {
	raw := c.GotRaw(i, libmpi.KindDatatype)
	if known := libmpi.Lookup(libmpi.KindDatatype, raw); known != nil || raw == libmpi.KindDatatype.Null() {
		return known.Handle()
	}
	t := libmpi.As[libmpi.Datatype](libmpi.NewObject(libmpi.KindDatatype, raw, libmpi.Permanent))
	t.Classify(like)
	c.FailWith(t.Describe())
	libmpi.Publish(&t.Object)
	return t.Handle()
}

// InvokeContiguous is Invoke for MPI_Type_contiguous, which needs no large form.
func InvokeContiguous(c *libmpi.Call, count int) bool {
	spans(c, 1, count, 0)
	if c.Err == nil && count > libmpi.IntLimit && !c.HasLarge() {
		c.Cell[2] = libmpi.Cell(c.Repeat(count, libmpi.As[libmpi.Datatype](c.Subject)))
		return c.Err == nil
	}
	c.Count(0, count)
	return c.Invoke()
}
