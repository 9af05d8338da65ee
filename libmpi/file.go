package libmpi

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

type file struct {
	scope
	// split is the buffer of the split collective under way.
	split keptBuffer
	// begun is the procedure that began it.
	begun atomic.Pointer[Proc]

	// unit is the size of the view's elementary type, and zero for the default view.
	unit atomic.Int64

	mutex sync.Mutex
	// requests holds those that may not have completed.
	requests []Handle
}

// Outstanding records a request on the call's file.
func (c *Call) Outstanding(request Handle) {
	f := as[file](c.on)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if len(f.requests) == cap(f.requests) {
		f.requests = slices.DeleteFunc(f.requests, func(h Handle) bool { return !h.Valid() })
		f.requests = slices.Grow(f.requests, len(f.requests))
	}
	f.requests = append(f.requests, request)
}

// InvokeClose is Invoke for MPI_File_close, in which libraries crash or hang if a transfer is under way.
func (c *Call) InvokeClose() bool {
	if c.err != nil {
		return false
	}
	f := as[file](c.on)
	f.mutex.Lock()
	if _, split := f.split.peek(); split || slices.ContainsFunc(f.requests, Handle.Valid) {
		c.Fail(ErrPending, "a transfer on the file is under way; complete it first")
	}
	f.mutex.Unlock()
	return c.InvokeFree()
}

// View passes the elementary type and the file type of a view. Libraries divide by the size of the first.
func (c *Call) View(i int, etype, filetype Handle) {
	c.Committed(i, etype)
	if c.Committed(i+1, filetype); c.err != nil {
		return
	}
	if element, whole := as[datatype](etype.obj).size, as[datatype](filetype.obj).size; element == 0 || whole%element != 0 {
		c.Fail(ErrType, "a file type of %d bytes is not made of elements of %d", whole, element)
	}
}

// Viewed records the elementary type of the view that the call has set.
func (c *Call) Viewed(etype Handle) { as[file](c.on).unit.Store(int64(as[datatype](etype.obj).size)) }

// maxOffset is past the end of any file. Libraries overflow beyond it, and then crash or hang.
const maxOffset = 1 << 56

// Offset passes a position in a file, or its size.
func (c *Call) Offset(i int, offset int64) {
	if c.Size(i, int(offset), ErrArg); offset > maxOffset {
		c.Fail(ErrArg, "no file reaches to %d", offset)
	}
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
