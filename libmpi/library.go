package libmpi

import (
	"sync"

	"github.com/mpigen/mpigen/libmpi/loader"
)

// lib is the library, once load has succeeded.
var lib *loader.Library

// native holds the library's values of the constants that calls translate.
var native struct {
	anySource, anyTag, procNull, root, undefined int
	inPlace                                      uintptr
}

// The standard's values of the same constants.
const (
	AnySource = -1
	AnyTag    = -2
	ProcNull  = -3
	Root      = -4
	Undefined = -32766
)

// load loads the library and learns its constants.
var load = sync.OnceValue(func() error {
	var err error
	if lib, err = loader.Load(); err != nil {
		return err
	}
	native.anySource = constant("MPI_ANY_SOURCE")
	native.anyTag = constant("MPI_ANY_TAG")
	native.procNull = constant("MPI_PROC_NULL")
	native.root = constant("MPI_ROOT")
	native.undefined = constant("MPI_UNDEFINED")
	native.inPlace = uintptr(constant("MPI_IN_PLACE"))
	configureRelease()
	bindEnums()
	bindPredefined()
	enter(Always)
	if lib.Symbol("MPI_Session_init") != 0 {
		enter(Early)
	}
	return nil
})

// constant is the library's value of a constant that all libraries have.
func constant(name string) int {
	value, _ := lib.Constant(name)
	return value
}

// Has reports whether the library has the named procedure. It loads the library.
func Has(procedure string) bool { return load() == nil && lib.Symbol(procedure) != 0 }
