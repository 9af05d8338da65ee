// Package proc describes the procedures of an MPI library, as their pages do. Generated code
// declares a [Proc] for each. Calling, checking and tracing read it, and so need not name a
// procedure. The package imports nothing of ours.
package proc
