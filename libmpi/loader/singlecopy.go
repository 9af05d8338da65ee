package loader

/*
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

typedef uintptr_t word;
typedef int (*btl_get)(word, word, word, word, word, word, size_t, int, int, word, word, word *);

// Every object of Open MPI's begins with its class, whose eighth word is the size of an object.
static size_t words_of(const word *object) { return ((const word *)object[0])[7] / sizeof(word); }

static word fragment_class, self_transport;
static btl_get self_get, shared_get;

// Where a fragment has its receive, and where that has the message's length and the buffer's, in words.
static struct { size_t receive, length, room; } place;

// The trial is a message whose receive and lengths are known, and so can be looked for.
enum { TRIAL_LENGTH = 12347, TRIAL_ROOM = 12391 };
static word *trial_receive;

static size_t last_place(const word *object, word value) {
	size_t i = words_of(object) <= 512 ? words_of(object) : 0;
	while (i > 0 && object[--i] != value) {}
	return i;
}

static int fits(const word *fragment) {
	if (trial_receive && (place.receive = last_place(fragment, (word)trial_receive))) {
		place.length = last_place(trial_receive, 8 * TRIAL_LENGTH);
		place.room = place.length ? last_place(trial_receive, 8 * TRIAL_ROOM) : 0;
	}
	if (!place.room) return 0;
	const word *receive = (const word *)fragment[place.receive];
	return receive[place.length] <= receive[place.room];
}

// A transport's get serves messages and windows. The last argument is null or an object, which for
// a message is a fragment. After an error, the sender is asked for copies.
static int get_if_it_fits(word btl, word peer, word to, word from, word to_handle, word from_handle,
                          size_t size, int flags, int order, word done, word context, word *object) {
	if (object && *object == fragment_class && !fits(object)) return -1;
	return (btl == self_transport ? self_get : shared_get)(btl, peer, to, from, to_handle, from_handle, size, flags, order, done, context, object);
}

static void guard_gets(word class, btl_get *shared, word self, size_t offset) {
	fragment_class = class, self_transport = self;
	shared_get = *shared, *shared = get_if_it_fits;
	btl_get *own = (btl_get *)(self + offset);
	if (self && *own && *own != get_if_it_fits) self_get = *own, *own = get_if_it_fits;
}

static int find_places(word irecv, word send, word wait, word type, word comm) {
	double *buffers = calloc(TRIAL_ROOM + TRIAL_LENGTH, 8);
	word *receive;
	if (((int (*)(void *, int, word, int, int, word, word **))irecv)(buffers, TRIAL_ROOM, type, 0, 0, comm, &receive) == 0) {
		trial_receive = receive;
		((int (*)(void *, int, word, int, int, word))send)(buffers + TRIAL_ROOM, TRIAL_LENGTH, type, 0, 0, comm);
		((int (*)(word **, void *))wait)(&receive, NULL);
		trial_receive = NULL;
	}
	free(buffers);
	return place.room != 0;
}
*/
import "C"

import (
	"unsafe"

	"github.com/mpigen/mpigen/libmpi/workaround"
)

// Open MPI moves a long message in one copy in two ways, and neither looks at the length of the
// receive. In shared memory the receiver reads it, through a function that can be replaced. On a
// network the sender may write it, which only a variable prevents, and that ends both ways.

// guardReads makes the transports within a host decline to read a message unless it is known
// to fit. It reports whether ranks do read from each other's memory. MPI must have started.
func guardReads() (direct bool) {
	class := process.symbol("mca_pml_ob1_rdma_frag_t_class")
	for name, gets := range map[string][]string{
		"mca_btl_vader": {"_get_cma", "_get_knem", "_get_xpmem", emulatedGet},
		"mca_btl_sm":    {"_get"},
	} {
		for _, suffix := range gets {
			transport := process.symbol(name)
			if slot := slotOf(transport, process.symbol(name+suffix)); slot != nil && class != 0 {
				C.guard_gets(C.word(class), (*C.btl_get)(unsafe.Pointer(slot)), C.word(process.symbol("mca_btl_self")), C.size_t(uintptr(unsafe.Pointer(slot))-transport))
				direct = suffix != emulatedGet
			}
		}
	}
	return direct
}

const emulatedGet = "_get_sc_emu"

// allowCopiesThatFit lets the guard tell which messages fit, and reports whether it can. The layouts
// of the library's structs change between builds, so it learns them from a message to itself.
func (l *Library) allowCopiesThatFit() bool {
	function := func(name string) C.word { return C.word(process.symbol(name)) }
	return guardReads() && C.find_places(function("PMPI_Irecv"), function("PMPI_Send"), function("PMPI_Wait"),
		C.word(l.constants["MPI_DOUBLE"]), C.word(l.constants["MPI_COMM_SELF"])) != 0
}

// ExpectNetwork is for before a receive from a process that may lie outside shared memory.
func (l *Library) ExpectNetwork() {
	if workaround.NetworkWritesOverrun.On() {
		setOpenMPIVariable("pml_ob1_max_rdma_per_request", 0)
	}
}
