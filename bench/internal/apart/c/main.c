#include "apart.h"

int rank, ranks, size;
double *out;
size_t out_length;

static void *kept[8];
static int keeping;

void *lasting(size_t n, size_t each) { return kept[keeping++] = calloc(n, each); }

uint64_t random_at(uint64_t k) {
	uint64_t z = (k + 1) * 0x9e3779b97f4a7c15;
	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return z ^ z >> 31;
}

int offsets(const int *counts, int *displacements) {
	int total = 0;
	for (int k = 0; k < ranks; total += counts[k++]) displacements[k] = total;
	return total;
}

void *shuffle(const void *data, const int *counts, const int *displacements, MPI_Datatype type, int *total) {
	int got[ranks], at[ranks], width;
	MPI_Alltoall(counts, 1, MPI_INT, got, 1, MPI_INT, WORLD);
	MPI_Type_size(type, &width);
	void *all = malloc((size_t)(*total = offsets(got, at)) * width);
	MPI_Alltoallv(data, counts, displacements, type, all, got, at, type, WORLD);
	return all;
}

static double reduced(double x, MPI_Op op) {
	MPI_Allreduce(MPI_IN_PLACE, &x, 1, MPI_DOUBLE, op, WORLD);
	return x;
}

static double timed(const struct work *w, long n) {
	MPI_Barrier(WORLD);
	double start = MPI_Wtime();
	while (n--) w->operation();
	return reduced(MPI_Wtime() - start, MPI_MAX);
}

static double resident_bytes(void) {
	char line[256];
	double kib = 0;
	FILE *status = fopen("/proc/self/status", "r");
	while (fgets(line, sizeof line, status)) sscanf(line, "RssAnon: %lf", &kib);
	fclose(status);
	return reduced(1024 * kib, MPI_MAX);
}

static const struct work *find(const struct work *w, const char *name) {
	while (w->name && strcmp(w->name, name)) w++;
	return w->name ? w : NULL;
}

int main(int argc, char **argv) {
	int provided;
	MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
	MPI_Comm_rank(WORLD, &rank);
	MPI_Comm_size(WORLD, &ranks);
	for (int k = 2; k < argc; k++) {
		char name[64];
		long n;
		double figure, digest = 0;
		sscanf(argv[k], "%63[^:]:%d:%ld", name, &size, &n);
		if (!strcmp(name, "growth/Memory")) {
			figure = resident_bytes();
		} else {
			const struct work *w = find(transfers, name) ? find(transfers, name) : find(programs, name);
			out = NULL, out_length = 0;
			if (w->prepare) w->prepare();
			while (timed(w, n) < atof(argv[1])) n *= 2;
			figure = 1e9 * timed(w, n) / n;
			for (size_t i = 0; i < out_length; i += 61) digest += out[i] * (1 + rank + i % 13);
			digest = reduced(w->digest ? *w->digest : digest, MPI_SUM);
			free(out);
			while (keeping) free(kept[--keeping]);
		}
		if (rank == 0) printf("result %s %.17g %.17g\n", argv[k], figure, digest);
	}
	return MPI_Finalize();
}
