// Package proof tests that the bindings are complete and true to the libraries: their
// prototypes against real headers, and the rest of the suite against their list.
package proof
