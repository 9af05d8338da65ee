package value

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/wait"
)

// An exchange is one rank's part in one collective. It posts letters, and a roll call
// (rollcall.go) takes them to their ranks. Then the bodies of the long ones move (bodies.go).
//
// The same steps are taken whatever happens, so that no rank waits for one that will not
// come. A rank that fails posts its error. If the context ends, the poller takes the rest.
type exchange struct {
	ctx        context.Context
	channel    *channel
	call       call
	rank, size int
	// err is the first failure, which the collective returns.
	err error
	// abandoned says that the caller waits no more, and broken that MPI has failed.
	abandoned, broken bool

	// before is an abandoned exchange that must be over first. If this one is its sequel,
	// it takes place only if the ranks agreed on that one.
	before *exchange
	sequel bool
	over   atomic.Bool

	stage stage
	// requests must complete before the next step. They move some bytes.
	requests []mpi.Request
	moving   int
	rollCall
	// letters are those that are here, on their way or arrived. leaving have left their bodies behind.
	letters, leaving []letter
	// held are the messages to recycle at the end.
	held []*message
}

// A stage names the next step of an exchange.
type stage int

const (
	queueing stage = iota
	speaking
	hearing
	reading
	movingBodies
	finished
)

var exchanges = sync.Pool{New: func() any { return new(exchange) }}

func begin(ctx context.Context, comm mpi.Comm, what call) (*exchange, error) {
	c, err := channels.Of(comm)
	if err != nil {
		return nil, err
	}
	c.users.Add(1)
	x := exchanges.Get().(*exchange)
	x.ctx, x.channel, x.call, x.rank, x.size, x.span = ctx, c, what, comm.Rank(), comm.Size(), 1
	if c.opening != (mpi.Request{}) {
		x.requests, c.opening = append(x.requests, c.opening), mpi.Request{}
	}
	x.before, c.abandoned = c.abandoned, nil
	if x.fail(ctx.Err()); !x.hasRoot() {
		x.fail(fmt.Errorf("there is no rank %d among %d (%w)", what.root, x.size, mpi.ErrRoot))
	}
	return x, nil
}

func (x *exchange) hasRoot() bool { return x.call.root >= 0 && x.call.root < x.size }

func (x *exchange) fail(err error) {
	if x.err == nil {
		x.err = err
	}
}

// step takes the next step, unless that would have to wait for another rank.
func (x *exchange) step() (taken bool, err error) {
	switch x.stage {
	case queueing:
		if x.before != nil && !x.before.over.Load() {
			return false, nil
		}
		if x.stage = x.nextRound(); x.sequel && x.before != nil && x.before.disagrees() {
			x.stage = finished
		}
		x.before = nil
	case speaking:
		x.stage, err = hearing, x.speak()
	case hearing:
		if heard, err := x.hear(); !heard {
			return false, err
		}
		x.stage = reading
	case reading:
		x.read()
		x.stage = x.nextRound()
	case movingBodies:
		if x.stage = finished; !x.disagrees() {
			err = x.moveBodies()
		}
	}
	return true, err
}

// advance takes steps, and waits where it must, until the round of a span is over, or all is.
func (x *exchange) advance(span int) {
	for !x.abandoned && !x.broken && x.span <= span && (x.stage != finished || len(x.requests) > 0) {
		var err error
		if len(x.requests) > 0 {
			if err = finish(x.ctx, x.requests[len(x.requests)-1], x.moving); err == nil {
				x.requests = x.requests[:len(x.requests)-1]
			}
		} else {
			err = x.awaitStep()
		}
		if x.fail(err); err != nil {
			x.abandoned = err == x.ctx.Err() //nolint:errorlint // only the wait's own error means that
			x.broken = !x.abandoned
		}
	}
	if !x.abandoned && x.disagrees() {
		x.fail(x.disagreement())
	}
}

// awaitStep is wait.Poll, without an allocation for a prompt step. It tries one even if the context has ended.
func (x *exchange) awaitStep() error {
	done, err := x.step()
	if !done && err == nil {
		if done, err = wait.PollBriefly(x.ctx, x.step); !done {
			err = wait.PollInBackground(x.ctx, x.step)
		}
	}
	return err
}

// complete waits for all that is addressed to this rank.
func (x *exchange) complete() { x.advance(2 * x.size) }

// end gives up the exchange, and returns its error.
func (x *exchange) end() error {
	err := x.err
	if x.abandoned {
		x.stopBorrowing()
		x.channel.abandoned = x
		wait.Detach(x.catchUp)
		return err
	}
	if x.channel.release(); !x.broken { // or MPI may still use the messages
		for _, m := range x.held {
			m.recycle()
		}
		clear(x.held)
		clear(x.letters[:cap(x.letters)])
		clear(x.leaving)
		*x = exchange{requests: x.requests, letters: x.letters[:0], leaving: x.leaving[:0], held: x.held[:0]}
		exchanges.Put(x)
	}
	return err
}

// catchUp takes the steps of an abandoned exchange that need no wait, and reports whether it is over.
func (x *exchange) catchUp() bool {
	for x.stage != finished || len(x.requests) > 0 {
		done, err := mpi.Testall(x.requests, nil)
		if done && err == nil {
			x.requests = x.requests[:0]
			done, err = x.step()
		}
		if err != nil {
			break
		}
		if !done {
			return false
		}
	}
	x.letters, x.leaving, x.held = nil, nil, nil
	x.over.Store(true)
	x.channel.release()
	return true
}

// hold returns an empty message that lasts as long as the exchange.
func (x *exchange) hold() *message {
	m := messages.Get().(*message)
	m.bytes, x.held = m.bytes[:0], append(x.held, m)
	return m
}
