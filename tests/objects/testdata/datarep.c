// A stand-in for data representations, whose conversions none of the libraries calls.
// It is preloaded, and at registration writes two ints to a file and reads them back.
#include <mpi.h>

#define ROUND_TRIP                                                         \
	{                                                                      \
		int sent[] = {7, 8}, got[2] = {0};                                 \
		char file[2] = {0};                                                \
		MPI_Aint size = 0;                                                 \
		int code = extent(MPI_INT, &size, state);                          \
		if (!code) code = write(sent, MPI_INT, 2, file, 1LL << 40, state); \
		if (!code) code = read(got, MPI_INT, 2, file, 3, state);           \
		if (code) return code;                                             \
		return size == 1 && file[1] == 8 && got[0] == 7 && got[1] == 8 ? MPI_SUCCESS : MPI_ERR_IO; \
	}

int MPI_Register_datarep(const char *name, MPI_Datarep_conversion_function *read, MPI_Datarep_conversion_function *write,
                         MPI_Datarep_extent_function *extent, void *state) ROUND_TRIP

#if MPI_VERSION >= 4
int MPI_Register_datarep_c(const char *name, MPI_Datarep_conversion_function_c *read, MPI_Datarep_conversion_function_c *write,
                           MPI_Datarep_extent_function *extent, void *state) ROUND_TRIP
#endif
