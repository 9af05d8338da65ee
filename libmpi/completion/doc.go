// Package completion starts, completes, cancels and frees the core's requests, and waits for
// them with a context or a channel. It owns generalized requests.
package completion
