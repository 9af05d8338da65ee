package errs

import (
	"errors"
	"unsafe"
)

// Package mpi declares the type of its errors itself, so that its reference shows the fields. The run
// time cannot import it, and is told of it. A program without that package gets the type plain.
var toPublic, fromPublic = conversions[plain]()

type plain Error

func (p *plain) Error() string        { return (*Error)(p).String() }
func (p *plain) Is(target error) bool { return (*Error)(p).Matches(target) }
func (p *plain) Unwrap() error        { return p.cause }

// A Public is a pointer to a struct E with the fields of [Error].
type Public[E any] interface {
	*E
	error
}

// Publish makes P the type of the errors that programs get, as a package is initialized.
func Publish[E any, P Public[E]]() { toPublic, fromPublic = conversions[E, P]() }

// Of views a public error as an Error.
func Of[E any, P Public[E]](public P) *Error { return (*Error)(unsafe.Pointer(public)) }

func conversions[E any, P Public[E]]() (func(*Error) error, func(error) (*Error, bool)) {
	if unsafe.Sizeof(*new(E)) != unsafe.Sizeof(Error{}) {
		panic("mpi: the bindings and the run time are of different versions")
	}
	return func(e *Error) error { return P(unsafe.Pointer(e)) }, func(err error) (*Error, bool) {
		public, ok := errors.AsType[P](err)
		return Of[E](public), ok
	}
}

// Err returns e as programs see it.
func (e *Error) Err() error { return toPublic(e) }

// From finds an Error in err's chain.
func From(err error) (e *Error, ok bool) { return fromPublic(err) }
