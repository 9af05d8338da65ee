package convert

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
)

// maxLogical is the size of the widest Fortran logical.
const maxLogical = 16

// Logicals passes the size of a Fortran logical, and the bytes of its two values.
func Logicals(c *libmpi.Call, i int, truth, falsehood []byte) {
	c.Length(i, len(truth), len(falsehood))
	OutLogicals(c, i, len(truth))
	if c.Err == nil {
		copy(libmpi.ArrayAt[byte](c, i+1, maxLogical), truth)
		copy(libmpi.ArrayAt[byte](c, i+2, maxLogical), falsehood)
	}
}

// OutLogicals passes the size of a Fortran logical, and storage for its two values.
func OutLogicals(c *libmpi.Call, i, size int) {
	if size < 1 || size > maxLogical || size&(size-1) != 0 {
		c.Fail(errs.ErrArg, "no logical has %d bytes", size)
		return
	}
	c.Word(i, size)
	for k := i + 1; k <= i+2; k++ {
		c.OutBytes(k, maxLogical)
		c.Cell[k] = libmpi.Cell(size)
	}
}

// A FortranStatus is a status as the library's own Fortran bindings lay it out.
type FortranStatus [8]int32

// PassFortranStatus passes a status of the library's Fortran bindings, or storage for one.
func PassFortranStatus(c *libmpi.Call, i int, s FortranStatus) {
	libmpi.Array[FortranStatus](c, i, 1)[0] = s
}

// GotFortranStatus reads the status of FortranStatus.
func GotFortranStatus(c *libmpi.Call, i int) FortranStatus {
	return libmpi.ArrayAt[FortranStatus](c, i, 1)[0]
}
