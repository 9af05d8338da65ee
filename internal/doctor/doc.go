// Package doctor examines the MPI set-up of this machine, for "mpigen doctor".
// It uses libmpi alone, so that mpigen builds without its own output.
package doctor
