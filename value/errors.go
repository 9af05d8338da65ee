package value

import (
	"context"
	"errors"
	"fmt"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/value/internal/codec"
)

var (
	// ErrUnsendable is the error of a value that would not arrive whole: it has a channel,
	// a function, an unexported field, a cycle, or an unregistered type in an interface.
	ErrUnsendable = codec.ErrUnsendable
	// ErrType is the error of a message that is not of the type that its receiver expects.
	ErrType = codec.ErrType
	// ErrInFlight accompanies the context's error when a [Send] has stopped waiting, but
	// its message is still on its way.
	ErrInFlight = errors.New("the message will still be delivered")
)

// A RankError is the failure of another rank in a collective. Err has that rank's text,
// and matches the errors of this package and of package context as it did there.
type RankError struct {
	Rank int
	Err  error
}

func (e *RankError) Error() string { return fmt.Sprintf("rank %d failed: %v", e.Rank, e.Err) }

func (e *RankError) Unwrap() error { return e.Err }

// A PortableError is an error in a form that can be sent. It keeps the text, and goes on
// matching the errors of this package and of package context, and an MPI error class.
type PortableError struct {
	Text string
	// Kinds has a bit for each of the errors that it matches.
	Kinds uint8
	Class mpi.ErrorCode
}

var portableKinds = []error{context.Canceled, context.DeadlineExceeded, ErrUnsendable, ErrType}

// Portable returns the form of err that can be sent.
func Portable(err error) *PortableError {
	e := &PortableError{Text: err.Error()}
	for bit, kind := range portableKinds {
		if errors.Is(err, kind) {
			e.Kinds |= 1 << bit
		}
	}
	if cause, ok := errors.AsType[*mpi.Error](err); ok {
		e.Class = cause.Class
	} else {
		e.Class, _ = errors.AsType[mpi.ErrorCode](err)
	}
	return e
}

func (e *PortableError) Error() string { return e.Text }

// Unwrap returns the errors that e matches.
func (e *PortableError) Unwrap() (matches []error) {
	for bit, kind := range portableKinds {
		if e.Kinds&(1<<bit) != 0 {
			matches = append(matches, kind)
		}
	}
	if e.Class != 0 {
		matches = append(matches, e.Class)
	}
	return matches
}

// in names the function that failed.
func in(function string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("value.%s: %w", function, err)
}
