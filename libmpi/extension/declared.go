package extension

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/libmpi/enums"
	"github.com/mpigen/mpigen/libmpi/errs"
)

// Values are those of a vendor's constant, in the binary interfaces that have it.
type Values map[abi.Family]int

// The binary interfaces.
const (
	MPICH    = abi.MPICH
	OpenMPI  = abi.OpenMPI
	Standard = abi.Standard
)

func (v Values) native() (value int, ok bool) {
	value, ok = v[libmpi.Library.Family]
	return value, ok
}

// Handle returns the constant as a handle of the loaded library.
func (v Values) Handle() uintptr {
	value, _ := v.native()
	return uintptr(value)
}

// Kind declares a type of handle, by its name in C.
func Kind(name string, width int, null func() uintptr) libmpi.Kind {
	return libmpi.NewKind(libmpi.KindSpec{Name: name, Noun: name, Class: errs.ErrArg, Width: width, Null: null})
}

// ErrorClass declares an error class. All packages that declare one name get the same code.
func ErrorClass(name string, values Values) errs.Code {
	return enums.NewErrorClass(name, values.native)
}
