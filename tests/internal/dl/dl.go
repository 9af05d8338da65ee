// Package dl calls functions of a shared object, since a test file cannot use cgo.
package dl

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

static intptr_t call(void *f, intptr_t a, intptr_t b, intptr_t c) {
	return ((intptr_t(*)(intptr_t, intptr_t, intptr_t))f)(a, b, c);
}
*/
import "C"

import "unsafe"

// An Object is the path of a shared object.
type Object string

// Call calls a function that takes up to three words and returns one. It panics if there is none.
func (o Object) Call(function string, words ...uintptr) uintptr {
	path, name := C.CString(string(o)), C.CString(function)
	defer C.free(unsafe.Pointer(path))
	defer C.free(unsafe.Pointer(name))
	object := C.dlopen(path, C.RTLD_NOW)
	if object == nil {
		panic(C.GoString(C.dlerror()))
	}
	f := C.dlsym(object, name)
	if f == nil {
		panic(string(o) + " has no " + function)
	}
	var arg [3]uintptr
	copy(arg[:], words)
	return uintptr(C.call(f, C.intptr_t(arg[0]), C.intptr_t(arg[1]), C.intptr_t(arg[2])))
}
