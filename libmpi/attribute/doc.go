// Package attribute owns attribute keys, their callbacks, and the Go values that are
// cached on communicators, windows and datatypes.
package attribute
