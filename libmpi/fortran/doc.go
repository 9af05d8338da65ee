// Package fortran converts between the arguments of the Fortran-style packages and
// those of the typed API, which they call. It serves both mpif, whose handles are
// integers, and mpif08, whose handles are structs of one integer. Only generated
// code should need it.
//
// A variable that is not laid out as in Fortran is copied for the call: see [Staging].
//
// An output whose pointer is nil is left out, and an input whose pointer is nil is zero.
package fortran
