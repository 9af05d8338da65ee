// Package libmpi is the run time beneath the generated bindings. Programs import
// generated/mpi; only generated code should need this package.
//
// A binding is one [Call]: [Begin], a method for each argument that checks and
// translates it, [Call.Invoke], a method for each result, and [Call.End]. The
// first failure sticks, so the library never sees an argument that was refused.
// Methods take the position of their first C parameter.
//
// What must outlive a call hangs on an [Object]: the pins of a request, the
// bounds of a window, the closure of an error handler.
//
// This is the core, and docs/architecture.md has the map of the packages below and above it.
// Those above take the Call as their first parameter, and register what they do for their [Kind].
package libmpi
