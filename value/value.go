package value

import (
	"context"
	"fmt"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/internal/codec"
)

// Send sends v to the rank dest, as one message with the given tag. The caller may
// change v once Send has returned, whatever the error.
//
// If ctx has ended already, nothing is sent. MPI cannot take a message back, so if ctx
// ends later, the error matches [ErrInFlight] too and the message is still delivered.
// To allow for that Send works from a copy; with a context that cannot end, a large
// slice without pointers is sent from where it lies.
func Send[T any](ctx context.Context, comm mpi.Comm, v T, dest, tag int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	t := codec.For[T]()
	if elements, rest := codec.Split(t, v); len(elements) >= inPlaceSize && ctx.Done() == nil {
		return in("Send", sendInPlace(comm, elements, rest, dest, tag))
	}
	m, err := pack(t, v)
	if err != nil {
		return in("Send", err)
	}
	request, err := start(comm, m.bytes, dest, tag)
	if request != (mpi.Request{}) {
		err = finishSend(ctx, request)
	}
	if err == nil {
		m.recycle()
	} else if err == ctx.Err() { //nolint:errorlint // only the wait's own error means that
		err = fmt.Errorf("%w; %w", err, ErrInFlight)
	}
	return in("Send", err)
}

// Recv receives a value of type T from the rank source with the given tag. Either may
// be a wildcard, and the status says what they were. From [mpi.ProcNull] it receives the
// zero value. Any number of goroutines may receive at once, and each message reaches one.
//
// If ctx ends first, the error is ctx.Err() and no message has been taken; one that has
// begun to arrive is received whole. A message of another type is used up, and gives
// [ErrType] with its status.
func Recv[T any](ctx context.Context, comm mpi.Comm, source, tag int) (v T, status mpi.Status, err error) {
	t := codec.For[T]()
	if err := t.Refusal(); err != nil {
		return v, status, in("Recv", err)
	}
	var e envelope
	if err := e.await(ctx, comm, source, tag); err != nil {
		return v, status, err
	}
	m, err := e.open(t)
	if status = e.status(); err != nil || source == mpi.ProcNull {
		return v, status, err
	}
	if v, err = unpack[T](t, m); err != nil {
		return v, status, fmt.Errorf("value.Recv: from rank %d with tag %d: %w", status.Source, status.Tag, err)
	}
	return v, status, nil
}

// Register lets values of type T travel inside interfaces. Every rank that sends or
// receives them must call it, as from an init function. Bools, numbers, strings, times,
// durations, and slices and string-keyed maps of those and of any, need no call.
// Register panics if T cannot be sent.
func Register[T any]() {
	if err := codec.Register[T](); err != nil {
		panic(in("Register", err))
	}
}

// Marshal returns the bytes that [Send] would send, for a window, a file or a larger message.
func Marshal[T any](v T) ([]byte, error) {
	m, err := pack(codec.For[T](), v)
	if err != nil {
		return nil, err
	}
	defer m.recycle()
	return append([]byte(nil), m.bytes...), nil
}

// Unmarshal is the reverse of [Marshal]. The value shares no memory with message.
func Unmarshal[T any](message []byte) (T, error) {
	return codec.Decode[T](codec.For[T](), message, false)
}
