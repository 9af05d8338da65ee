/* Rank 1 of a job whose rank 0 is testdata/peer. Each step answers one there. */
#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
	int8_t kind;
	double position[3];
	int32_t id;
	bool alive;
} particle;

#define CHECK(condition) \
	if (!(condition)) { \
		fprintf(stderr, "line %d: not %s\n", __LINE__, #condition); \
		MPI_Abort(MPI_COMM_WORLD, 1); \
	}

static MPI_Datatype particle_type(void) {
	int lengths[] = {1, 3, 1, 1};
	MPI_Aint offsets[] = {offsetof(particle, kind), offsetof(particle, position), offsetof(particle, id), offsetof(particle, alive)};
	MPI_Datatype types[] = {MPI_INT8_T, MPI_DOUBLE, MPI_INT32_T, MPI_C_BOOL}, fields, padded;
	MPI_Type_create_struct(4, lengths, offsets, types, &fields);
	MPI_Type_create_resized(fields, 0, sizeof(particle), &padded);
	MPI_Type_free(&fields);
	MPI_Type_commit(&padded);
	return padded;
}

static void subtract(void *in, void *inout, int *count, MPI_Datatype *type) {
	(void)type;
	for (int k = 0; k < *count; k++)
		((int64_t *)inout)[k] = ((int64_t *)in)[k] - ((int64_t *)inout)[k];
}

int main(void) {
	int provided, count;
	MPI_Comm comm;
	MPI_Status status;
	MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
	MPI_Comm_dup(MPI_COMM_WORLD, &comm);

	int64_t numbers[4];
	MPI_Recv(numbers, 4, MPI_INT64_T, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &status);
	MPI_Get_count(&status, MPI_INT64_T, &count);
	CHECK(status.MPI_SOURCE == 0 && status.MPI_TAG == 7 && count == 2);
	CHECK(numbers[0] == -1 && numbers[1] == INT64_MAX);
	MPI_Send("from C", 6, MPI_UINT8_T, 0, 8, comm);

	particle particles[2];
	MPI_Datatype type = particle_type();
	MPI_Recv(particles, 2, type, 0, 0, comm, MPI_STATUS_IGNORE);
	CHECK(particles[1].kind == 2 && particles[1].position[2] == 0.25 && particles[1].id == -20 && particles[1].alive);
	for (int k = 0; k < 2; k++) {
		particles[k].position[0] += 1;
		particles[k].alive = !particles[k].alive;
	}
	MPI_Bcast(particles, 2, type, 1, comm);
	MPI_Type_free(&type);

	double vector[3] = {10, 20, 30};
	MPI_Request request;
	MPI_Iallreduce(MPI_IN_PLACE, vector, 3, MPI_DOUBLE, MPI_SUM, comm, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	CHECK(vector[0] == 11 && vector[2] == 33);

	struct { double value; int index; } best = {2.5, 1};
	MPI_Allreduce(MPI_IN_PLACE, &best, 1, MPI_DOUBLE_INT, MPI_MAXLOC, comm);
	CHECK(best.value == 4.5 && best.index == 0);

	int32_t mine[] = {5, 6}, all[3];
	int counts[] = {1, 2}, displacements[] = {0, 1};
	MPI_Allgatherv(mine, 2, MPI_INT32_T, all, counts, displacements, MPI_INT32_T, comm);
	CHECK(all[0] == 4);

	MPI_Op op;
	int64_t difference = 3;
	MPI_Op_create(subtract, 0, &op);
	MPI_Allreduce(MPI_IN_PLACE, &difference, 1, MPI_INT64_T, op, comm);
	CHECK(difference == 7);
	MPI_Op_free(&op);

	MPI_Comm_free(&comm);
	puts("C is done");
	return MPI_Finalize();
}
