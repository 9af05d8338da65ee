package value

import (
	"context"
	"fmt"
	"sync"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/internal/codec"
)

// An exchange is one rank's part in one collective. The first failure sticks: from
// then on, each send carries the failure and each receive is forgone. So the same
// messages pass whatever happens, and no rank waits for one that will not come.
type exchange struct {
	ctx        context.Context
	channel    *channel
	rank, size int
	err        error
	sends      []mpi.Request
	// encoded holds the messages to recycle once all have left.
	encoded []*message
}

// A failure is the message that takes the place of a value.
type failure struct {
	Rank int
	Err  PortableError
}

var failureType = codec.For[failure]()

// collective runs a rank's part, and waits until what it sent has left.
func collective[R any](ctx context.Context, name string, comm mpi.Comm, root int, part func(*exchange) R) (result R, err error) {
	c, err := channelOf(comm)
	if err != nil {
		return result, in(name, err)
	}
	x := exchanges.Get().(*exchange)
	defer x.recycle()
	x.ctx, x.channel, x.rank, x.size = ctx, c, comm.Rank(), comm.Size()
	x.fail(ctx.Err())
	x.fail(c.await(ctx))
	if root < 0 || root >= x.size {
		return result, in(name, fmt.Errorf("there is no rank %d among %d (%w)", root, x.size, mpi.ErrRoot))
	}
	got := part(x)
	if x.flush(); x.err != nil {
		return result, in(name, x.err)
	}
	return got, nil
}

var exchanges = sync.Pool{New: func() any { return new(exchange) }}

func (x *exchange) recycle() {
	// After a failure or a panic, MPI may still be sending.
	if x.err == nil && len(x.sends) == 0 {
		for _, m := range x.encoded {
			m.recycle()
		}
	}
	clear(x.encoded)
	*x = exchange{sends: x.sends[:0], encoded: x.encoded[:0]}
	exchanges.Put(x)
}

func (x *exchange) fail(err error) {
	if x.err == nil {
		x.err = err
	}
}

// send starts to send m, which must stay as it is until flush.
func (x *exchange) send(m *message, dest int) {
	if x.err != nil {
		f := failure{x.rank, *Portable(x.err)}
		if other, ok := x.err.(*RankError); ok { //nolint:errorlint // a wrapped one is this rank's own failure
			f = failure{other.Rank, *Portable(other.Err)}
		}
		m, _ = pack(failureType, f)
	}
	request, err := x.channel.send(m.bytes, dest)
	if x.fail(err); request != (mpi.Request{}) {
		x.sends = append(x.sends, request)
	}
}

// flush waits for the sends. After a failure it leaves them to the poller.
func (x *exchange) flush() {
	for _, request := range x.sends {
		if x.err == nil {
			x.fail(finishSend(x.ctx, request))
		} else {
			_ = request.Free()
		}
	}
	x.sends = x.sends[:0]
}

// receive returns the next message from source, which should be of type t, or nil after a failure.
func (x *exchange) receive(t *codec.Type, source int) *message {
	var e envelope
	if x.err == nil {
		x.fail(e.await(x.ctx, place{channel: x.channel, source: source}))
	}
	if x.err != nil {
		x.channel.forgo(source)
		return nil
	}
	m, err := e.open(t)
	if x.fail(err); err == nil && failureType.Matches(m.bytes) {
		f, err := unpack[failure](failureType, m)
		x.fail(err)
		x.fail(&RankError{f.Rank, &f.Err})
	}
	if x.err != nil {
		return nil
	}
	return m
}

// encode is pack for a message that lasts as long as the exchange.
func encode[T any](x *exchange, v T) (m *message) {
	if x.err == nil {
		m, x.err = pack(codec.For[T](), v)
		x.encoded = append(x.encoded, m)
	}
	return m
}

// copyOf returns the value in a message of encode, which can still be sent.
func copyOf[T any](x *exchange, m *message) (v T) {
	if x.err == nil {
		v, x.err = Unmarshal[T](m.bytes)
	}
	return v
}

// decode is unpack within an exchange.
func decode[T any](x *exchange, m *message) (v T) {
	if x.err == nil {
		v, x.err = unpack[T](codec.For[T](), m)
	}
	return v
}

func receiveValue[T any](x *exchange, source int) T {
	return decode[T](x, x.receive(codec.For[T](), source))
}
