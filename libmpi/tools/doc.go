// Package tools owns the objects of the MPI tools interface: variables, their sessions,
// and event registrations with their closures.
package tools
