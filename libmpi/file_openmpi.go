package libmpi

import (
	"sort"

	"github.com/mpigen/mpigen/libmpi/abi"
)

// What is here works around faults in the file access of Open MPI.

var (
	procFileSize       = Proc{Name: "MPI_File_get_size"}
	procByteOffset     = Proc{Name: "MPI_File_get_byte_offset"}
	procPosition       = Proc{Name: "MPI_File_get_position"}
	procSharedPosition = Proc{Name: "MPI_File_get_position_shared"}
)

// Where a read starts, in StopAtEnd.
const (
	AtOffset = iota
	AtPointer
	AtSharedPointer
)

// StopAtEnd shortens a nonblocking read, whose count is argument i, to the whole elements
// that the file has. Open MPI retries for ever to read past the end.
func (c *Call) StopAtEnd(i int, b Buffer, start int) {
	if c.err != nil || lib.Family != abi.OpenMPI || sizeOf(b) == 0 {
		return
	}
	f := as[file](c.on)
	from := int(c.arg[1])
	if start != AtOffset {
		from = int(c.ask([...]*Proc{AtPointer: &procPosition, AtSharedPointer: &procSharedPosition}[start], 1, f.raw)[0])
	}
	size, unit := int(c.ask(&procFileSize, 1, f.raw)[0]), int(max(f.unit.Load(), 1))
	pastEnd := func(count int) bool {
		last := from + (count*b.typ.size-1)/unit
		return int(c.ask(&procByteOffset, 1, f.raw, uintptr(last))[0])+unit > size
	}
	if pastEnd(b.count) {
		c.block(i, sort.Search(b.count, func(count int) bool { return pastEnd(count + 1) }), b.typ)
	}
}

// maxOldOpenMPIPath leaves room for the suffix that Open MPI 4 adds to a path in an array of 256 bytes.
const maxOldOpenMPIPath = 255 - len(".locktest.1234567")

// PathToOpen is Path for MPI_File_open.
func (c *Call) PathToOpen(i int, name string) {
	switch c.Path(i, name); {
	case c.err != nil || !isOpenMPI4():
	case len(name) == 1 && name != "/": // it fails to read a file with so short a name
		c.Path(i, "./"+name)
	case len(name) > maxOldOpenMPIPath:
		c.Fail(ErrBadFile, "%s cannot open a file whose name has more than %d bytes; use a relative name", lib.Version, maxOldOpenMPIPath)
	}
}
