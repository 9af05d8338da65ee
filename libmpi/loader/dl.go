package loader

/*
#cgo linux LDFLAGS: -ldl
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// dlerror belongs to the thread, so it is read in the same call.
static uintptr_t open_object(const char *path, int flags, char *message, size_t size) {
	void *handle = dlopen(path, RTLD_LAZY | flags);
	const char *error = handle ? NULL : dlerror();
	snprintf(message, size, "%s", error ? error : "not loaded");
	return (uintptr_t)handle;
}

static uintptr_t find_symbol(uintptr_t handle, const char *name) {
	return (uintptr_t)dlsym(handle ? (void *)handle : RTLD_DEFAULT, name);
}

static const char *file_of(uintptr_t address) {
	Dl_info info;
	return dladdr((void *)address, &info) ? info.dli_fname : "";
}

static int call2(uintptr_t function, void *a, void *b) { return ((int (*)(void *, void *))function)(a, b); }

static int value_of(uintptr_t function, uintptr_t handle) { return ((int (*)(uintptr_t))function)(handle); }

static int ask_of(uintptr_t function, uintptr_t handle) {
	int answer = 0;
	((int (*)(uintptr_t, int *))function)(handle, &answer);
	return answer;
}
*/
import "C"

import (
	"errors"
	"unsafe"
)

// An object is a handle from dlopen. It is never closed: MPI libraries leave
// threads and exit handlers behind.
type object uintptr

// process stands for every object whose symbols are global.
const process object = 0

type openMode C.int

const (
	private    openMode = C.RTLD_LOCAL
	global     openMode = C.RTLD_GLOBAL
	ifLoaded   openMode = C.RTLD_NOLOAD
	makeGlobal openMode = C.RTLD_NOLOAD | C.RTLD_GLOBAL
)

func open(path string, mode openMode) (object, error) {
	cpath := C.CString(path)
	defer C.free(unsafe.Pointer(cpath))
	var message [1024]C.char
	handle := C.open_object(cpath, C.int(mode), &message[0], C.size_t(len(message)))
	if handle == 0 {
		return 0, errors.New(C.GoString(&message[0]))
	}
	return object(handle), nil
}

func (o object) symbol(name string) uintptr {
	cname := C.CString(name)
	defer C.free(unsafe.Pointer(cname))
	return uintptr(C.find_symbol(C.uintptr_t(o), cname))
}

// version calls a procedure of the form of MPI_Get_version. It gives zeros if
// the procedure is absent or fails.
func (o object) version(procedure string) (major, minor int) {
	var a, b C.int
	if f := o.symbol(procedure); f == 0 || C.call2(C.uintptr_t(f), unsafe.Pointer(&a), unsafe.Pointer(&b)) != 0 {
		return 0, 0
	}
	return int(a), int(b)
}

// valueOf calls a procedure of the form of MPI_Comm_toint.
func (o object) valueOf(procedure string, handle uintptr) (value int, ok bool) {
	f := o.symbol(procedure)
	if f == 0 {
		return 0, false
	}
	return int(C.value_of(C.uintptr_t(f), C.uintptr_t(handle))), true
}

// askOf calls a procedure of the form of MPI_Comm_size.
func (o object) askOf(procedure string, handle uintptr) int {
	return int(C.ask_of(C.uintptr_t(o.symbol(procedure)), C.uintptr_t(handle)))
}

// description returns what MPI_Get_library_version says, or "".
func (o object) description() string {
	text := make([]C.char, 1<<16) // the limit is not known yet; the largest known is 8192
	var length C.int
	if f := o.symbol("PMPI_Get_library_version"); f == 0 || C.call2(C.uintptr_t(f), unsafe.Pointer(&text[0]), unsafe.Pointer(&length)) != 0 {
		return ""
	}
	return C.GoString(&text[0])
}

func fileOf(address uintptr) string { return C.GoString(C.file_of(C.uintptr_t(address))) }

// at turns an address in the library into a pointer.
func at[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }
