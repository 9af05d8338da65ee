// Package soak runs a million mixed operations from many goroutines, and checks
// that they leave no pins, callbacks or objects, and no growth in memory.
package soak
