package libmpi

type file struct {
	scope
	// split is the buffer of the split collective under way.
	split keptBuffer
}

// SplitBegin passes the buffer of a split collective.
func (c *Call) SplitBegin(i int, b Buffer) {
	if c.Buffer(i, b); c.err != nil {
		return
	}
	if _, inUse := as[file](c.on).split.peek(); inUse {
		c.Fail(ErrOther, "a split collective is under way on this file")
	}
}

// SplitBegun records the buffer of SplitBegin.
func (c *Call) SplitBegun(b Buffer) { as[file](c.on).split.keep(c, b) }

// SplitEnd passes the address that the split collective began with.
func (c *Call) SplitEnd(i int) {
	if c.err != nil {
		return
	}
	b, inUse := as[file](c.on).split.peek()
	if !inUse {
		c.Fail(ErrOther, "no split collective is under way on this file")
	}
	c.arg[i] = uintptr(b.ptr)
}

// SplitEnded lets go of the buffer of the split collective.
func (c *Call) SplitEnded() { as[file](c.on).split.take() }

// maxPath is the longest path that Linux accepts. Libraries copy one into arrays of this size.
const maxPath = 4095

// Path passes the name of a file.
func (c *Call) Path(i int, name string) {
	if name == "" || len(name) > maxPath {
		c.Fail(ErrBadFile, "a file's name must have from 1 to %d bytes, not %d", maxPath, len(name))
	}
	c.String(i, name)
}
