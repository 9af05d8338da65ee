// Package wait lets goroutines wait for MPI without holding a thread. MPI cannot wake
// anyone, so one goroutine polls for all, at a pace that follows what is under way. The
// package polls the functions that it is given, and never calls the library itself.
package wait
