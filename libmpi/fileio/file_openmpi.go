package fileio

import (
	"sort"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/proc"
)

// What is here works around faults in the file access of Open MPI.

var (
	procFileSize       = proc.Proc{Name: "MPI_File_get_size"}
	procByteOffset     = proc.Proc{Name: "MPI_File_get_byte_offset"}
	procPosition       = proc.Proc{Name: "MPI_File_get_position"}
	procSharedPosition = proc.Proc{Name: "MPI_File_get_position_shared"}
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
	if c.Err != nil || libmpi.Library.Family != abi.OpenMPI || libmpi.SizeOf(b) == 0 {
		return
	}
	f := libmpi.As[file](c.Subject)
	from := int(c.Arg[1])
	if start != AtOffset {
		from = int(c.Ask([...]*proc.Proc{AtPointer: &procPosition, AtSharedPointer: &procSharedPosition}[start], 1, f.Raw)[0])
	}
	size, unit := int(c.Ask(&procFileSize, 1, f.Raw)[0]), int(max(f.unit.Load(), 1))
	pastEnd := func(count int) bool {
		last := from + (count*libmpi.DatatypeOf(b).Size-1)/unit
		return int(c.Ask(&procByteOffset, 1, f.Raw, uintptr(last))[0])+unit > size
	}
	if pastEnd(b.Len()) {
		c.CountAndType(i, sort.Search(b.Len(), func(count int) bool { return pastEnd(count + 1) }), libmpi.DatatypeOf(b))
	}
}

// maxOldOpenMPIPath leaves room for the suffix that Open MPI 4 adds to a path in an array of 256 bytes.
const maxOldOpenMPIPath = 255 - len(".locktest.1234567")

// PathToOpen is Path for MPI_File_open.
func PathToOpen(c *libmpi.Call, i int, name string) {
	switch Path(c, i, name); {
	case c.Err != nil || !libmpi.IsOpenMPI4():
	case len(name) == 1 && name != "/": // it fails to read a file with so short a name
		Path(c, i, "./"+name)
	case len(name) > maxOldOpenMPIPath:
		c.Fail(errs.ErrBadFile, "%s cannot open a file whose name has more than %d bytes; use a relative name", libmpi.Library.Version, maxOldOpenMPIPath)
	}
}
