package fileio

import (
	"sort"
	"strings"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// Where a read starts, in StopAtEnd.
const (
	AtOffset = iota
	AtPointer
	AtSharedPointer
)

// StopAtEnd shortens a nonblocking read, whose count is argument i, to the whole elements
// that the file has. Open MPI retries for ever to read past the end.
func StopAtEnd(c *libmpi.Call, i int, b libmpi.Buffer, start int) {
	if c.Err != nil || !workaround.ReadPastEndHangs.On() || libmpi.SizeOf(b) == 0 {
		return
	}
	f := libmpi.As[file](c.Subject)
	from := int(c.Arg[1])
	if start != AtOffset {
		from = int(c.Ask([...]*proc.Proc{AtPointer: &std.FileGetPosition, AtSharedPointer: &std.FileGetPositionShared}[start], 1, f.Raw)[0])
	}
	size, unit := int(c.Ask(&std.FileGetSize, 1, f.Raw)[0]), int(max(f.unit.Load(), 1))
	pastEnd := func(count int) bool {
		last := from + (count*libmpi.DatatypeOf(b).Size-1)/unit
		return int(c.Ask(&std.FileGetByteOffset, 1, f.Raw, uintptr(last))[0])+unit > size
	}
	if pastEnd(b.Len()) {
		c.CountAndType(i, sort.Search(b.Len(), func(count int) bool { return pastEnd(count + 1) }), libmpi.DatatypeOf(b))
	}
}

// maxOldOpenMPIPath leaves room for the suffix that Open MPI 4 adds to a path in an array of 256 bytes.
const maxOldOpenMPIPath = 255 - len(".locktest.1234567")

// PathToOpen is Path for MPI_File_open.
func PathToOpen(c *libmpi.Call, i int, name string) {
	Path(c, i, name)
	switch {
	case c.Err != nil || !workaround.FileNameLimits.On():
	case len(name) == 1 && name != "/": // it fails to read a file with so short a name
		Path(c, i, "./"+name)
	case len(name) > maxOldOpenMPIPath:
		c.Fail(errs.ErrBadFile, "%s cannot open a file whose name has more than %d bytes; use a relative name", libmpi.Library.Version, maxOldOpenMPIPath)
	}
}

// FileType makes the datatype at i, which is that of b, fit for a file. MPICH 4.0 aborts on the
// pair types, one of which a struct of a number and an int32 gets, and it does not keep
// the datatype of a nonblocking collective alive.
func FileType(c *libmpi.Call, i int, b libmpi.Buffer) {
	if c.Err != nil || libmpi.DatatypeOf(b) == nil {
		return
	}
	if libmpi.DatatypeOf(b).Map().Paired && workaround.PairsAbortFiles.On() {
		unpair(c, i, b)
	}
	if c.Proc.Async && workaround.FilesDropDatatypes.On() && (libmpi.DatatypeOf(b).Origin != libmpi.Permanent || c.Arg[i] != libmpi.DatatypeOf(b).Raw) {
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
		raw := c.Compose([]libmpi.Part{{Count: 1, Type: value}, {Offset: t.Map().High - index.Size, Count: 1, Type: index}}, 0, t.Extent)
		c.Defer(func() { _ = libmpi.AskByRef(&libmpi.ProcTypeFree, raw) })
		c.CountAndType(i-1, b.Len(), &libmpi.Datatype{Object: libmpi.Object{Raw: raw}, Extent: t.Extent})
	}
}
