// Package objects tests, on real libraries, the chapters of the bindings that are
// about objects and the environment: attributes, errors, windows, files, info
// objects, sessions, processes, handle conversion and the tools interface.
package objects
