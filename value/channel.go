package value

import (
	"context"
	"fmt"
	"sync"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/wait"
)

// A channel carries the collectives of one communicator, on a duplicate that is cached
// in an attribute. Messages between two ranks stay in order, which keeps collectives apart.
//
// A collective that gives up leaves debts, which the poller settles.
type channel struct {
	mutex sync.Mutex
	comm  mpi.Comm
	// opening is the request that makes comm, until that has completed.
	opening mpi.Request
	// unsent are the messages that came before comm was made.
	unsent []parcel
	// unwanted counts, by source, the messages that no collective waits for any more.
	unwanted map[int]int
	// settling says that the poller is at work, and closed that the user's communicator is gone.
	settling, closed bool
}

type parcel struct {
	bytes []byte
	dest  int
}

const channelTag = 0

var channelKey struct {
	sync.Mutex
	mpi.CommKeyval
}

func keyForChannels() (key mpi.CommKeyval, err error) {
	channelKey.Lock()
	defer channelKey.Unlock()
	// A key does not outlive the last session.
	if !libmpi.Handle(channelKey.CommKeyval).Valid() {
		channelKey.CommKeyval, err = mpi.CommCreateKeyval(nil, func(_ mpi.Comm, _ mpi.CommKeyval, cached any) error {
			cached.(*channel).close()
			return nil
		})
	}
	return channelKey.CommKeyval, err
}

// channelOf returns the channel of a communicator. The first call is collective, but does not wait.
func channelOf(comm mpi.Comm) (*channel, error) {
	key, err := keyForChannels()
	if err != nil {
		return nil, err
	}
	cached, found, err := comm.GetAttr(key)
	if err != nil {
		return nil, err
	}
	if found {
		return cached.(*channel), nil
	}
	if inter, err := comm.TestInter(); inter || err != nil {
		return nil, fmt.Errorf("this needs an intracommunicator (%w)", mpi.ErrComm)
	}
	c := &channel{unwanted: map[int]int{}}
	if c.comm, c.opening, err = comm.Idup(); err != nil {
		return nil, err
	}
	return c, comm.SetAttr(key, c)
}

// await waits until the channel can carry messages. If ctx ends first, the poller goes on with that.
func (c *channel) await(ctx context.Context) error {
	if open, err := c.ready(); open || err != nil {
		return err
	}
	err := wait.Poll(ctx, c.ready)
	if err != nil {
		c.mutex.Lock()
		c.unlockInDebt()
	}
	return err
}

func (c *channel) ready() (bool, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.tryOpen()
}

func (c *channel) tryOpen() (open bool, err error) {
	if c.opening == (mpi.Request{}) {
		return true, nil
	}
	if open, _, err = c.opening.Test(); !open || err != nil {
		return false, err
	}
	c.opening = mpi.Request{}
	for _, p := range c.unsent {
		if request, err := c.comm.Isend(mpi.Slice(p.bytes), p.dest, channelTag); err == nil {
			_ = request.Free()
		}
	}
	c.unsent = nil
	return true, nil
}

// send starts to send bytes. The request is null if they have left, or wait for the poller.
func (c *channel) send(bytes []byte, dest int) (mpi.Request, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.opening == (mpi.Request{}) {
		return start(c.comm, bytes, dest, channelTag)
	}
	c.unsent = append(c.unsent, parcel{bytes, dest})
	return mpi.Request{}, nil
}

// probe looks for the next wanted message from source.
func (c *channel) probe(e *envelope, source, tries int) (bool, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if clean, err := c.discard(source); !clean || err != nil {
		return false, err
	}
	return e.probe(c.comm, source, channelTag, tries)
}

// forgo gives up the next message from source.
func (c *channel) forgo(source int) {
	c.mutex.Lock()
	c.unwanted[source]++
	c.unlockInDebt()
}

// discard receives the unwanted messages that have come from source, so that it does not
// wait for ever to send them. It reports whether those were all.
func (c *channel) discard(source int) (bool, error) {
	for ; c.unwanted[source] > 0; c.unwanted[source]-- {
		var e envelope
		if found, err := e.probe(c.comm, source, channelTag, fewTries); !found || err != nil {
			return false, err
		}
		if err := e.discard(); err != nil {
			return false, err
		}
	}
	delete(c.unwanted, source)
	return true, nil
}

func (c *channel) unlockInDebt() {
	begin := !c.settling
	c.settling = true
	c.mutex.Unlock()
	if begin {
		wait.Detach(c.settle)
	}
}

// settle pays what debts it can, and reports whether it is done.
func (c *channel) settle() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	open, err := c.tryOpen()
	for source := range c.unwanted {
		if open && err == nil {
			_, err = c.discard(source)
		}
	}
	if c.settling = err == nil && (!open || len(c.unwanted) > 0); !c.settling && c.closed && open {
		_ = c.comm.Free()
	}
	return !c.settling
}

// close frees the duplicate, once there are no debts.
func (c *channel) close() {
	c.mutex.Lock()
	c.closed = true
	idle := !c.settling
	c.mutex.Unlock()
	if idle {
		_ = c.comm.Free()
	}
}
