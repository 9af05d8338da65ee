// Package extension owns what the bindings of vendors' procedures need and the standard's do not:
// declared handle types and error classes, arrays of structs, and memory or communicators that
// Go cannot look after. It is above the core, and only generated code calls it.
package extension
