#include "apart.h"

static double *in;
static int count, *counts, *displacements, *got, *at;

static void prepare(void) {
	count = size / 8;
	in = lasting((size_t)ranks * count, 8);
	for (long i = 0; i < (long)ranks * count; i++) in[i] = 1 + 1000 * rank + i % 997;
	counts = lasting(4 * ranks, sizeof(int)), displacements = counts + ranks, got = counts + 2 * ranks, at = counts + 3 * ranks;
	for (int k = 0; k < ranks; k++) counts[k] = count;
	offsets(counts, displacements);
}

static void one_block(void) { prepare(), out = calloc(out_length = count, 8); }
static void all_blocks(void) { prepare(), out = calloc(out_length = (size_t)ranks * count, 8); }

static void sendrecv(void) { MPI_Sendrecv(in, count, MPI_DOUBLE, rank ^ 1, 0, out, count, MPI_DOUBLE, rank ^ 1, 0, WORLD, MPI_STATUS_IGNORE); }
static void bcast(void) { MPI_Bcast(rank == 0 ? in : out, count, MPI_DOUBLE, 0, WORLD); }
static void allreduce(void) { MPI_Allreduce(in, out, count, MPI_DOUBLE, MPI_SUM, WORLD); }
static void allgather(void) { MPI_Allgather(in, count, MPI_DOUBLE, out, count, MPI_DOUBLE, WORLD); }
static void alltoall(void) { MPI_Alltoall(in, count, MPI_DOUBLE, out, count, MPI_DOUBLE, WORLD); }

static void ping_pong(void) {
	if (rank % 2 == 0) MPI_Send(in, count, MPI_DOUBLE, rank ^ 1, 0, WORLD);
	MPI_Recv(out, count, MPI_DOUBLE, rank ^ 1, 0, WORLD, MPI_STATUS_IGNORE);
	if (rank % 2 == 1) MPI_Send(in, count, MPI_DOUBLE, rank ^ 1, 0, WORLD);
}

// These exchange the counts first. Beside package plain they reuse their result, and beside value they allocate it.

static int allocating;

static void reusing(void) { prepare(), allocating = 0; }
static void fresh(void) { prepare(), allocating = 1; }

static double *room(size_t length) {
	if (allocating || length > out_length) free(out), out = malloc(8 * length);
	out_length = length;
	return out;
}

static void alltoallv(void) {
	MPI_Alltoall(counts, 1, MPI_INT, got, 1, MPI_INT, WORLD);
	MPI_Alltoallv(in, counts, displacements, MPI_DOUBLE, room(offsets(got, at)), got, at, MPI_DOUBLE, WORLD);
}

static void allgatherv(void) {
	MPI_Allgather(&count, 1, MPI_INT, got, 1, MPI_INT, WORLD);
	MPI_Allgatherv(in, count, MPI_DOUBLE, room(offsets(got, at)), got, at, MPI_DOUBLE, WORLD);
}

static void gatherv(void) {
	MPI_Gather(&count, 1, MPI_INT, got, 1, MPI_INT, 0, WORLD);
	MPI_Gatherv(in, count, MPI_DOUBLE, room(offsets(got, at)), got, at, MPI_DOUBLE, 0, WORLD);
}

static void scatterv(void) {
	int mine;
	MPI_Scatter(counts, 1, MPI_INT, &mine, 1, MPI_INT, 0, WORLD);
	MPI_Scatterv(in, counts, displacements, MPI_DOUBLE, room(mine), mine, MPI_DOUBLE, 0, WORLD);
}

static void bcast_any(void) {
	int length = count;
	MPI_Bcast(&length, 1, MPI_INT, 0, WORLD);
	if (rank == 0 && !out) memcpy(room(length), in, 8 * (size_t)length); // once, for the digest
	MPI_Bcast(rank == 0 ? in : room(length), length, MPI_DOUBLE, 0, WORLD);
}

static void window(void) {
	void *base;
	MPI_Win win;
	MPI_Win_allocate(size, 8, MPI_INFO_NULL, WORLD, &base, &win);
	MPI_Win_free(&win);
}

static void keyvals(void) {
	int keys[size];
	MPI_Comm comm;
	MPI_Comm_dup(MPI_COMM_SELF, &comm);
	for (int k = 0; k < size; k++) {
		MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &keys[k], NULL);
		MPI_Comm_set_attr(comm, keys[k], &keys[k]);
	}
	MPI_Comm_free(&comm);
	for (int k = 0; k < size; k++) MPI_Comm_free_keyval(&keys[k]);
}

const struct work transfers[] = {
	{"mpi/Sendrecv", one_block, sendrecv},    {"mpi/PingPong", one_block, ping_pong},
	{"mpi/Bcast", one_block, bcast},          {"mpi/Allreduce", one_block, allreduce},
	{"mpi/Allgather", all_blocks, allgather}, {"mpi/Alltoall", all_blocks, alltoall},
	{"plain/Alltoall", reusing, alltoallv},   {"plain/Allgather", reusing, allgatherv},
	{"plain/Gather", reusing, gatherv},       {"plain/Scatter", reusing, scatterv},
	{"plain/Bcast", reusing, bcast_any},      {"value/Alltoall", fresh, alltoallv},
	{"value/Allgather", fresh, allgatherv},   {"value/Bcast", fresh, bcast_any},
	{"growth/Window", NULL, window},          {"growth/Keyvals", NULL, keyvals},
	{NULL},
};
