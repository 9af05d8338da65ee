package loader

/*
#define _GNU_SOURCE
#include <link.h>
#include <stdint.h>
#include <stdio.h>

extern void __cxa_finalize(void *);

// atexit files each handler under its object's __dso_handle. That symbol is hidden,
// but it is a word of data that holds its own address. Other such words match nothing.
static int run_handlers_of(struct dl_phdr_info *object, size_t size, void *address) {
	int holds = 0;
	const ElfW(Phdr) *first = object->dlpi_phdr, *end = first + object->dlpi_phnum, *p;
	for (p = first; p < end; p++)
		holds |= p->p_type == PT_LOAD && (uintptr_t)address - (object->dlpi_addr + p->p_vaddr) < p->p_memsz;
	for (p = first; holds && p < end; p++) {
		if (p->p_type != PT_LOAD || !(p->p_flags & PF_W)) continue;
		uintptr_t start = object->dlpi_addr + p->p_vaddr;
		for (uintptr_t word = (start + 7) & ~7UL; word + 8 <= start + p->p_filesz; word += 8)
			if (*(uintptr_t *)word == word) __cxa_finalize((void *)word);
	}
	return holds;
}

static void run_exit_handlers(uintptr_t address) { dl_iterate_phdr(run_handlers_of, (void *)address); }
*/
import "C"

import "github.com/mpigen/mpigen/libmpi/workaround"

// Calls of Begin, Pause and Close must not overlap.

// Begin makes it a failure of the job to exit. Call it whenever MPI has started.
func (l *Library) Begin() {
	withdrawDefaults()
	l.watcher.instruct(reportFailure, workaround.UnreportedExit.On())
}

// Pause is Close for when MPI has ended but may start again, or is being ended by other code.
func (l *Library) Pause() {
	C.fflush(nil)
	setDefaults()
	l.watcher.instruct(signOff, workaround.SignOffAfterSessions.On())
}

// Close does for the library what C's exit would. Call it once MPI has ended for good.
func (l *Library) Close() {
	l.watcher.dismiss()
	if workaround.ExitHandlers.On() {
		C.run_exit_handlers(C.uintptr_t(process.symbol(marker)))
	}
	C.fflush(nil) // a PMPI tool prints its report in MPI_Finalize
}

// CanRestart reports whether MPI can start again after its last session has ended.
func (l *Library) CanRestart() bool { return !workaround.NoRestart.On() }
