package loader

/*
#define _GNU_SOURCE
#include <link.h>
#include <stdint.h>

typedef struct { uintptr_t address, base, dynamic, start[8], size[8]; int count; } segments;

static int collect(struct dl_phdr_info *object, size_t size, void *data) {
	segments *s = data;
	int holds = 0;
	s->count = 0, s->base = object->dlpi_addr, s->dynamic = 0;
	for (const ElfW(Phdr) *p = object->dlpi_phdr; p < object->dlpi_phdr + object->dlpi_phnum; p++) {
		uintptr_t start = object->dlpi_addr + p->p_vaddr;
		if (p->p_type == PT_DYNAMIC) s->dynamic = start;
		if (p->p_type != PT_LOAD) continue;
		holds |= s->address - start < p->p_memsz;
		if ((p->p_flags & PF_W) && s->count < 8) s->start[s->count] = start, s->size[s->count++] = p->p_memsz;
	}
	return holds;
}

// segments_of lists the writable segments of the object that holds address.
static segments segments_of(uintptr_t address) {
	segments s = {address};
	return dl_iterate_phdr(collect, &s) ? s : (segments){0};
}

extern void __cxa_finalize(void *);

static void run_handlers_of(uintptr_t handle) { __cxa_finalize((void *)handle); }
*/
import "C"

import (
	"iter"
	"unsafe"
)

// dynamicSection finds the object that holds address, or gives zeros.
func dynamicSection(address uintptr) (base, dynamic uintptr) {
	s := C.segments_of(C.uintptr_t(address))
	return uintptr(s.base), uintptr(s.dynamic)
}

// variables yields each aligned place among the MPI library's variables at which a T would fit.
func variables[T any]() iter.Seq2[uintptr, *T] {
	return func(yield func(uintptr, *T) bool) {
		s := C.segments_of(C.uintptr_t(process.symbol(marker)))
		for i := range s.count {
			start, end := uintptr(s.start[i]), uintptr(s.start[i]+s.size[i])
			for address := (start + 7) &^ 7; address+unsafe.Sizeof(*new(T)) <= end; address += 8 {
				if !yield(address, at[T](address)) {
					return
				}
			}
		}
	}
}

// runExitHandlers runs those of the MPI library. atexit files each under its object's __dso_handle.
// That symbol is hidden, but it is a word that holds its own address. Other such words match nothing.
func runExitHandlers() {
	for address, word := range variables[uintptr]() {
		if *word == address {
			C.run_handlers_of(C.uintptr_t(address))
		}
	}
}
