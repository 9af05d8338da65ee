// Package codec turns Go values into messages and back, without loss, for packages value and pool.
//
// A message is a payload and then a trailer that identifies the type. The trailer
// comes last so that a payload of plain memory is aligned where it arrives.
//
// Each type is examined once, and compiled into closures that work on memory directly.
package codec
