package loader

/*
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

typedef uintptr_t word;

static unsigned *variable(word find, word get, const char *name) {
	int index;
	unsigned *storage = NULL;
	if (((int (*)(const char *, int *))find)(name, &index) == 0) ((int (*)(int, void *, void *, void *))get)(index, &storage, NULL, NULL);
	return storage;
}
*/
import "C"

import (
	"os"
	"slices"
	"strings"
	"unsafe"
)

// slotOf finds a function in one of Open MPI's tables, whose layouts change between releases.
// It returns nil if the table or the function is absent, or the function is not in use.
func slotOf(table, function uintptr) *uintptr {
	if table == 0 || function == 0 {
		return nil
	}
	slots := at[[32]uintptr](table)
	if i := slices.Index(slots[:], function); i >= 0 {
		return &slots[i]
	}
	return nil
}

// setOpenMPIVariable sets a variable after MPI has started, which MPI_T would refuse, unless the user has set it.
func setOpenMPIVariable(name string, value int) {
	find, get := process.symbol("mca_base_var_find_by_name"), process.symbol("mca_base_var_get_value")
	if find == 0 || get == 0 || isSet("OMPI_MCA_"+name) {
		return
	}
	cname := C.CString(name)
	defer C.free(unsafe.Pointer(cname))
	if storage := C.variable(C.word(find), C.word(get), cname); storage != nil {
		*storage = C.unsigned(value)
	}
}

// InitialErrhandler returns the C name of the handler that the user asked the launcher for, with
// Open MPI's --initial-errhandler or the info key of a spawn, or else "".
func (l *Library) InitialErrhandler() string {
	return map[string]string{
		"mpi_errors_are_fatal": "MPI_ERRORS_ARE_FATAL", "fatal": "MPI_ERRORS_ARE_FATAL",
		"mpi_errors_abort": "MPI_ERRORS_ABORT", "abort": "MPI_ERRORS_ABORT",
		"mpi_errors_return": "MPI_ERRORS_RETURN", "return": "MPI_ERRORS_RETURN",
	}[strings.ToLower(os.Getenv("OMPI_MCA_mpi_initial_errhandler"))]
}
