package pool

import (
	"context"
	"fmt"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/value"
)

// The root sends orders and workers send reports. Each task that is ordered comes back
// in one report. When all have, the root sends the last order, and each worker answers
// with its last report. So no message is left over, however the run ends.
const (
	orderTag = iota
	reportTag
)

const (
	// Quick tasks go out in batches that take about batchTime, and hold about batchBytes at most.
	batchTime  = 5 * time.Millisecond
	batchBytes = 256 << 10
	// Below advancePace a worker gets batches in advance: one, or up to maxAhead if they last
	// less than advanceTime. A root with one processor that is running a task may take two of
	// Go's time slices to see a report, and Open MPI shows it one only at the second look.
	advancePace = time.Second
	advanceTime = 40 * time.Millisecond
	maxAhead    = 8
	// When a batch is this much later than twice the pace, its worker reports what it has
	// and gives back what it has not begun. So nothing waits long behind a slow task.
	patience = 25 * time.Millisecond
	// A worker waits for a report from this size to leave, since it would crawl behind a task.
	longReport = 64 << 10
	// Feed reads no further ahead than queueBytes of inputs, or else one for each slot.
	queueBytes = 32 << 20
	// A task is left behind when it has outlasted its timeout by lenience.
	lenience = time.Second
)

// An item is the input or the result of a task. Each is encoded on its own, so that
// one which cannot be is known by its index.
type item struct {
	Index int
	Bytes []byte
	// Failure takes the place of a result.
	Failure *failure
}

type order struct {
	Slot    int
	Tasks   []item
	Timeout time.Duration
	// FailFast halts the worker when one of the tasks fails.
	FailFast bool

	Cancel bool
	Last   bool
	// Failure is the outcome of the run, in the last order.
	Failure *failure
}

type report struct {
	Slot    int
	Results []item
	// Returned are the tasks that have no result.
	Returned []int
	// Pace is how long a task takes of late, or zero if that is not known.
	Pace time.Duration
	// Failure ends the run.
	Failure *failure
	Last    bool
}

// noTask is the index of a failure that is a rank's and not a task's, as when its context has ended.
const noTask = -1

type failure struct {
	Index, Rank int
	Err         *value.PortableError
	Stack       string
}

func failureOf(index, rank int, err error) *failure {
	return &failure{Index: index, Rank: rank, Err: value.Portable(err)}
}

// asError returns the failure with the given cause.
func (f *failure) asError(cause error) error {
	if f.Index == noTask {
		return fmt.Errorf("pool: rank %d: %w", f.Rank, cause)
	}
	return &TaskError{f.Index, f.Rank, cause, f.Stack}
}

// The protocol runs to its end whatever becomes of the caller's context.

// start begins to send a message, and returns its size. The request is null if it has left, or failed to.
func start[T any](comm mpi.Comm, message T, dest, tag int) (mpi.Request, int, error) {
	bytes, err := value.Marshal(message)
	if err != nil {
		return mpi.Request{}, 0, err
	}
	request, err := comm.Isend(mpi.Slice(bytes), dest, tag)
	if err != nil {
		return mpi.Request{}, 0, err
	}
	if sent, _, err := request.Test(); sent || err != nil {
		return mpi.Request{}, 0, err
	}
	return request, len(bytes), nil
}

func receive[T any](comm mpi.Comm, source, tag int) (message T, from int, err error) {
	message, status, err := value.Recv[T](context.Background(), comm, source, tag)
	return message, status.Source, err
}
