package value

import (
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/internal/codec"
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/pointtopoint"
	"github.com/mpigen/mpigen/libmpi/wait"
)

// An envelope receives one message. Once that is matched, no other receiver can take it.
type envelope struct {
	pointtopoint.Arrival
	// room is where a short message arrives.
	room *message
}

func (e *envelope) status() (status mpi.Status) {
	*libmpi.StatusOf(&status) = e.Status
	return status
}

// How often one crossing into C probes. Open MPI sees what one probe fetched only in the next.
const (
	fewTries  = 2
	manyTries = 8
)

func (e *envelope) probe(comm mpi.Comm, source, tag, tries int) (found bool, err error) {
	if e.room == nil {
		e.room = messages.Get().(*message)
		e.room.resize(eagerSize)
	}
	return e.ReceiveShort(libmpi.Handle(comm), e.room.bytes, source, tag, tries)
}

// await waits for a message. It is wait.Poll, without an allocation for a prompt one.
func (e *envelope) await(ctx context.Context, comm mpi.Comm, source, tag int) error {
	done, err := wait.PollBriefly(ctx, func() (bool, error) { return e.probe(comm, source, tag, manyTries) })
	if !done {
		// A long wait should not keep a pooled buffer, which may be huge.
		late := envelope{room: &message{bytes: make([]byte, eagerSize)}}
		if e.room != nil {
			e.room.recycle()
		}
		err = wait.PollInBackground(ctx, func() (bool, error) { return late.probe(comm, source, tag, fewTries) })
		*e = late
	}
	return err
}

func (m *message) resize(size int) { m.bytes = slices.Grow(m.bytes[:0], size)[:size] }

// begin starts to receive the message, unless it was short and has arrived whole.
// With adoptable, a large one gets memory of its own.
func (e *envelope) begin(adoptable bool) (m *message, request mpi.Request, err error) {
	if m = e.room; e.Matched == (libmpi.Handle{}) {
		m.bytes = m.bytes[:e.Size]
		return m, request, nil
	}
	size, err := e.status().GetCount(mpi.Byte)
	if err != nil {
		return nil, request, err
	}
	if adoptable && size >= adoptSize {
		m.recycle()
		m = &message{codec.Room(size), true}
	} else {
		m.resize(size)
	}
	request, err = mpi.Message(e.Matched).Imrecv(mpi.Slice(m.bytes))
	return m, request, err
}

// open receives the message, which should be of type t. It takes no context, as a
// matched message cannot be put back.
func (e *envelope) open(t *codec.Type) (*message, error) {
	m, request, err := e.begin(t.IsPlainSlice())
	if request != (mpi.Request{}) {
		err = finish(context.Background(), request, len(m.bytes))
	}
	return m, err
}

// finish waits for a transfer of some bytes that both ends have begun. It polls without
// a pause for as long as a slow network would take, since a pause holds up the other end.
func finish(ctx context.Context, request mpi.Request, size int) error {
	const perByte = 20 * time.Nanosecond
	test := func() (done bool, err error) {
		done, _, err = request.Test()
		return done, err
	}
	for began := time.Now(); time.Since(began) < time.Duration(size)*perByte; runtime.Gosched() {
		if done, err := wait.PollBriefly(ctx, test); done {
			return err
		}
	}
	_, err := request.WaitContext(ctx)
	return err
}
