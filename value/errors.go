package value

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/internal/codec"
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

// A RankError is the failure of another rank in a collective. Err is a [PortableError].
type RankError struct {
	Rank int
	Err  error
}

func (e *RankError) Error() string { return fmt.Sprintf("rank %d failed: %v", e.Rank, e.Err) }

func (e *RankError) Unwrap() error { return e.Err }

// A PortableError is an error in a form that can be sent. It keeps the text. With
// errors.Is it matches any error that has the type and text of one that the original
// wrapped, so sentinels such as io.EOF, and MPI's classes, work across ranks.
type PortableError struct {
	Text string
	// Wrapped has the type and text of the original and of each error within it.
	Wrapped []string
}

// Portable returns the form of err that can be sent.
func Portable(err error) *PortableError {
	e := &PortableError{Text: fmt.Sprint(err)}
	e.add(err)
	return e
}

func init() {
	codec.Portable = func(err error) error { return Portable(err) }
	Register[*PortableError]()
}

// maxWrapped bounds the walk, since an error may wrap itself.
const maxWrapped = 100

func (e *PortableError) add(err error) {
	if err == nil || len(e.Wrapped) >= maxWrapped {
		return
	}
	e.Wrapped = append(e.Wrapped, identify(err))
	switch err := err.(type) { //nolint:errorlint // this is the walk that errors.Is makes
	case *PortableError:
		e.Wrapped = append(e.Wrapped, err.Wrapped...)
	case *mpi.Error:
		e.add(err.Class)
		e.add(err.Unwrap())
	case interface{ Unwrap() []error }:
		for _, inner := range err.Unwrap() {
			e.add(inner)
		}
	case interface{ Unwrap() error }:
		e.add(err.Unwrap())
	}
}

func identify(err error) string { return fmt.Sprintf("%T: %[1]v", err) }

func (e *PortableError) Error() string { return e.Text }

// Is reports whether the original wrapped an error like target.
func (e *PortableError) Is(target error) bool { return slices.Contains(e.Wrapped, identify(target)) }

// in names the function that failed.
func in(function string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("value.%s: %w", function, err)
}
