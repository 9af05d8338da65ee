#include "boundary.h"

#include <pthread.h>
#include <string.h>

// The Go call that this thread is inside, or null where C or Fortran called MPI.
static __thread mpigen_frame *current;

int mpigen_take_turns;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

enum { IN_REGISTERS = 8, ON_STACK = 8 };

// Not variadic, since Apple would pass all but the first on the stack.
typedef word procedure(word, word, word, word, word, word, word, word, word, word, word, word, word, word, word, word);

#ifdef MPIGEN_PACKED_STACK
// Gives each argument on the stack its own size and alignment, in words that are then passed as they are.
static const word *on_stack(const mpigen_frame *frame, word *packed) {
	size_t offset = 0;
	for (int i = IN_REGISTERS; i < IN_REGISTERS + ON_STACK; i++) {
		size_t size = frame->narrow >> i & 1 ? 4 : 8;
		offset = (offset + size - 1) & -size;
		memcpy((char *)packed + offset, &frame->arg[i], size);
		offset += size;
	}
	return packed;
}
#else
static const word *on_stack(const mpigen_frame *frame, word *unused) { return frame->arg + IN_REGISTERS; }
#endif

void mpigen_invoke(mpigen_frame *frame, char *a, char *b, char *c) {
	mpigen_frame *outer = current;
	word packed[ON_STACK];
	const word *x = frame->arg, *y = on_stack(frame, packed);
	// A call from inside a callback already has the turn.
	int lock = mpigen_take_turns && !outer;
	if (lock) pthread_mutex_lock(&turn);
	current = frame;
	frame->result = ((procedure *)frame->fn)(x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7],
	                                         y[0], y[1], y[2], y[3], y[4], y[5], y[6], y[7]);
	current = outer;
	if (lock) pthread_mutex_unlock(&turn);
}

double mpigen_seconds(word fn) { return ((double (*)(void))fn)(); }

// Aborting must not wait for the turn of a call that will never return.
void mpigen_abort(word fn, word comm, int code) { ((int (*)(word, int))fn)(comm, code); }

extern int mpigenDispatch(mpigen_frame *frame, int which, word *arg);

// Each callback has a C entry of its own, which only says which one it is. NewCallback
// in callback.go hands them out.
#define ENTRY(which)                                                   \
	static int entry##which(word a, word b, word c, word d, word e, word f) { \
		word arg[] = {a, b, c, d, e, f};                               \
		return mpigenDispatch(current, which, arg);                    \
	}
#define ADDRESS(which) (word) entry##which,
#define EACH(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16) X(17) X(18) X(19) X(20) X(21) X(22) X(23)

EACH(ENTRY)

word mpigen_callback(int which) {
	static const word entries[] = {EACH(ADDRESS)};
	return entries[which];
}
