// Package phase owns the stretch of its life that the process is in. Libraries abort or
// crash on a call outside its phases, so such a call must not reach them.
package phase
