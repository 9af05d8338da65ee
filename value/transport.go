package value

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/internal/codec"
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/pointtopoint"
	"github.com/mpigen/mpigen/libmpi/wait"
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

// start begins to send bytes. The request is null if they have left already.
func start(comm mpi.Comm, bytes []byte, dest, tag int) (mpi.Request, error) {
	if len(bytes) >= inPlaceSize {
		return comm.Isend(mpi.Slice(bytes), dest, tag)
	}
	request, err := pointtopoint.SendShort(libmpi.Handle(comm), bytes, dest, tag)
	return mpi.Request(request), err
}

// finishSend waits for a send. If ctx ends first, it leaves the send to the poller, which Finalize waits for.
func finishSend(ctx context.Context, request mpi.Request) error {
	_, err := request.WaitContext(ctx)
	if err != nil && err == ctx.Err() { //nolint:errorlint // only the wait's own error leaves the request active
		wait.Detach(func() bool {
			done, _, err := request.Test()
			return done || err != nil
		})
	}
	return err
}

// sendInPlace sends two pieces of memory as one message.
func sendInPlace(comm mpi.Comm, first, second []byte, dest, tag int) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&second[0])
	base := unsafe.Pointer(&first[0])
	var lengths, offsets []int
	// The lengths of blocks have 32 bits in older libraries.
	for _, block := range append(slices.Collect(slices.Chunk(first, 1<<30)), second) {
		lengths = append(lengths, len(block))
		offsets = append(offsets, int(uintptr(unsafe.Pointer(&block[0]))-uintptr(base)))
	}
	both, err := mpi.Byte.CreateHindexed(lengths, offsets)
	if err != nil {
		return err
	}
	var request mpi.Request
	if err = both.Commit(); err == nil {
		request, err = comm.Isend(mpi.Raw(base, 1, both), dest, tag)
	}
	if err == nil {
		err = finishSend(context.Background(), request)
	}
	return errors.Join(err, both.Free())
}
