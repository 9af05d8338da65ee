// The programs of ../programs.go, by the same algorithms.
#include "apart.h"

enum { STEPS = 200, DEGREE = 8 };

static double answer;

static int own_rows(void) { return size / ranks + (rank < size % ranks); }

// ones returns a rank's rows of a square of ones, within a frame of zeros.
static double *ones(int rows, int width) {
	double *u = calloc((size_t)(rows + 2) * width, 8);
	for (int i = 1; i <= rows; i++)
		for (int j = 1; j < width - 1; j++) u[i * width + j] = 1;
	return u;
}

static void exchange(double *u, int rows, int width) {
	int above = rank > 0 ? rank - 1 : MPI_PROC_NULL, below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
	MPI_Sendrecv(u + width, width, MPI_DOUBLE, above, 0, u + (rows + 1) * width, width, MPI_DOUBLE, below, 0, WORLD, MPI_STATUS_IGNORE);
	MPI_Sendrecv(u + rows * width, width, MPI_DOUBLE, below, 0, u, width, MPI_DOUBLE, above, 0, WORLD, MPI_STATUS_IGNORE);
}

static double sum(const double *x, int n) {
	double total = 0;
	for (int k = 0; k < n; k++) total += x[k];
	return total;
}

static double all_sum(double x) {
	MPI_Allreduce(MPI_IN_PLACE, &x, 1, MPI_DOUBLE, MPI_SUM, WORLD);
	return x;
}

static void heat(void) {
	int rows = own_rows(), width = size + 2;
	double *u = ones(rows, width), *next = calloc((size_t)(rows + 2) * width, 8);
	for (int step = 0; step < STEPS; step++) {
		exchange(u, rows, width);
		for (int i = 1; i <= rows; i++)
			for (int k = i * width + 1; k <= i * width + size; k++) next[k] = 0.25 * (u[k - width] + u[k + width] + u[k - 1] + u[k + 1]);
		double *old = u;
		u = next, next = old;
	}
	answer = sum(u + width, rows * width);
	free(u), free(next);
}

static void conjugate_gradients(void) {
	int rows = own_rows(), width = size + 2, n = rows * width;
	double *direction = ones(rows, width), *p = direction + width, rr = (double)size * size;
	double *x = calloc(n, 8), *q = calloc(n, 8), *r = memcpy(malloc(8 * n), p, 8 * n);
	for (int step = 0; step < STEPS; step++) {
		exchange(direction, rows, width);
		double pq = 0, next = 0;
		for (int i = 0; i < rows; i++)
			for (int k = i * width + 1; k <= i * width + size; k++) {
				q[k] = 4 * p[k] - p[k - width] - p[k + width] - p[k - 1] - p[k + 1];
				pq += p[k] * q[k];
			}
		double alpha = rr / all_sum(pq);
		for (int k = 0; k < n; k++) {
			x[k] += alpha * p[k];
			r[k] -= alpha * q[k];
			next += r[k] * r[k];
		}
		next = all_sum(next);
		double beta = next / rr;
		for (int k = 0; k < n; k++) p[k] = r[k] + beta * p[k];
		rr = next;
	}
	answer = sum(x, n);
	free(direction), free(x), free(q), free(r);
}

static uint32_t *input;

static void make_keys(void) {
	input = lasting(size, 4);
	for (int k = 0; k < size; k++) input[k] = random_at((uint64_t)rank * size + k);
}

// radix_sort frees its argument.
static uint32_t *radix_sort(uint32_t *keys, int n) {
	uint32_t *sorted = malloc(4 * (size_t)n);
	for (int shift = 0; shift < 32; shift += 11) {
		int next[2049] = {0};
		for (int k = 0; k < n; k++) next[1 + (keys[k] >> shift & 2047)]++;
		for (int digit = 0; digit < 2048; digit++) next[digit + 1] += next[digit];
		for (int k = 0; k < n; k++) sorted[next[keys[k] >> shift & 2047]++] = keys[k];
		uint32_t *old = keys;
		keys = sorted, sorted = old;
	}
	free(sorted);
	return keys;
}

static void sample_sort(void) {
	uint32_t *keys = radix_sort(memcpy(malloc(4 * (size_t)size), input, 4 * (size_t)size), size), samples[ranks], *all = malloc(4 * ranks * ranks);
	for (int k = 0; k < ranks; k++) samples[k] = keys[(long)k * size / ranks];
	MPI_Allgather(samples, ranks, MPI_UINT32_T, all, ranks, MPI_UINT32_T, WORLD);
	all = radix_sort(all, ranks * ranks);
	int counts[ranks], at[ranks], dealt = 0, n;
	for (int to = 0; to < ranks; to++) {
		int low = to < ranks - 1 ? dealt : size, high = size;
		while (low < high) {
			int middle = low + (high - low) / 2;
			if (keys[middle] < all[(to + 1) * ranks]) low = middle + 1; else high = middle;
		}
		at[to] = dealt, counts[to] = low - dealt, dealt = low;
	}
	uint32_t *mine = shuffle(keys, counts, at, MPI_UINT32_T, &n);
	mine = radix_sort(mine, n);
	answer = 0;
	for (int k = 0; k < n; k += 61) answer += (double)mine[k] * (1 + rank + k % 13);
	free(keys), free(all), free(mine);
}

static char *text;

static void make_text(void) {
	char *end = text = lasting(size + 1, 8);
	for (int k = 0; k < size; k++) {
		uint64_t r = random_at((uint64_t)rank * size + k);
		end += sprintf(end, "w%d ", (int)((r >> 32) % (2 << r % 17)));
	}
}

// A table counts words, which stay where they are, by open addressing.
struct entry { const char *word; int length, count; uint32_t hash; };
struct table { struct entry *entries; int room, used; };

static struct entry *place(struct table *t, struct entry e) {
	for (uint32_t k = e.hash;; k++) {
		struct entry *at = &t->entries[k & (t->room - 1)];
		if (!at->word || (at->hash == e.hash && at->length == e.length && !memcmp(at->word, e.word, e.length))) return at;
	}
}

static void add(struct table *t, const char *word, int length, int count) {
	if (2 * t->used >= t->room) {
		struct table old = *t;
		t->room = old.room ? 2 * old.room : 1024, t->entries = calloc(t->room, sizeof(struct entry));
		for (int k = 0; k < old.room; k++)
			if (old.entries[k].word) *place(t, old.entries[k]) = old.entries[k];
		free(old.entries);
	}
	struct entry e = {word, length, 0, 2166136261};
	for (int k = 0; k < length; k++) e.hash = (e.hash ^ word[k]) * 16777619;
	struct entry *at = place(t, e);
	if (!at->word) *at = e, t->used++;
	at->count += count;
}

// A record is a count, and a word that ends with a zero byte.
static void word_count(void) {
	struct table local = {0}, owned = {0};
	for (const char *word = text, *end; (end = strchr(word, ' ')); word = end + 1) add(&local, word, end - word, 1);
	int counts[ranks], at[ranks], next[ranks], n;
	memset(counts, 0, sizeof counts);
	for (struct entry *e = local.entries; e < local.entries + local.room; e++)
		if (e->word) counts[(e->hash >> 20) % ranks] += sizeof(int) + e->length + 1;
	char *records = calloc(offsets(counts, at), 1);
	offsets(counts, next);
	for (struct entry *e = local.entries; e < local.entries + local.room; e++)
		if (e->word) {
			int *to = &next[(e->hash >> 20) % ranks];
			memcpy(records + *to, &e->count, sizeof(int)), memcpy(records + *to + sizeof(int), e->word, e->length);
			*to += sizeof(int) + e->length + 1;
		}
	char *got = shuffle(records, counts, at, MPI_CHAR, &n);
	for (char *record = got; record < got + n;) {
		int count, length = strlen(record + sizeof(int));
		memcpy(&count, record, sizeof(int));
		add(&owned, record + sizeof(int), length, count);
		record += sizeof(int) + length + 1;
	}
	answer = 0;
	for (struct entry *e = owned.entries; e < owned.entries + owned.room; e++) answer += (double)e->count * e->count * e->length;
	free(local.entries), free(owned.entries), free(records), free(got);
}

static int32_t *edges;

static void make_graph(void) {
	long n = (long)DEGREE << size;
	edges = lasting(n, 4);
	for (long k = 0; k < n; k++) edges[k] = random_at(rank * n + k) % ((long)ranks << size);
}

static void search(void) {
	int n = 1 << size, counts[ranks], at[ranks];
	char *visited = calloc(n, 1), *fresh = malloc(n);
	int32_t *outgoing = malloc(4 * (size_t)ranks * n * DEGREE);
	for (int to = 0; to < ranks; to++) counts[to] = 0, at[to] = to * n * DEGREE;
	if (rank == 0) outgoing[counts[0]++] = 0;
	answer = 0;
	for (int level = 0, found = 1, total; all_sum(found) > 0; level++) {
		int32_t *reached = shuffle(outgoing, counts, at, MPI_INT32_T, &total);
		memset(counts, 0, sizeof counts);
		found = 0;
		memset(fresh, 0, n);
		for (int k = 0; k < total; k++) fresh[reached[k] & (n - 1)] = 1;
		for (int v = 0; v < n; v++) {
			if (!fresh[v] || visited[v]) continue;
			visited[v] = 1, found++;
			for (int32_t *w = edges + v * DEGREE; w < edges + (v + 1) * DEGREE; w++) outgoing[at[*w >> size] + counts[*w >> size]++] = *w;
		}
		answer += (double)level * found;
		free(reached);
	}
	free(visited), free(fresh), free(outgoing);
}

const struct work programs[] = {
	{"program/Heat", NULL, heat, &answer},
	{"program/CG", NULL, conjugate_gradients, &answer},
	{"program/Sort", make_keys, sample_sort, &answer},
	{"program/WordCount", make_text, word_count, &answer},
	{"program/BFS", make_graph, search, &answer},
	{NULL},
};
