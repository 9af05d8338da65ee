package fortran

import (
	"errors"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/fileio"
	"github.com/mpigen/mpigen/libmpi/onesided"
)

// A Staging holds the copies that one call makes of variables that do not lie in memory as
// Fortran's do: an int for an INTEGER, a bool, a string, a slice of rows. Most calls make none.
type Staging struct {
	copies []stage
	// inPlace says that the call has had MPI_IN_PLACE, and so reads its output.
	inPlace bool
}

// An Intent says what a procedure does with a buffer.
type Intent uint8

// The intents.
const (
	In Intent = 1 << iota
	Out
	InOut = In | Out
)

// A stage is a copy of a variable in Fortran's layout.
type stage interface {
	// load fills the copy from the variable.
	load() error
	// store gives the variable what the library has changed. The rest it leaves, since the program may have changed that.
	store()
}

func storeAll(copies []stage) {
	for _, s := range copies {
		s.store()
	}
}

// Finish stores the outputs of a call that is over.
func (s *Staging) Finish() {
	if s.copies != nil {
		storeAll(s.copies)
	}
}

// FinishWith stores them whenever a request completes. A persistent one also loads the inputs at each start.
func (s *Staging) FinishWith(request libmpi.Handle) {
	if s.copies != nil {
		follow(request, s.copies)
	}
}

func follow(request libmpi.Handle, copies []stage) {
	libmpi.OnStart(request, func() (err error) {
		for _, s := range copies {
			err = errors.Join(err, s.load())
		}
		return err
	})
	libmpi.OnCompletion(request, func() error {
		storeAll(copies)
		return nil
	})
}

// FinishWithEpoch stores them once the access to a window's target has completed.
func (s *Staging) FinishWithEpoch(win libmpi.Handle, rank int) {
	if copies := s.copies; copies != nil {
		onesided.AfterLocalCompletion(win, rank, func() { storeAll(copies) })
	}
}

// FinishWithSplit stores them when a file's split collective ends.
func (s *Staging) FinishWithSplit(file libmpi.Handle) {
	if copies := s.copies; copies != nil {
		fileio.AfterSplit(file, func() { storeAll(copies) })
	}
}
