// The C side of ../main.go, which has the command line.
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

// A work is a case. Without a digest of its own, that is of out.
struct work {
	const char *name;
	void (*prepare)(void), (*operation)(void);
	double *digest;
};

extern const struct work transfers[], programs[];
extern int rank, ranks, size;
extern double *out;
extern size_t out_length;

// lasting is calloc for memory that is freed when the case ends.
void *lasting(size_t n, size_t each);
uint64_t random_at(uint64_t k);
// offsets sums counts, and returns their total.
int offsets(const int *counts, int *displacements);
// shuffle is an all-to-all of the counts and then of the data, into new memory.
void *shuffle(const void *data, const int *counts, const int *displacements, MPI_Datatype type, int *total);
