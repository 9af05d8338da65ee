// Package expect holds the assertions that the tests of the bindings share.
//
// Go cannot pass t beside a call of several results, so Must takes the call
// and returns a function of t:
//
//	dup := expect.Must(world.Dup())(t)
package expect

import (
	"errors"
	"reflect"
	"testing"
)

// OK ends the test if there is an error.
func OK(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Must gives the result of a call, or ends the test with its error.
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		OK(t, err)
		return value
	}
}

// Must2 is Must for two results.
func Must2[A, B any](a A, b B, err error) func(testing.TB) (A, B) {
	return func(t testing.TB) (A, B) {
		t.Helper()
		OK(t, err)
		return a, b
	}
}

// Must3 is Must for three results.
func Must3[A, B, C any](a A, b B, c C, err error) func(testing.TB) (A, B, C) {
	return func(t testing.TB) (A, B, C) {
		t.Helper()
		OK(t, err)
		return a, b, c
	}
}

// Equal reports a difference and lets the test go on, so that ranks stay in step.
// A nil slice equals an empty one.
func Equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) && (!isEmptySlice(got) || !isEmptySlice(want)) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func isEmptySlice(value any) bool {
	v := reflect.ValueOf(value)
	return v.Kind() == reflect.Slice && v.Len() == 0
}

// Is reports an error that does not match target.
func Is(t testing.TB, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Errorf("got the error %v, want %v", err, target)
	}
}

// Supported is OK, except that it skips the test if the library lacks the procedure.
func Supported(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skip(err)
	}
	OK(t, err)
}

// MustIfSupported is Must, except that it skips the test if the library lacks the procedure.
func MustIfSupported[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		Supported(t, err)
		return value
	}
}
