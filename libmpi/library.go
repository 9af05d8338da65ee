package libmpi

import (
	"sync"

	"github.com/mpigen/mpigen/libmpi/enums"
	"github.com/mpigen/mpigen/libmpi/loader"
	"github.com/mpigen/mpigen/libmpi/phase"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
)

// Library is the library, once load has succeeded.
var Library *loader.Library

// Native holds the library's values of the constants that calls translate.
var Native struct {
	anySource, anyTag, ProcNull, Root, Undefined int
	InPlace                                      uintptr
}

// The standard's values of the same constants.
const (
	AnySource = std.AnySource
	AnyTag    = std.AnyTag
	ProcNull  = std.ProcNull
	Root      = std.Root
	Undefined = std.Undefined
)

// Load loads the library and learns its constants.
var Load = sync.OnceValue(func() error {
	var err error
	Library, err = loader.Load()
	if err != nil {
		return err
	}
	Native.anySource = Constant("MPI_ANY_SOURCE")
	Native.anyTag = Constant("MPI_ANY_TAG")
	Native.ProcNull = Constant("MPI_PROC_NULL")
	Native.Root = Constant("MPI_ROOT")
	Native.Undefined = Constant("MPI_UNDEFINED")
	Native.InPlace = uintptr(Constant("MPI_IN_PLACE"))
	enums.Bind(Library.Constant)
	bindPredefined()
	phase.Enter(proc.Always)
	if Library.Symbol("MPI_Session_init") != 0 {
		phase.Enter(proc.Early)
	}
	for _, hook := range loadHooks {
		hook()
	}
	return nil
})

var loadHooks []func()

// AtLoad makes hook run once the library is loaded. It is called as a package is initialized.
func AtLoad(hook func()) { loadHooks = append(loadHooks, hook) }

// Constant is the library's value of a constant that all libraries have.
func Constant(name string) int {
	value, _ := Library.Constant(name)
	return value
}

// Has reports whether the library has the named procedure. It loads the library.
func Has(procedure string) bool { return Load() == nil && Library.Symbol(procedure) != 0 }
