// Package errs owns MPI's error classes, and the error that a failed call returns. It knows
// nothing of calls or of the library: the core translates the library's codes.
package errs
