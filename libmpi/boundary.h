// The boundary between Go and the MPI library. Every argument crosses as one
// 64-bit word, which is how amd64 and arm64 pass integers and pointers of any
// width, so one entry point serves all procedures and ABIs. Apple's arm64 differs
// only from the ninth argument on.
#include <stdint.h>

typedef uintptr_t word;

typedef struct {
	word fn;
	word arg[16];
	word narrow; // a bit for each argument of four bytes; only where the stack is packed
	word result;
	int32_t noted;  // the code that an error handler saw during the call
	int32_t failed; // a Go callback left an error or a panic for the caller
} mpigen_frame;

extern int mpigen_take_turns;

// The three pointers are unused: as arguments, cgo pins them for the call.
void mpigen_invoke(mpigen_frame *frame, char *, char *, char *);
double mpigen_seconds(word fn);
void mpigen_abort(word fn, word comm, int code);

word mpigen_callback(int which);
