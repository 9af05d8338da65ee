// Package caller finds out who is calling MPI: from which line of the user's code, on which
// goroutine, and what the other goroutines are doing.
//
// It owns all that mpigen knows of the Go runtime's insides, and tries each such fact
// before relying on it. It imports nothing of ours.
package caller
