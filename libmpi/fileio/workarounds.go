package fileio

import (
	"strings"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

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

// unpair passes a struct type in the place of a pair type, which a struct of a number and an int32 gets.
func unpair(c *libmpi.Call, i, count int, t *libmpi.Datatype) {
	if t.Basic != t {
		c.Fail(errs.ErrType, "%s cannot store a datatype that is made of pairs of a number and an int", libmpi.Library.Version)
		return
	}
	value := c.CommittedHandle(libmpi.Predefined(strings.TrimSuffix(libmpi.PredefinedName(&t.Object), "_INT")))
	index := c.CommittedHandle(libmpi.Predefined("MPI_INT"))
	if c.Err == nil {
		parts := []libmpi.Part{{Count: 1, Type: value}, {Offset: t.Map().High - index.Size, Count: 1, Type: index}}
		c.CountAndType(i, count, c.ComposeForCall(parts, t.Extent))
	}
}

// readInOrder fails an ordered read whose count cannot be trusted, since only the library knows where each rank began.
func (a access) readInOrder(c *libmpi.Call) bool {
	return a.atOnce(c, func(inner *libmpi.Call) {
		inner.Large = c.Large
		if !inner.Invoke() {
			return
		}
		ask := func(p *proc.Proc, words ...uintptr) int { return int(inner.Ask(p, 1, words...)[0]) }
		last := ask(&std.FileGetPositionShared, a.Raw) - 1
		if last >= 0 && ask(&std.FileGetByteOffset, a.Raw, uintptr(last))+a.span > ask(&std.FileGetSize, a.Raw) {
			inner.Fail(std.ErrIo, "the ranks have read past the end of the file, and %s does not say how much each has got; call ReadAtAll", libmpi.Library.Version)
		}
	})
}
