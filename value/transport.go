package value

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/value/internal/codec"
)

const (
	// eagerSize is the most that arrives together with its envelope, on any transport.
	eagerSize = 256
	// From adoptSize, a slice without pointers is received straight into its own memory.
	adoptSize = 4 << 10
	// From inPlaceSize, it costs less to describe such a slice to MPI than to copy it.
	inPlaceSize = 128 << 10
)

// A message is the bytes of one value.
type message struct {
	bytes []byte
	// adoptable says that the bytes were allocated to become the value.
	adoptable bool
}

var messages = sync.Pool{New: func() any { return new(message) }}

// recycle is for a message that MPI is done with. It is safe not to call it.
func (m *message) recycle() {
	if !m.adoptable {
		messages.Put(m)
	}
}

func pack[T any](t *codec.Type, v T) (m *message, err error) {
	m = messages.Get().(*message)
	m.bytes, err = codec.Append(t, m.bytes[:0], v)
	return m, err
}

// unpack uses m up.
func unpack[T any](t *codec.Type, m *message) (T, error) {
	v, err := codec.Decode[T](t, m.bytes, m.adoptable)
	m.recycle()
	return v, err
}

// A large message moves only while both ends poll, so they do that without a pause for
// about as long as it should take. A receiver knows that it has begun, and allows more.
const (
	sendTimePerByte    = time.Nanosecond
	receiveTimePerByte = 20 * time.Nanosecond
)

// finish waits for a request, attentively for some time.
func finish(ctx context.Context, request mpi.Request, attention time.Duration) error {
	test := func() (done bool, err error) {
		done, _, err = request.Test()
		return done, err
	}
	if attention > 100*time.Microsecond {
		for began := time.Now(); time.Since(began) < attention; runtime.Gosched() {
			if done, err := libmpi.PollBriefly(ctx, test); done {
				return err
			}
		}
	}
	_, err := request.WaitContext(ctx)
	return err
}

// finishSend waits for a send of some bytes. If ctx ends first, it leaves the send to the poller.
func finishSend(ctx context.Context, request mpi.Request, size int) error {
	err := finish(ctx, request, time.Duration(size)*sendTimePerByte)
	if err != nil && err == ctx.Err() { //nolint:errorlint // only the wait's own error leaves the request active
		_ = request.Free()
	}
	return err
}

// sendInPlace sends two pieces of memory as one message.
func sendInPlace(comm mpi.Comm, first, second []byte, dest, tag int) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&second[0])
	start := unsafe.Pointer(&first[0])
	var lengths, offsets []int
	// The lengths of blocks have 32 bits in older libraries.
	for _, block := range append(slices.Collect(slices.Chunk(first, 1<<30)), second) {
		lengths = append(lengths, len(block))
		offsets = append(offsets, int(uintptr(unsafe.Pointer(&block[0]))-uintptr(start)))
	}
	both, err := mpi.Byte.CreateHindexed(lengths, offsets)
	if err != nil {
		return err
	}
	var request mpi.Request
	if err = both.Commit(); err == nil {
		request, err = comm.Isend(mpi.Raw(start, 1, both), dest, tag)
	}
	if err == nil {
		err = finishSend(context.Background(), request, len(first))
	}
	return errors.Join(err, both.Free())
}

// An envelope is a message that has been matched, so that no other receiver can take it.
type envelope struct {
	matched mpi.Message
	status  mpi.Status
}

func (e *envelope) probe(comm mpi.Comm, source, tag int) (found bool, err error) {
	found, e.matched, e.status, err = comm.Improbe(source, tag)
	return found, err
}

// await waits for a message. It is libmpi.Poll, without an allocation for a prompt one.
func (e *envelope) await(ctx context.Context, comm mpi.Comm, source, tag int) error {
	done, err := libmpi.PollBriefly(ctx, func() (bool, error) { return e.probe(comm, source, tag) })
	if !done {
		late := new(envelope)
		err = libmpi.PollInBackground(ctx, func() (bool, error) { return late.probe(comm, source, tag) })
		*e = *late
	}
	return err
}

// open receives the message, which should be of type t. It takes no context, as a
// matched message cannot be put back.
func (e *envelope) open(t *codec.Type) (*message, error) {
	size, err := e.status.GetCount(mpi.Byte)
	if err != nil {
		return nil, err
	}
	var m *message
	if t.IsPlainSlice() && size >= adoptSize {
		m = &message{make([]byte, size), true}
	} else {
		m = messages.Get().(*message)
		m.bytes = slices.Grow(m.bytes[:0], size)[:size]
	}
	if size <= eagerSize {
		_, err = e.matched.Mrecv(mpi.Slice(m.bytes))
		return m, err
	}
	request, err := e.matched.Imrecv(mpi.Slice(m.bytes))
	if err == nil {
		err = finish(context.Background(), request, time.Duration(size)*receiveTimePerByte)
	}
	return m, err
}

// discard receives the message in the background, and drops it.
func (e *envelope) discard() error {
	size, err := e.status.GetCount(mpi.Byte)
	if err != nil {
		return err
	}
	request, err := e.matched.Imrecv(mpi.Slice(make([]byte, size)))
	if err == nil {
		libmpi.Detach(func() bool {
			done, _, err := request.Test()
			return done || err != nil
		})
	}
	return err
}
