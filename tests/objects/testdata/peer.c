// The C side of a program in two languages. Handles travel as words.
#include <mpi.h>
#include <stdint.h>

typedef intptr_t word;
#define AS(type, w) ((type)(w))

word comm_size(word comm) { int n = -1; MPI_Comm_size(AS(MPI_Comm, comm), &n); return n; }
word group_size(word group) { int n = -1; MPI_Group_size(AS(MPI_Group, group), &n); return n; }
word type_size(word type) { int n = -1; MPI_Type_size(AS(MPI_Datatype, type), &n); return n; }
word info_keys(word info) { int n = -1; MPI_Info_get_nkeys(AS(MPI_Info, info), &n); return n; }
word file_size(word file) { MPI_Offset n = -1; MPI_File_get_size(AS(MPI_File, file), &n); return n; }
word is_null(word comm) { return AS(MPI_Comm, comm) == MPI_COMM_NULL; }
word world(void) { return (word)MPI_COMM_WORLD; }

word window_size(word win) {
	MPI_Aint *size;
	int found;
	MPI_Win_get_attr(AS(MPI_Win, win), MPI_WIN_SIZE, &size, &found);
	return found ? *size : -1;
}

word apply(word op, word a, word b) {
	int64_t in = a, inout = b;
	MPI_Reduce_local(&in, &inout, 1, MPI_INT64_T, AS(MPI_Op, op));
	return inout;
}

word receive(word message) {
	MPI_Message m = AS(MPI_Message, message);
	int value = -1;
	MPI_Mrecv(&value, 1, MPI_INT, &m, MPI_STATUS_IGNORE);
	return value;
}

word is_complete(word request) {
	int done = -1;
	MPI_Request_get_status(AS(MPI_Request, request), &done, MPI_STATUS_IGNORE);
	return done;
}

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
word psets(word session) { int n = -1; MPI_Session_get_num_psets(AS(MPI_Session, session), MPI_INFO_NULL, &n); return n; }
word new_session(void) { MPI_Session s; MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &s); return (word)s; }
#endif

word dup_comm(word comm) { MPI_Comm c; MPI_Comm_dup(AS(MPI_Comm, comm), &c); return (word)c; }
word free_comm(word comm) { MPI_Comm c = AS(MPI_Comm, comm); return MPI_Comm_free(&c); }
word new_group(void) { MPI_Group g; MPI_Comm_group(MPI_COMM_WORLD, &g); return (word)g; }
word new_info(void) { MPI_Info i; MPI_Info_create(&i); MPI_Info_set(i, "from", "C"); return (word)i; }
word new_type(void) { MPI_Datatype t; MPI_Type_contiguous(3, MPI_INT, &t); MPI_Type_commit(&t); return (word)t; }
word new_window(void) { MPI_Win w; void *base; MPI_Win_allocate(24, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &w); return (word)w; }

word open_file(word path) {
	MPI_File f;
	MPI_File_open(MPI_COMM_WORLD, (const char *)path, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &f);
	return (word)f;
}

static void subtract(void *in, void *inout, int *n, MPI_Datatype *type) {
	for (int i = 0; i < *n; i++) ((int64_t *)inout)[i] -= ((int64_t *)in)[i];
}
word new_op(void) { MPI_Op op; MPI_Op_create(subtract, 0, &op); return (word)op; }

static int inbox;
word post_receive(void) { MPI_Request r; MPI_Irecv(&inbox, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &r); return (word)r; }
word received(void) { return inbox; }
word probe(void) { MPI_Message m; MPI_Mprobe(0, 0, MPI_COMM_SELF, &m, MPI_STATUS_IGNORE); return (word)m; }

word new_comm_key(void) { int k; MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &k, 0); return k; }
word new_win_key(void) { int k; MPI_Win_create_keyval(MPI_WIN_DUP_FN, MPI_WIN_NULL_DELETE_FN, &k, 0); return k; }
word new_type_key(void) { int k; MPI_Type_create_keyval(MPI_TYPE_DUP_FN, MPI_TYPE_NULL_DELETE_FN, &k, 0); return k; }
word set_comm(word comm, word key, word value) { return MPI_Comm_set_attr(AS(MPI_Comm, comm), key, (void *)value); }
word set_win(word win, word key, word value) { return MPI_Win_set_attr(AS(MPI_Win, win), key, (void *)value); }
word set_type(word type, word key, word value) { return MPI_Type_set_attr(AS(MPI_Datatype, type), key, (void *)value); }
word get_comm(word comm, word key) { void *v = 0; int found; MPI_Comm_get_attr(AS(MPI_Comm, comm), key, &v, &found); return (word)v; }
word get_win(word win, word key) { void *v = 0; int found; MPI_Win_get_attr(AS(MPI_Win, win), key, &v, &found); return (word)v; }
word get_type(word type, word key) { void *v = 0; int found; MPI_Type_get_attr(AS(MPI_Datatype, type), key, &v, &found); return (word)v; }

word bad_send(word comm) { int x = 0; return MPI_Send(&x, 1, MPI_INT, 99, 0, AS(MPI_Comm, comm)); }
word bad_unlock(word win) { return MPI_Win_unlock(0, AS(MPI_Win, win)); }
word bad_view(word file) { return MPI_File_set_view(AS(MPI_File, file), 0, MPI_BYTE, MPI_BYTE, "unheard of", MPI_INFO_NULL); }
word set_handler(word comm, word handler) { return MPI_Comm_set_errhandler(AS(MPI_Comm, comm), AS(MPI_Errhandler, handler)); }

static int errors;
static void count_error(MPI_Comm *comm, int *code, ...) { errors++; }
word new_handler(void) { MPI_Errhandler h; MPI_Comm_create_errhandler(count_error, &h); return (word)h; }
word errors_seen(void) { return errors; }
