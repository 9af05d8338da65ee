package value

import (
	"encoding/binary"
	"fmt"

	"github.com/mpigen/mpigen/generated/mpi"
)

// A rollCall has a round for each power of two below the number of ranks, its span. In each
// round a rank sends a note to the rank that is a span before it, and hears from the one a
// span after. By the end it has heard from all, at some remove, whichever collective they
// are in. This is the pattern of Bruck's algorithms, and the notes carry the letters.
type rollCall struct {
	span int
	// dissent is a call that differs from this rank's, if any rank has been heard to make one.
	dissent   call
	dissenter int

	sending  mpi.Request
	envelope envelope
	note     *message
}

// A call is what the ranks of a collective must agree on. Those without a root have rank 0.
type call struct {
	kind kind
	root int
}

type kind int

const (
	bcast kind = iota + 1
	gather
	scatter
	reduce
	allgather
	alltoall
	allreduce
)

func (k kind) String() string {
	return [...]string{"", "Bcast", "Gather", "Scatter", "Reduce", "Allgather", "Alltoall", "Allreduce"}[k]
}

func (c call) String() string {
	if c.kind > reduce {
		return c.kind.String()
	}
	return fmt.Sprintf("%v with root %d", c.kind, c.root)
}

// Once the roll call is over, either every rank disagrees or none does.
func (r *rollCall) disagrees() bool { return r.dissent != call{} }

func (x *exchange) disagreement() error {
	return fmt.Errorf("rank %d called %v, and rank %d %v (%w)", x.rank, x.call, x.dissenter, x.dissent, mpi.ErrNotSame)
}

func (x *exchange) nextRound() stage {
	if x.span < x.size {
		return speaking
	}
	return movingBodies
}

// distance is how far rank b comes after rank a, around the ring.
func (x *exchange) distance(a, b int) int {
	if b < a {
		return b - a + x.size
	}
	return b - a
}

// speak sends the round's note: this rank's call, any dissent, and the letters that go that way.
func (x *exchange) speak() (err error) {
	m := x.hold()
	m.bytes = appendNumbers(m.bytes, int(x.call.kind), x.call.root, int(x.dissent.kind), x.dissent.root, x.dissenter)
	staying := x.letters[:0]
	for _, l := range x.letters {
		goes := x.distance(l.to, x.rank)&x.span != 0
		if l.to == everyone {
			goes = x.distance(x.rank, l.from) < x.size-x.span
		}
		if goes {
			m.bytes = append(appendNumbers(m.bytes, l.from, l.to, l.bodySize, len(l.text)), l.text...)
		}
		if !goes || l.to == everyone {
			staying = append(staying, l)
		} else if l.body != nil {
			x.leaving = append(x.leaving, l)
		}
	}
	x.letters, x.moving = staying, len(m.bytes)
	x.sending, err = start(x.channel.comm, m.bytes, x.distance(x.span, x.rank), noteTag)
	return err
}

func appendNumbers(b []byte, numbers ...int) []byte {
	for _, n := range numbers {
		b = binary.AppendVarint(b, int64(n))
	}
	return b
}

func (x *exchange) heardFrom() int { return (x.rank + x.span) % x.size }

// hear begins to receive the round's note, if it has come. Only then may this rank wait for its own to leave.
func (x *exchange) hear() (heard bool, err error) {
	if heard, err = x.envelope.probe(x.channel.comm, x.heardFrom(), noteTag, manyTries); !heard || err != nil {
		return false, err
	}
	note, receiving, err := x.envelope.begin(false)
	if err != nil {
		return false, err
	}
	x.envelope, x.note, x.held, x.moving = envelope{}, note, append(x.held, note), x.moving+len(note.bytes)
	x.await(x.sending)
	x.await(receiving)
	return true, nil
}

func (x *exchange) await(request mpi.Request) {
	if request != (mpi.Request{}) {
		x.requests = append(x.requests, request)
	}
}

// read takes in the note, which ends the round.
func (x *exchange) read() {
	rest := x.note.bytes
	next := func() int {
		n, size := binary.Varint(rest)
		rest = rest[size:]
		return int(n)
	}
	theirs, dissent, dissenter := call{kind(next()), next()}, call{kind(next()), next()}, next()
	switch {
	case x.disagrees():
	case theirs != x.call:
		x.dissent, x.dissenter = theirs, x.heardFrom()
	default:
		x.dissent, x.dissenter = dissent, dissenter
	}
	for len(rest) > 0 {
		l, length := letter{from: next(), to: next(), bodySize: next()}, next()
		l.text, rest = rest[:length], rest[length:]
		x.letters = append(x.letters, l)
	}
	x.span *= 2
}
