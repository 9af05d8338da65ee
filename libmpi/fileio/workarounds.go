package fileio

import (
	"strings"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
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
