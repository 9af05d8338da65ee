// Rank 1 beside peer/main.go.
#include <assert.h>
#include <mpi.h>
#include <stdint.h>

#define WORLD MPI_COMM_WORLD

static int64_t agree(int64_t root, int64_t length) {
	int64_t terms[6] = {length, root, -root, 8, -8, 0}, agreed[6];
	MPI_Allreduce(terms, agreed, 6, MPI_INT64_T, MPI_MAX, WORLD);
	assert(agreed[1] == root && agreed[5] == 0);
	return agreed[0];
}

int main(void) {
	int level;
	double mine[2] = {2, 3}, got[3];
	int64_t heard[6], count = 2;
	MPI_Init_thread(0, 0, MPI_THREAD_MULTIPLE, &level);

	MPI_Allgather((int64_t[]){2, 8, 2}, 3, MPI_INT64_T, heard, 3, MPI_INT64_T, WORLD);
	MPI_Allgatherv(mine, 2, MPI_DOUBLE, got, (int[]){heard[0], 2}, (int[]){0, heard[0]}, MPI_DOUBLE, WORLD);
	assert(got[0] == 1 && got[2] == 3);

	MPI_Alltoall((int64_t[]){2, 8, 2, 0, 8, 2}, 3, MPI_INT64_T, heard, 3, MPI_INT64_T, WORLD);
	got[0] = 0;
	MPI_Alltoallv(mine, (int[]){2, 0}, (int[]){0, 2}, MPI_DOUBLE, got, (int[]){heard[0], 0}, (int[]){0, heard[0]}, MPI_DOUBLE, WORLD);
	assert(got[0] == 1);

	MPI_Bcast(mine, agree(1, 2), MPI_DOUBLE, 1, WORLD);

	agree(0, 2);
	MPI_Gather(&count, 1, MPI_INT64_T, 0, 1, MPI_INT64_T, 0, WORLD);
	MPI_Gatherv(mine, 2, MPI_DOUBLE, 0, 0, 0, MPI_DOUBLE, 0, WORLD);

	agree(1, 2);
	MPI_Scatter((int64_t[]){1, 1}, 1, MPI_INT64_T, &count, 1, MPI_INT64_T, 1, WORLD);
	MPI_Scatterv(mine, (int[]){1, 1}, (int[]){0, 1}, MPI_DOUBLE, got, count, MPI_DOUBLE, 1, WORLD);
	assert(got[0] == 3);

	MPI_Allreduce(mine, got, 1, MPI_DOUBLE, MPI_SUM, WORLD);
	assert(got[0] == 3);
	return MPI_Finalize();
}
