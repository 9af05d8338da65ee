// Package ring passes data round the ranks of a communicator.
//
// Like any MPI library, it needs a duplicate of the caller's communicator, so that their
// messages cannot mix. It keeps that in an attribute: the first call pays for it, the
// caller has no handle to carry about, and it is freed with the communicator.
package ring

import (
	"sync"
	"sync/atomic"

	"github.com/mpigen/mpigen/generated/mpi"
)

type state struct {
	private mpi.Comm
	shifts  int
}

var live atomic.Int64

// key has no copy callback, so a duplicate of a communicator gets a state of its own.
var key = sync.OnceValues(func() (mpi.CommKeyval, error) {
	return mpi.CommCreateKeyval(nil, func(_ mpi.Comm, _ mpi.CommKeyval, value any) error {
		live.Add(-1)
		return value.(*state).private.Free()
	})
})

func stateOf(comm mpi.Comm) (*state, error) {
	k, err := key()
	if err != nil {
		return nil, err
	}
	switch value, found, err := comm.GetAttr(k); {
	case err != nil:
		return nil, err
	case found:
		return value.(*state), nil
	}
	s := new(state)
	if s.private, err = comm.Dup(); err != nil {
		return nil, err
	}
	live.Add(1)
	return s, comm.SetAttr(k, s)
}

// Shift replaces each rank's data with that of the rank before it, and returns how many
// shifts the communicator has seen. It is collective.
func Shift(comm mpi.Comm, data mpi.Buffer) (shifts int, err error) {
	s, err := stateOf(comm)
	if err != nil {
		return 0, err
	}
	rank, size := comm.Rank(), comm.Size()
	_, err = s.private.SendrecvReplace(data, (rank+1)%size, 0, (rank+size-1)%size, 0)
	s.shifts++
	return s.shifts, err
}

// Live returns the number of communicators on which the package keeps a state.
func Live() int { return int(live.Load()) }
