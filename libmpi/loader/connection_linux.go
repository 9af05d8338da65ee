package loader

/*
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdint.h>

static int keep_open(int socket, int how) { return fcntl(socket, F_DUPFD_CLOEXEC, 0) < 0 ? -1 : 0; }

static uintptr_t keep_open_address(void) { return (uintptr_t)keep_open; }
*/
import "C"

// keepLauncherConnection stops PMIx from closing its socket when MPI ends. The launcher takes a closed
// one for a rank that has left, and drops it from exchanges that the next start has already begun.
// No later moment is safe either, so each socket stays open until the process exits.
func keepLauncherConnection() {
	replaceImport(process.symbol("PMIx_Finalize"), "shutdown", uintptr(C.keep_open_address()))
}
