// A PMPI tool that counts barriers.
#include <mpi.h>
#include <stdio.h>

static int barriers;

int MPI_Barrier(MPI_Comm comm) {
	barriers++;
	return PMPI_Barrier(comm);
}

int MPI_Finalize(void) {
	printf("the tool saw %d barriers\n", barriers); // left in C's buffer, as tools do
	return PMPI_Finalize();
}
