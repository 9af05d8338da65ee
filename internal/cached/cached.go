// Package cached keeps a package's own state on its callers' communicators, in an attribute.
package cached

import (
	"fmt"
	"sync"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi"
)

// A Key finds one kind of state. A duplicate of a communicator does not inherit it.
type Key[State any] struct {
	// Make makes the state of an intracommunicator, and Drop is called when that is freed.
	Make func(mpi.Comm) (State, error)
	Drop func(State) error

	mutex  sync.Mutex
	keyval mpi.CommKeyval
}

// Of returns the state of comm, and makes it on first use.
func (k *Key[State]) Of(comm mpi.Comm) (state State, err error) {
	keyval, err := k.current()
	if err != nil {
		return state, err
	}
	held, found, err := comm.GetAttr(keyval)
	if err != nil {
		return state, err
	}
	if found {
		return held.(State), nil
	}
	if err := Intra(comm); err != nil {
		return state, err
	}
	if state, err = k.Make(comm); err != nil {
		return state, err
	}
	return state, comm.SetAttr(keyval, state)
}

func (k *Key[State]) current() (_ mpi.CommKeyval, err error) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	// A key does not outlive the last session.
	if !libmpi.Handle(k.keyval).Valid() {
		k.keyval, err = mpi.CommCreateKeyval(nil, func(_ mpi.Comm, _ mpi.CommKeyval, held any) error { return k.Drop(held.(State)) })
	}
	return k.keyval, err
}

// Intra refuses anything but an intracommunicator.
func Intra(comm mpi.Comm) error {
	inter, err := comm.TestInter()
	if inter {
		return fmt.Errorf("this needs an intracommunicator (%w)", mpi.ErrComm)
	}
	return err
}
