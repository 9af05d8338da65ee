package loader

// #include <stdlib.h>
import "C"

import (
	"os"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi/workaround"
)

// The defaults of the workarounds go into C's environment alone, and leave it once MPI has
// started. Go keeps a copy of its own for os/exec, so they reach no child of either language.

// defaultsInPlace lists the variables that setDefaults has set.
var defaultsInPlace []string

// setDefaults sets those of the rows in force, unless the user has.
func setDefaults() {
	for _, row := range workaround.All() {
		for _, s := range row.Set {
			if row.On() && !isSet(s.Name) && !isSet(s.Synonym) {
				name, value := C.CString(s.Name), C.CString(s.Value)
				C.setenv(name, value, 0)
				C.free(unsafe.Pointer(name))
				C.free(unsafe.Pointer(value))
				defaultsInPlace = append(defaultsInPlace, s.Name)
			}
		}
	}
}

func withdrawDefaults() {
	for _, variable := range defaultsInPlace {
		if _, setSince := os.LookupEnv(variable); !setSince {
			name := C.CString(variable)
			C.unsetenv(name)
			C.free(unsafe.Pointer(name))
		}
	}
	defaultsInPlace = nil
}

func isSet(variable string) bool {
	name := C.CString(variable)
	defer C.free(unsafe.Pointer(name))
	return C.getenv(name) != nil
}
