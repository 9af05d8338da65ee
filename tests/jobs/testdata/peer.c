// A rank written in C, which knows nothing of mpigen. Its arguments are a thread level, "plain" or
// "multiple", and then what it does with rank 0, in order.
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONG = 1 << 20 };

static void collectives(void) {
	for (int i = 0; i < 12; i++) {
		int one = 1;
		MPI_Barrier(MPI_COMM_WORLD);
		MPI_Bcast(&one, 1, MPI_INT, 0, MPI_COMM_WORLD);
		MPI_Allreduce(MPI_IN_PLACE, &one, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	}
}

static void long_messages(void) {
	char *sevens = memset(malloc(LONG), 7, LONG);
	for (int tag = 0; tag < 4; tag++) MPI_Send(sevens, LONG, MPI_UINT8_T, 0, tag, MPI_COMM_WORLD);
	free(sevens);
}

static void fence_and_free(MPI_Win win) {
	MPI_Win_fence(0, win);
	MPI_Win_fence(0, win);
	MPI_Win_free(&win);
}

static void windows(void) {
	static char exposed[64];
	void *base;
	MPI_Win win;
	MPI_Win_allocate(sizeof exposed, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
	fence_and_free(win);
	MPI_Win_create(exposed, sizeof exposed, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
	fence_and_free(win);
}

int main(int argc, char **argv) {
	int level;
	usleep(200000); // the Go ranks come to MPI_Init first
	if (!strcmp(argv[1], "multiple")) MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
	else MPI_Init(NULL, NULL);
	for (int i = 2; i < argc; i++) {
		if (!strcmp(argv[i], "collectives")) collectives();
		if (!strcmp(argv[i], "long-messages")) long_messages();
		if (!strcmp(argv[i], "windows")) windows();
	}
	return MPI_Finalize();
}
