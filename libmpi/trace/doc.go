// Package trace records each call of a rank, when MPIGEN_TRACE names a folder. It needs no
// other rank. The generated packages import it for that; package tracefile has the format.
package trace
