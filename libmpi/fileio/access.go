package fileio

import (
	"cmp"
	"slices"
	"sort"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// A Pointer says where an access starts.
type Pointer int

// The pointers.
const (
	AtOffset Pointer = iota
	AtPointer
	AtSharedPointer
)

// A view is what the checks know of a file's view.
type view struct {
	// An elementary type has unit bytes, which are spread over span.
	unit, span     int
	gaps, external bool
}

var defaultView = view{unit: 1, span: 1}

// An access is a read or a write, whose count and datatype are arguments i and i+1.
type access struct {
	*file
	*view
	i      int
	buffer libmpi.Buffer
	from   Pointer
	reads  bool
}

// Access makes the count and datatype at i, which are those of b, fit for the library's file access.
func Access(c *libmpi.Call, i int, b libmpi.Buffer, from Pointer) {
	if c.Err != nil {
		return
	}
	f := libmpi.As[file](c.Subject)
	a := access{f, cmp.Or(f.view.Load(), &defaultView), i, b, from, c.Proc.Params[i-1].Flags&proc.Out != 0}
	t, bytes := libmpi.DatatypeOf(b), libmpi.SizeOf(b)
	if bytes > 0 && a.reads && a.missesEnd(c, t) {
		bytes = a.available(c, t, bytes)
	}
	switch {
	case a.external && workaround.ExternalAccessBreaks.On():
		staged := external{a, bytes}
		c.Substitute(staged.invoke)
		return
	case c.Proc.Async && workaround.BackgroundAccessBreaks.On():
		c.Substitute(a.invokeInForeground)
	case a.reads && a.ordered(c) && workaround.OrderedReadsCountInFull.On() && bytes > 0 && (a.gaps || !t.Map().Gapless()):
		c.Substitute(a.readInOrder)
	}
	switch {
	case t == nil:
		return
	case t.Map().Paired && workaround.PairsAbortFiles.On():
		unpair(c, i, bytes/t.Size, t)
	case bytes < libmpi.SizeOf(b):
		c.Head(i, t, bytes)
	}
	if c.Proc.Async && (c.Arg[i+1] != t.Raw || t.Origin != libmpi.Permanent && workaround.FilesDropDatatypes.On()) {
		c.KeepType(c.Arg[i+1])
	}
}

func (a *access) ordered(c *libmpi.Call) bool { return a.from == AtSharedPointer && c.Proc.Collective }

// missesEnd reports whether the library would get a read wrong that reaches past the end of the file.
func (a *access) missesEnd(c *libmpi.Call, t *libmpi.Datatype) bool {
	switch {
	case a.ordered(c): // only the library knows where each rank starts
		return false
	case a.external && t.Basic == nil: // its size in the file is not known
		return false
	case c.Proc.Async && workaround.BackgroundAccessBreaks.On():
		return true
	case a.Origin != libmpi.Owned || a.shared.Load():
		return false
	}
	return workaround.ShortReadsCountInFull.On() && (c.Proc.Collective || a.gaps || a.external || !t.Map().Gapless())
}

// available returns how many of the bytes of a read the file has, in whole elementary types.
// If the library does not say, that is all of them.
func (a *access) available(c *libmpi.Call, t *libmpi.Datatype, bytes int) int {
	failed := false
	ask := func(p *proc.Proc, words ...uintptr) int {
		got, err := libmpi.Ask(p, 1, words...)
		failed = failed || err != nil
		return int(got[0])
	}
	first := int(c.Arg[1])
	if a.from != AtOffset {
		first = ask([...]*proc.Proc{AtPointer: &std.FileGetPosition, AtSharedPointer: &std.FileGetPositionShared}[a.from], a.Raw)
	}
	size := ask(&std.FileGetSize, a.Raw)
	if stored := a.storedSize(t); stored != t.Size {
		// The data lies closer than the offsets say.
		start := ask(&std.FileGetByteOffset, a.Raw, uintptr(first))
		size = start + (size-start)*(t.Size/stored)
	}
	pastEnd := func(k int) bool { return !failed && ask(&std.FileGetByteOffset, a.Raw, uintptr(first+k))+a.span > size }
	wanted := (bytes + a.unit - 1) / a.unit
	if !pastEnd(wanted - 1) {
		return bytes
	}
	present := sort.Search(wanted, pastEnd)
	if failed {
		return bytes
	}
	return present * a.unit
}

// storedSize returns the bytes that an element of t takes in the file, where the library's offsets do not say.
func (a *access) storedSize(t *libmpi.Datatype) int {
	if a.external && workaround.ExternalOffsetsAreNative.On() && t.Basic != nil &&
		slices.Contains([]string{"MPI_LONG", "MPI_UNSIGNED_LONG"}, libmpi.PredefinedName(&t.Basic.Object)) {
		return t.Size / 2
	}
	return t.Size
}
