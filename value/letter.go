package value

import (
	"fmt"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/internal/codec"
)

// A letter is a value, or an error in its place, from one rank to another or to everyone.
// Its text travels with the roll call. A long value is its body, which goes straight to
// where it is wanted; the text is then empty, or what follows the elements of a plain slice.
type letter struct {
	from, to int
	text     []byte
	bodySize int
	body     []byte
	// borrowed says that the body is the caller's memory, and fresh that it can become the value's.
	borrowed, fresh bool
}

const (
	everyone = -1
	// maxText is about where a message of its own costs less than a copy at each hop.
	maxText = 1 << 10
)

// A failure takes the place of a value.
type failure struct {
	Rank int
	Err  PortableError
}

var failureType = codec.For[failure]()

// write returns a letter of v, whose text may be at most some bytes long.
func write[T any](x *exchange, v T, to, limit int) letter {
	l, t := letter{from: x.rank, to: to}, codec.For[T]()
	if elements, rest := codec.Split(t, v); len(elements) > limit {
		l.text, l.body, l.bodySize, l.borrowed = rest, elements, len(elements), true
		return l
	}
	if x.err == nil {
		m := x.hold()
		m.bytes, x.err = codec.Append(t, m.bytes, v)
		if l.text = m.bytes; len(m.bytes) > limit {
			l.text, l.body, l.bodySize = nil, m.bytes, len(m.bytes)
		}
	}
	return l
}

// post adds a letter. After a failure it adds the error instead.
func (x *exchange) post(l letter) {
	if !x.hasRoot() {
		return
	}
	if x.err != nil {
		f := failure{x.rank, *Portable(x.err)}
		if other, ok := x.err.(*RankError); ok { //nolint:errorlint // a wrapped one is this rank's own failure
			f = failure{other.Rank, *Portable(other.Err)}
		}
		l = letter{from: x.rank, to: l.to}
		l.text, _ = codec.Append(failureType, nil, f)
	}
	x.letters = append(x.letters, l)
}

// deal posts each rank its value. If one cannot be sent, none is.
func deal[T any](x *exchange, values []T) {
	if len(values) != x.size {
		x.fail(fmt.Errorf("there are %d values for %d ranks (%w)", len(values), x.size, mpi.ErrCount))
	}
	for to := 0; to < x.size && x.err == nil; to++ {
		x.letters = append(x.letters, write(x, values[to], to, maxText))
	}
	if x.err != nil {
		x.letters = x.letters[:0]
		x.post(letter{to: everyone})
	}
}

// open returns the value of a letter that has arrived.
func open[T any](x *exchange, l *letter) (v T) {
	switch t := codec.For[T](); {
	case x.err != nil:
	case failureType.Matches(l.text):
		f, err := codec.Decode[failure](failureType, l.text, false)
		x.fail(err)
		x.fail(&RankError{f.Rank, &f.Err})
	case l.bodySize == 0:
		v, x.err = codec.Decode[T](t, l.text, false)
	case len(l.text) == 0:
		v, x.err = codec.Decode[T](t, l.body, false)
	case l.fresh:
		v, x.err = codec.Join[T](t, l.body, l.text)
	default:
		elements := codec.Room(l.bodySize)
		copy(elements, l.body)
		v, x.err = codec.Join[T](t, elements, l.text)
	}
	return v
}

// openFrom returns the value that one rank has sent.
func openFrom[T any](x *exchange, rank int) (v T) {
	for k := range x.letters {
		if x.letters[k].from == rank {
			return open[T](x, &x.letters[k])
		}
	}
	return v
}

// openAll returns the values that all ranks have sent.
func openAll[T any](x *exchange) []T {
	if x.err != nil {
		return nil
	}
	values := make([]T, x.size)
	for k := range x.letters {
		values[x.letters[k].from] = open[T](x, &x.letters[k])
	}
	return values
}
