package fileio

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/teardown"
)

type file struct {
	libmpi.Scope
	// split is the buffer of the split collective under way.
	split libmpi.KeptBuffer
	// begun is the procedure that began it.
	begun atomic.Pointer[proc.Proc]
	// afterSplit is the hook of AfterSplit.
	afterSplit atomic.Pointer[func()]

	// view is nil for the default one, and shared says that other code may have set another.
	view   atomic.Pointer[view]
	shared atomic.Bool
	// early is the outcome of a split collective that was over when it had begun.
	early atomic.Pointer[libmpi.Status]

	mutex sync.Mutex
	// requests holds those that may not have completed.
	requests []libmpi.Handle
}

// Outstanding records a request on the call's file.
func Outstanding(c *libmpi.Call, request libmpi.Handle) {
	f := libmpi.As[file](c.Subject)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if len(f.requests) == cap(f.requests) {
		f.requests = slices.DeleteFunc(f.requests, func(h libmpi.Handle) bool { return !h.Valid() })
		f.requests = slices.Grow(f.requests, len(f.requests))
	}
	f.requests = append(f.requests, request)
	teardown.FileAccesses.Add(1)
	libmpi.OnCompletion(request, accessEnded)
}

func accessEnded() error {
	teardown.FileAccesses.Add(-1)
	return nil
}

// InvokeClose is Invoke for MPI_File_close, in which libraries crash or hang if a transfer is under way.
func InvokeClose(c *libmpi.Call) bool {
	if c.Err != nil {
		return false
	}
	f := libmpi.As[file](c.Subject)
	f.mutex.Lock()
	if _, split := f.split.Peek(); split || slices.ContainsFunc(f.requests, libmpi.Handle.Valid) {
		c.Fail(errs.ErrPending, "a transfer on the file is under way; complete it first")
	}
	f.mutex.Unlock()
	return c.InvokeFree()
}

// View passes the elementary type and the file type of a view. Libraries divide by the size of the first.
func View(c *libmpi.Call, i int, etype, filetype libmpi.Handle) {
	c.Committed(i, etype)
	c.Committed(i+1, filetype)
	if c.Err != nil {
		return
	}
	if element, whole := libmpi.As[libmpi.Datatype](etype.Object()).Size, libmpi.As[libmpi.Datatype](filetype.Object()).Size; element == 0 || whole%element != 0 {
		c.Fail(errs.ErrType, "a file type of %d bytes is not made of elements of %d", whole, element)
	}
}

// Viewed records the view that the call has set.
func Viewed(c *libmpi.Call, etype, filetype libmpi.Handle, datarep string) {
	element, whole := libmpi.As[libmpi.Datatype](etype.Object()), libmpi.As[libmpi.Datatype](filetype.Object())
	libmpi.As[file](c.Subject).view.Store(&view{
		unit: element.Size, span: element.Map().High - element.Map().Low, gaps: !whole.Map().Gapless(), external: datarep == "external32",
	})
}

// maxOffset is past the end of any file. Libraries overflow beyond it, and then crash or hang.
const maxOffset = 1 << 56

// Offset passes a position in a file, or its size.
func Offset(c *libmpi.Call, i int, offset int64) {
	c.Size(i, int(offset), errs.ErrArg)
	if offset > maxOffset {
		c.Fail(errs.ErrArg, "no file reaches to %d", offset)
	}
}

// SplitBegin passes the buffer of a split collective.
func SplitBegin(c *libmpi.Call, i int, b libmpi.Buffer) {
	c.Buffer(i, b)
	if c.Err != nil {
		return
	}
	if _, inUse := libmpi.As[file](c.Subject).split.Peek(); inUse {
		c.Fail(errs.ErrOther, "a split collective is under way on this file")
	}
}

// SplitBegun records the buffer of SplitBegin.
func SplitBegun(c *libmpi.Call, b libmpi.Buffer) {
	libmpi.As[file](c.Subject).begun.Store(c.Proc)
	libmpi.As[file](c.Subject).split.Keep(c, b)
	teardown.FileAccesses.Add(1)
}

// SplitEnd passes the address that the split collective began with.
func SplitEnd(c *libmpi.Call, i int) {
	if c.Err != nil {
		return
	}
	f := libmpi.As[file](c.Subject)
	b, inUse := f.split.Peek()
	if !inUse {
		c.Fail(errs.ErrOther, "no split collective is under way on this file")
	} else if begun := f.begun.Load().Name; strings.TrimSuffix(begun, "begin") != strings.TrimSuffix(c.Proc.Name, "end") {
		c.Fail(errs.ErrOther, "the split collective under way is that of %s", begun)
	}
	c.Arg[i] = uintptr(libmpi.AddressOf(b))
	if c.Err != nil {
		return
	}
	if status := f.early.Swap(nil); status != nil {
		c.Substitute(func(c *libmpi.Call) bool {
			libmpi.WriteStatus(c.Arg[i+1], status)
			return true
		})
	}
}

// SplitEnded lets go of the buffer of the split collective.
func SplitEnded(c *libmpi.Call) {
	f := libmpi.As[file](c.Subject)
	f.split.Take()
	teardown.FileAccesses.Add(-1)
	if then := f.afterSplit.Swap(nil); then != nil {
		(*then)()
	}
}

// AfterSplit runs then when the split collective that has just begun on a file ends.
func AfterSplit(h libmpi.Handle, then func()) { libmpi.As[file](h.Object()).afterSplit.Store(&then) }

// maxPath is the longest path that Linux accepts. Libraries copy one into arrays of this size.
const maxPath = 4095

// Path passes the name of a file.
func Path(c *libmpi.Call, i int, name string) {
	if name == "" || len(name) > maxPath {
		c.Fail(errs.ErrBadFile, "a file's name must have from 1 to %d bytes, not %d", maxPath, len(name))
	}
	c.String(i, name)
}

func init() {
	libmpi.KindFile.Implement(libmpi.Hooks{
		New:     libmpi.Allocate[file],
		Export:  func(o *libmpi.Object) { libmpi.As[file](o).shared.Store(true) },
		Discard: func(o *libmpi.Object) { libmpi.As[file](o).split.Take() },
	})
}
