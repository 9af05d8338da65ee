package libmpi

import "strings"

// What is here works around faults in the file access of MPICH 4.0.

// FileType makes the datatype at i, which is that of b, fit for a file. MPICH 4.0 aborts on the
// pair types, one of which a struct of a number and an int32 gets, and it does not keep
// the datatype of a nonblocking collective alive.
func (c *Call) FileType(i int, b Buffer) {
	if c.err != nil || b.typ == nil || !isMPICH4() {
		return
	}
	if b.typ.paired {
		c.unpair(i, b)
	}
	if c.proc.Async && (b.typ.origin != permanent || c.arg[i] != b.typ.raw) {
		c.keepType(c.arg[i])
	}
}

func (c *Call) unpair(i int, b Buffer) {
	t := b.typ
	if t.basic != t {
		c.Fail(ErrType, "%s cannot store a datatype that is made of pairs of a number and an int", lib.Version)
		return
	}
	value := c.committed(as[datatype](predefined[strings.TrimSuffix(predefinedNames[&t.Object], "_INT")]))
	index := c.committed(as[datatype](predefined["MPI_INT"]))
	if c.err == nil {
		raw := c.compose([]part{{0, 1, value}, {t.trueExtent - index.size, 1, index}}, 0, t.extent)
		c.later(func() { _ = askByRef(&procTypeFree, raw) })
		c.block(i-1, b.count, &datatype{Object: Object{raw: raw}, extent: t.extent})
	}
}
