package fortran

import (
	"reflect"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/attribute"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/fileio"
)

// The callbacks as Fortran declares them, for handles H and statuses S of either style.
type (
	// CopyAttr decides on the copy of an attribute when its object is duplicated.
	CopyAttr[H AnyHandle] = func(old H, keyval, extraState, valueIn int, valueOut *int, flag *bool, ierror *int)
	// DeleteAttr runs when an attribute is deleted.
	DeleteAttr[H AnyHandle] = func(object H, keyval, value, extraState int, ierror *int)
	// ErrorFunction is an error handler.
	ErrorFunction[H AnyHandle] = func(object H, errorCode int)
	// QueryFunction fills the status of a generalized request.
	QueryFunction[S AnyStatus] = func(extraState int, status *S, ierror *int)
	// FreeFunction runs when a generalized request is freed.
	FreeFunction = func(extraState int, ierror *int)
	// CancelFunction runs when a generalized request is cancelled.
	CancelFunction = func(extraState int, complete bool, ierror *int)
	// ConversionFunction converts data to or from a file's representation.
	ConversionFunction[H AnyHandle] = func(userbuf unsafe.Pointer, datatype H, count int, filebuf unsafe.Pointer, position int64, extraState int, ierror *int)
	// ExtentFunction gives the extent of a datatype in a file.
	ExtentFunction[H AnyHandle] = func(datatype H, extent *int, extraState int, ierror *int)
)

// NullCopy is MPI_COMM_NULL_COPY_FN and its kin.
func NullCopy[H AnyHandle](_ H, _, _, _ int, _ *int, flag *bool, ierror *int) {
	Set(flag, false)
	Set(ierror, 0)
}

// DupCopy is MPI_COMM_DUP_FN and its kin.
func DupCopy[H AnyHandle](_ H, _, _, valueIn int, valueOut *int, flag *bool, ierror *int) {
	Set(valueOut, valueIn)
	Set(flag, true)
	Set(ierror, 0)
}

// NullDelete is MPI_COMM_NULL_DELETE_FN and its kin.
func NullDelete[H AnyHandle](_ H, _, _, _ int, ierror *int) { Set(ierror, 0) }

// failure runs a callback that has an ierror, and returns that as an error.
func failure(run func(ierror *int)) error {
	var ierror int
	if run(&ierror); ierror != 0 {
		return errs.Code(ierror)
	}
	return nil
}

// Copy adapts a copy callback to the typed API, for objects of kind k.
func Copy[T, K libmpi.AnyHandle, H AnyHandle](k libmpi.Kind, f CopyAttr[H], extraState int) func(T, K, any) (any, bool, error) {
	if f == nil {
		return nil
	}
	return func(object T, key K, value any) (any, bool, error) {
		var copied int
		var flag bool
		err := failure(func(ierror *int) {
			f(Number[H](k, libmpi.Handle(object)), attribute.KeyNumber(libmpi.Handle(key)), extraState, attrOf(object, key, value), &copied, &flag, ierror)
		})
		return attribute.RawAttr(copied), flag, err
	}
}

// Delete adapts a delete callback.
func Delete[T, K libmpi.AnyHandle, H AnyHandle](k libmpi.Kind, f DeleteAttr[H], extraState int) func(T, K, any) error {
	if f == nil {
		return nil
	}
	return func(object T, key K, value any) error {
		return failure(func(ierror *int) {
			f(Number[H](k, libmpi.Handle(object)), attribute.KeyNumber(libmpi.Handle(key)), attrOf(object, key, value), extraState, ierror)
		})
	}
}

// attrOf returns an attribute as the integer that Fortran sees.
func attrOf[T, K libmpi.AnyHandle](object T, key K, value any) int {
	switch v := reflect.ValueOf(attribute.AsFortran(libmpi.Handle(object), libmpi.Handle(key), value)); {
	case v.CanInt():
		return int(v.Int())
	case v.Kind() == reflect.Bool && v.Bool():
		return 1
	case v.Kind() == reflect.UnsafePointer:
		return int(v.Pointer())
	}
	return 0
}

// SetAttr stores an attribute that was found, and fails for a Go value that is no integer.
func SetAttr(to *int, value any, found bool, on, key libmpi.Handle) error {
	if !found {
		return nil
	}
	if v := reflect.ValueOf(value); !v.CanInt() && v.Kind() != reflect.Bool && v.Kind() != reflect.UnsafePointer {
		return libmpi.Refuse("get attribute", on, errs.ErrKeyval, "the attribute is a Go value of type %T, not an integer", value)
	}
	Set(to, attrOf(on, key, value))
	return nil
}

// Handler adapts an error handler for objects of kind k.
func Handler[T libmpi.AnyHandle, H AnyHandle](k libmpi.Kind, f ErrorFunction[H]) func(T, error) {
	if f == nil {
		return nil
	}
	return func(object T, err error) { f(Number[H](k, libmpi.Handle(object)), codeOf(err)) }
}

// Query adapts the query function of a generalized request.
func Query[T libmpi.AnyStatus, S AnyStatus](f QueryFunction[S], extraState int) func(*T) error {
	if f == nil {
		return nil
	}
	return func(status *T) error {
		return failure(func(ierror *int) { f(extraState, (*S)(unsafe.Pointer(status)), ierror) })
	}
}

// Free adapts the free function of a generalized request.
func Free(f FreeFunction, extraState int) func() error {
	if f == nil {
		return nil
	}
	return func() error { return failure(func(ierror *int) { f(extraState, ierror) }) }
}

// Cancel adapts the cancel function of a generalized request.
func Cancel(f CancelFunction, extraState int) func(bool) error {
	if f == nil {
		return nil
	}
	return func(complete bool) error { return failure(func(ierror *int) { f(extraState, complete, ierror) }) }
}

// Conversion adapts a conversion function of a data representation.
func Conversion[T libmpi.AnyHandle, H AnyHandle](f ConversionFunction[H], extraState int) fileio.Conversion[T] {
	if f == nil {
		return nil
	}
	return func(userbuf unsafe.Pointer, datatype T, count int, filebuf unsafe.Pointer, position int64) error {
		return failure(func(ierror *int) {
			f(userbuf, Number[H](libmpi.KindDatatype, libmpi.Handle(datatype)), count, filebuf, position, extraState, ierror)
		})
	}
}

// Extent adapts the extent function of a data representation.
func Extent[T libmpi.AnyHandle, H AnyHandle](f ExtentFunction[H], extraState int) func(T) (int, error) {
	if f == nil {
		return nil
	}
	return func(datatype T) (extent int, err error) {
		err = failure(func(ierror *int) {
			f(Number[H](libmpi.KindDatatype, libmpi.Handle(datatype)), &extent, extraState, ierror)
		})
		return extent, err
	}
}
