// Package pointtopoint has what only some sends and receives need: attached buffers,
// partitions, the nonblocking send-receive, receives that Finalize can interrupt, and the short
// messages of package value. The plain ones need only the core.
package pointtopoint
