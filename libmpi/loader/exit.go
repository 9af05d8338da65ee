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

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"github.com/mpigen/mpigen/libmpi/abi"
)

// A Go program exits without running C's exit handlers. Recent MPICH releases say
// goodbye to the launcher in one, so that a session can start after the last has
// ended. Without the goodbye, the launcher takes the first rank that exits for a
// crash, and kills the others in the middle of their remaining work.

// Close does for the library what C's exit would. Call it once MPI has ended for good.
func (l *Library) Close() {
	l.Resume()
	if l.Family != abi.OpenMPI {
		C.run_exit_handlers(C.uintptr_t(process.symbol(marker)))
	}
	C.fflush(nil) // a PMPI tool prints its report in MPI_Finalize
}

// Pause is Close for when MPI has ended but may start again, or is being ended by
// other code. It leaves a shell to say the goodbye after this process exits.
// Calls of Pause, Resume and Close must not overlap.
func (l *Library) Pause() {
	C.fflush(nil)
	if l.farewell != nil || l.launch.Family != abi.MPICH || l.pmi == (socket{}) || l.pmi != pmiSocket() {
		return
	}
	fd, err := syscall.Dup(l.pmi.fd)
	if err != nil {
		return
	}
	connection := os.NewFile(uintptr(fd), "PMI_FD")
	defer connection.Close()
	shell := exec.Command("/bin/sh", "-c", `read -r _; echo cmd=finalize >&3; read -r _ <&3`)
	shell.ExtraFiles = []*os.File{connection}
	// The pipe stays open, held by shell, until this process exits.
	if _, err := shell.StdinPipe(); err == nil && shell.Start() == nil {
		l.farewell = shell
	}
}

// Resume undoes Pause. Call it before MPI starts again.
func (l *Library) Resume() {
	if l.farewell != nil {
		_ = l.farewell.Process.Kill()
		_ = l.farewell.Wait() // the error is the kill
		l.farewell = nil
	}
}

// CanRestart reports whether MPI can start again after its last session has ended.
func (l *Library) CanRestart() bool { return !strings.HasPrefix(l.Version, "MPICH 4.0") }

// A socket is an open descriptor, told from a later one of the same number.
type socket struct {
	fd    int
	inode uint64
}

// pmiSocket returns the connection to MPICH's launcher, or zero if there is none.
func pmiSocket() socket {
	var stat syscall.Stat_t
	fd, err := strconv.Atoi(os.Getenv("PMI_FD"))
	if err != nil || syscall.Fstat(fd, &stat) != nil {
		return socket{}
	}
	return socket{fd, stat.Ino}
}
