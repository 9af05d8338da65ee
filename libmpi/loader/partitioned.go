package loader

/*
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

typedef uintptr_t word;
typedef int (*recv_init)(word buffer, size_t count, word type, int source, int tag, word comm, word *request);
typedef struct bound { word start; size_t size; int exceeded; struct bound *next; } bound;

static recv_init library_recv_init;
static int (*type_size)(word, long long *);
static const word *component; // it holds the private communicator of partitions
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bound *bounds;

static int carries_partitions(word comm) {
	for (int i = 0; i < 26; i++) if (component[i] == comm) return 1;
	return 0;
}

// Inactive requests may share a buffer, and cannot be told apart here, so the longest counts.
static int fits(word start, word end) {
	int known = 0, fits = 0;
	pthread_mutex_lock(&lock);
	for (bound *b = bounds; b; b = b->next) if (b->start == start) known = 1, fits |= end - start <= b->size;
	for (bound *b = bounds; b && !fits; b = b->next) b->exceeded |= b->start == start;
	pthread_mutex_unlock(&lock);
	return fits || !known;
}

// The library posts a receive for each of the sender's partitions, one after another in the buffer
// and in an array of requests. Those that lie past the buffer get no room.
static int bounded_recv_init(word buffer, size_t count, word type, int source, int tag, word comm, word *request) {
	static __thread word start, end, *next_request;
	long long size;
	if (carries_partitions(comm) && type_size(type, &size) == 0) {
		if (buffer != end || request != next_request) start = buffer;
		end = buffer + count * size, next_request = request + 1;
		if (!fits(start, end)) buffer = start, count = 0;
	}
	return library_recv_init(buffer, count, type, source, tag, comm, request);
}

static word bounded(word original, word size_of, word owner) {
	library_recv_init = (recv_init)original, type_size = (int (*)(word, long long *))size_of, component = (word *)owner;
	return (word)bounded_recv_init;
}

static bound *add_bound(word start, size_t size) {
	bound *b = malloc(sizeof *b);
	pthread_mutex_lock(&lock);
	*b = (bound){start, size, 0, bounds};
	bounds = b;
	pthread_mutex_unlock(&lock);
	return b;
}

static void remove_bound(bound *b) {
	pthread_mutex_lock(&lock);
	bound **link = &bounds;
	while (*link != b) link = &(*link)->next;
	*link = b->next;
	pthread_mutex_unlock(&lock);
	free(b);
}

static int exceeded(word start) {
	int any = 0;
	pthread_mutex_lock(&lock);
	for (bound *b = bounds; b; b = b->next) any |= b->start == start && b->exceeded;
	pthread_mutex_unlock(&lock);
	return any;
}
*/
import "C"

// boundPartitions puts a check in front of the procedure with which Open MPI receives partitions.
// MPI must have started.
func boundPartitions() {
	component := process.symbol("ompi_part_persist")
	for _, layer := range []string{"ob1", "ucx", "monitoring"} {
		original := process.symbol("mca_pml_" + layer + "_irecv_init")
		if slot := slotOf(process.symbol("mca_pml"), original); slot != nil && component != 0 {
			*slot = uintptr(C.bounded(C.word(original), C.word(process.symbol("PMPI_Type_size_x")), C.word(component)))
		}
	}
}

// BoundPartitions keeps a partitioned receive within size bytes of start, until release is called.
func BoundPartitions(start uintptr, size int) (release func()) {
	b := C.add_bound(C.word(start), C.size_t(size))
	return func() { C.remove_bound(b) }
}

// PartitionsDropped reports whether the sender's partitions have exceeded a bound of [BoundPartitions].
func PartitionsDropped(start uintptr) bool { return C.exceeded(C.word(start)) != 0 }
