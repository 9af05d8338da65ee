// Package pointtopoint has what only some sends and receives need: attached buffers,
// partitions, and the nonblocking send-receive. The plain ones need only the core.
package pointtopoint
