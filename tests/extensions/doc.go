// Package extensions tests generated/mpix, and the bindings that the side pages of examples/extension
// give for the vendors' procedures, on the libraries that have those.
package extensions

//go:generate go run ../../cmd/mpigen -strict -specs testdata -specs ../../examples/extension/side -out generated
