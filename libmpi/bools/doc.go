// Package bools keeps the bools that a library writes valid. Nothing stops a sender or a file
// from delivering other bytes than 0 and 1, and compiled Go code indexes with a bool's byte,
// unchecked. As in C, any byte but 0 is taken for true.
package bools
