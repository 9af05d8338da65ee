// Prints the size of the world, and exits with the status that it is given.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
	int size;
	MPI_Init(&argc, &argv);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	printf("C:%d\n", size);
	MPI_Finalize();
	return atoi(argv[1]);
}
