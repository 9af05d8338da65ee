// Package onesided owns windows: the bounds of their targets, their epochs, the buffers
// that these keep pinned, and the memory that the library allocates.
package onesided
