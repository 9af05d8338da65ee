// Package teardown owns what goes wrong when objects, or MPI itself, end in a Go program.
//
//   - Another goroutine is still in a call on the object, or in any call at Finalize.
//   - One rank fails, and on its way out a deferred Close or Free waits for ranks that are waiting for it.
//
// It acts through [libmpi.Teardown], and generated code imports it only for that.
package teardown
