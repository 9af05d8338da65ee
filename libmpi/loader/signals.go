package loader

/*
#include <signal.h>
#include <stdlib.h>

typedef struct { struct sigaction of[NSIG]; } actions;

static void save_actions(actions *saved) {
	for (int sig = 1; sig < NSIG; sig++) sigaction(sig, NULL, &saved->of[sig]);
}

static void restore_actions(const actions *saved) {
	void (*go_handler)(int) = saved->of[SIGSEGV].sa_handler;
	for (int sig = 1; sig < NSIG; sig++) {
		const struct sigaction *before = &saved->of[sig];
		struct sigaction now;
		if (sigaction(sig, NULL, &now) != 0) continue; // one of libc's own
		int changed = now.sa_handler != before->sa_handler || now.sa_flags != before->sa_flags;
		int handled = now.sa_handler != SIG_DFL && now.sa_handler != SIG_IGN;
		// A goroutine may have called signal.Notify meanwhile.
		int by_go = now.sa_handler == go_handler && (now.sa_flags & SA_ONSTACK) && (now.sa_flags & SA_SIGINFO);
		if (changed && !by_go && before->sa_handler != SIG_DFL) {
			sigaction(sig, before, NULL);
		} else if (handled && !(now.sa_flags & SA_ONSTACK)) {
			now.sa_flags |= SA_ONSTACK;
			sigaction(sig, &now, NULL);
		}
	}
}
*/
import "C"

import "unsafe"

// KeepSignals runs f, and then gives back to Go the signals whose handlers f
// replaced. A handler that f sets for a signal that had none stays, and is moved
// to the signal stack, because a goroutine's stack is too small for it.
//
// Every call that starts or ends the library needs this: MPICH takes SIGUSR1 in
// MPI_Init, and may put Go's handler back without its flags in MPI_Finalize.
func KeepSignals(f func()) {
	// In C memory, because SIG_IGN is 1 and must never sit in a Go pointer.
	saved := (*C.actions)(C.malloc(C.sizeof_actions))
	defer C.free(unsafe.Pointer(saved))
	C.save_actions(saved)
	defer C.restore_actions(saved)
	f()
}
