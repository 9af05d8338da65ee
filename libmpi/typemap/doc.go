// Package typemap owns the arithmetic of MPI's type maps: which bytes a datatype covers, which
// basic types lie there in which order, and whether two buffers share a byte. It calls no library.
//
// A [Map] is a tree, as large as the arguments that made the datatype, however much data that has.
package typemap
