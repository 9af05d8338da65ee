// Package ports tests the Fortran styles on Fortran as people write it: plain variables,
// no look at ierror, calls that the standard has removed, and compiled Fortran beside them.
package ports
