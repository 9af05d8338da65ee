package value

import (
	"sync/atomic"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/internal/cached"
)

// A channel carries the collectives of one communicator, on a duplicate that is cached in
// an attribute. It has no lock: its exchanges run one after another, and the library may
// call release with locks of its own held.
type channel struct {
	comm mpi.Comm
	// opening is the request that makes comm, until the first exchange has taken it over.
	opening mpi.Request
	// abandoned is the latest exchange, if it was left to the poller.
	abandoned *exchange
	// users counts the attribute and the exchanges that are not over.
	users atomic.Int32
}

const (
	noteTag = iota
	bodyTag
)

// The first use of a channel is collective, but does not wait.
var channels = cached.Key[*channel]{
	Make: func(comm mpi.Comm) (c *channel, err error) {
		c = new(channel)
		c.users.Store(1)
		c.comm, c.opening, err = comm.Idup()
		return c, err
	},
	Drop: func(c *channel) error { c.release(); return nil },
}

func (c *channel) release() {
	if c.users.Add(-1) == 0 {
		_ = c.comm.Free()
	}
}
