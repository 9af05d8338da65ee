// Package loader finds an MPI library and loads it into the process, without
// mpi.h. It tells the library's binary interface from the library itself, and
// gives its symbols and the values of its constants.
//
// [Load] looks, in order, at the MPIGEN_LIBMPI variable, a library that is
// already in the process, the library of the launcher that started the process,
// the dynamic loader's path, and the library of the launcher on PATH.
package loader
