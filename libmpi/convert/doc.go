// Package convert takes handles, statuses and logicals to C and to the library's own
// Fortran bindings, and back.
package convert
