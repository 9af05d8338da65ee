package plan

import (
	"slices"
	"strings"
	"sync"

	"github.com/mpigen/mpigen/libmpi/abi"
)

// A Constant is a constant of the standard, with its name in the typed API.
type Constant struct {
	abi.Constant
	Package, GoName string
	// Handle is its type if it is a handle, and Null says that it is the null one.
	Handle *HandleType
	Null   bool
}

// Constants lists the constants, other than the sentinel addresses, which Go has other forms for.
func Constants() []Constant { return constants() }

var constants = sync.OnceValue(func() []Constant {
	var constants []Constant
	for _, known := range abi.Constants {
		if known.Type == "Pointer" {
			continue
		}
		k := Constant{Constant: known, Package: Typed}
		words := strings.TrimPrefix(k.Name, "MPI_")
		if rest, ok := strings.CutPrefix(words, "T_"); ok {
			k.Package, words = Tools, rest
		}
		if rest, ok := strings.CutPrefix(words, "2"); ok {
			words = "TWO_" + rest
		}
		k.GoName = exported(words)
		if i := slices.IndexFunc(HandleTypes, func(h HandleType) bool { return h.Name == k.Type }); i >= 0 {
			k.Handle, k.Null = &HandleTypes[i], strings.HasSuffix(k.Name, "_NULL") || k.Name == "MPI_KEYVAL_INVALID"
		}
		constants = append(constants, k)
	}
	return constants
})
