// A stand-in for the events of the tools interface, which none of the libraries
// has any of. It is preloaded, and offers one event of one source.
#include <mpi.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct sample { int rank; double seconds; };

static struct {
	MPI_T_event_cb_function *on_event;
	MPI_T_event_dropped_cb_function *on_dropped;
	void *data;
	MPI_Info of_handle, of_callback;
	MPI_Comm comm;
} the;
#define REGISTRATION ((MPI_T_event_registration)&the)

static void text(char *to, int *length, const char *from) { strcpy(to, from); *length = strlen(from) + 1; }

int MPI_T_event_get_num(int *n) { *n = 1; return MPI_SUCCESS; }
int MPI_T_source_get_num(int *n) { *n = 1; return MPI_SUCCESS; }
int MPI_T_source_get_timestamp(int source, MPI_Count *ticks) { *ticks = 1LL << 41; return MPI_SUCCESS; }
int MPI_T_event_get_index(const char *name, int *index) { *index = 0; return strcmp(name, "sampled") ? MPI_T_ERR_INVALID_NAME : MPI_SUCCESS; }

int MPI_T_source_get_info(int source, char *name, int *name_len, char *desc, int *desc_len, MPI_T_source_order *order,
                          MPI_Count *per_second, MPI_Count *most, MPI_Info *info) {
	text(name, name_len, "clock");
	text(desc, desc_len, "A clock.");
	*order = MPI_T_SOURCE_UNORDERED, *per_second = 1000, *most = 1LL << 50;
	return PMPI_Info_create(info);
}

int MPI_T_event_get_info(int index, char *name, int *name_len, int *verbosity, MPI_Datatype types[], MPI_Aint offsets[],
                         int *elements, MPI_T_enum *names, MPI_Info *info, char *desc, int *desc_len, int *bind) {
	if (index != 0) return MPI_T_ERR_INVALID_INDEX;
	text(name, name_len, "sampled");
	text(desc, desc_len, "A sample.");
	types[0] = MPI_INT, offsets[0] = offsetof(struct sample, rank);
	types[1] = MPI_DOUBLE, offsets[1] = offsetof(struct sample, seconds);
	*elements = 2, *verbosity = MPI_T_VERBOSITY_TUNER_ALL, *names = MPI_T_ENUM_NULL, *bind = MPI_T_BIND_MPI_COMM;
	return info ? PMPI_Info_create(info) : MPI_SUCCESS;
}

int MPI_T_event_handle_alloc(int index, void *object, MPI_Info info, MPI_T_event_registration *r) {
	the.comm = *(MPI_Comm *)object, *r = REGISTRATION;
	return MPI_SUCCESS;
}

int MPI_T_event_handle_set_info(MPI_T_event_registration r, MPI_Info info) { the.of_handle = info; return MPI_SUCCESS; }
int MPI_T_event_handle_get_info(MPI_T_event_registration r, MPI_Info *info) { return PMPI_Info_dup(the.of_handle, info); }
int MPI_T_event_callback_set_info(MPI_T_event_registration r, MPI_T_cb_safety s, MPI_Info info) { the.of_callback = info; return MPI_SUCCESS; }
int MPI_T_event_callback_get_info(MPI_T_event_registration r, MPI_T_cb_safety s, MPI_Info *info) { return PMPI_Info_dup(the.of_callback, info); }
int MPI_T_event_set_dropped_handler(MPI_T_event_registration r, MPI_T_event_dropped_cb_function f) { the.on_dropped = f; return MPI_SUCCESS; }

int MPI_T_event_register_callback(MPI_T_event_registration r, MPI_T_cb_safety safety, MPI_Info info, void *data, MPI_T_event_cb_function f) {
	if (safety != MPI_T_CB_REQUIRE_THREAD_SAFE) return MPI_T_ERR_INVALID;
	the.on_event = f, the.data = data;
	return MPI_SUCCESS;
}

int MPI_T_event_handle_free(MPI_T_event_registration r, void *data, MPI_T_event_free_cb_function f) {
	f(r, MPI_T_CB_REQUIRE_NONE, data);
	return MPI_SUCCESS;
}

int MPI_T_event_get_source(MPI_T_event_instance e, int *source) { *source = 0; return MPI_SUCCESS; }
int MPI_T_event_get_timestamp(MPI_T_event_instance e, MPI_Count *ticks) { *ticks = 1LL << 40; return MPI_SUCCESS; }
int MPI_T_event_copy(MPI_T_event_instance e, void *to) { memcpy(to, e, sizeof(struct sample)); return MPI_SUCCESS; }

int MPI_T_event_read(MPI_T_event_instance e, int element, void *to) {
	struct sample *s = (struct sample *)e;
	if (element == 0) *(int *)to = s->rank; else *(double *)to = s->seconds;
	return MPI_SUCCESS;
}

// raise_event delivers one event, and reports that others were dropped.
intptr_t raise_event(intptr_t dropped) {
	struct sample s = {.seconds = 2.5};
	PMPI_Comm_rank(the.comm, &s.rank);
	if (the.on_event) the.on_event((MPI_T_event_instance)&s, REGISTRATION, MPI_T_CB_REQUIRE_MPI_RESTRICTED, the.data);
	if (the.on_dropped) the.on_dropped(dropped, REGISTRATION, 0, MPI_T_CB_REQUIRE_NONE, the.data);
	return 0;
}
