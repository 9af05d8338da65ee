package libmpi

import (
	"strings"
	"sync/atomic"

	"github.com/mpigen/mpigen/libmpi/abi"
)

type file struct {
	scope
	// split is the buffer of the split collective under way.
	split keptBuffer
	// begun is the procedure that began it.
	begun atomic.Pointer[Proc]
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
func (c *Call) SplitBegun(b Buffer) {
	as[file](c.on).begun.Store(c.proc)
	as[file](c.on).split.keep(c, b)
}

// SplitEnd passes the address that the split collective began with.
func (c *Call) SplitEnd(i int) {
	if c.err != nil {
		return
	}
	f := as[file](c.on)
	b, inUse := f.split.peek()
	if !inUse {
		c.Fail(ErrOther, "no split collective is under way on this file")
	} else if begun := f.begun.Load().Name; strings.TrimSuffix(begun, "begin") != strings.TrimSuffix(c.proc.Name, "end") {
		c.Fail(ErrOther, "the split collective under way is that of %s", begun)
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

// maxOldOpenMPIPath leaves room for the suffix that Open MPI 4 adds to a path in an array of 256 bytes.
const maxOldOpenMPIPath = 255 - len(".locktest.1234567")

// PathToOpen is Path for MPI_File_open.
func (c *Call) PathToOpen(i int, name string) {
	switch c.Path(i, name); {
	case c.err != nil || lib.Family != abi.OpenMPI || lib.Major >= 5:
	case len(name) == 1 && name != "/": // it fails to read a file with so short a name
		c.Path(i, "./"+name)
	case len(name) > maxOldOpenMPIPath:
		c.Fail(ErrBadFile, "%s cannot open a file whose name has more than %d bytes; use a relative name", lib.Version, maxOldOpenMPIPath)
	}
}
