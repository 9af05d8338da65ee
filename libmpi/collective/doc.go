// Package collective checks and passes the buffers of collective operations, in the order
// that the C prototypes give them. Each function checks only what counts on the calling rank.
package collective
