package fortran

import (
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
)

// AnyHandle is a handle of either style. Both are one int in memory.
type AnyHandle interface {
	~int | ~struct{ MPI_VAL int }
}

// The handles of mpi_f08.
//
//nolint:revive // One comment serves them all.
type (
	Comm       struct{ MPI_VAL int }
	Datatype   struct{ MPI_VAL int }
	Errhandler struct{ MPI_VAL int }
	File       struct{ MPI_VAL int }
	Group      struct{ MPI_VAL int }
	Info       struct{ MPI_VAL int }
	Message    struct{ MPI_VAL int }
	Op         struct{ MPI_VAL int }
	Request    struct{ MPI_VAL int }
	Session    struct{ MPI_VAL int }
	Win        struct{ MPI_VAL int }
)

// Handle returns the object that h stands for.
func Handle[H AnyHandle](k libmpi.Kind, h H) libmpi.Handle {
	return libmpi.Numbered(k, *(*int)(unsafe.Pointer(&h)))
}

// Number returns the Fortran-style handle of an object.
func Number[H AnyHandle](k libmpi.Kind, h libmpi.Handle) H {
	number := h.Number(k)
	return *(*H)(unsafe.Pointer(&number))
}

// SetHandle stores an output.
func SetHandle[H AnyHandle](k libmpi.Kind, to *H, h libmpi.Handle) { Set(to, Number[H](k, h)) }

// Refresh makes a handle null if its object is gone.
func Refresh[H AnyHandle](k libmpi.Kind, h *H) {
	if !Handle(k, Get(h)).Valid() {
		SetHandle(k, h, libmpi.Handle{})
	}
}

// Released makes a handle null after the call that frees it, unless that failed.
func Released[H AnyHandle](k libmpi.Kind, h *H, err error) {
	if err == nil {
		SetHandle(k, h, libmpi.Handle{})
	}
}

// RefreshAll is Refresh for an array.
func RefreshAll[H AnyHandle](k libmpi.Kind, handles []H) {
	for i := range handles {
		Refresh(k, &handles[i])
	}
}

// Handles appends the objects of an array to room, which the caller can keep on its stack.
func Handles[T libmpi.AnyHandle, H AnyHandle](k libmpi.Kind, room []T, handles []H) []T {
	for _, h := range handles {
		room = append(room, T(Handle(k, h)))
	}
	return room
}

// SetHandles stores an output array.
func SetHandles[H AnyHandle](k libmpi.Kind, to []H, handles []libmpi.Handle) {
	for i := range min(len(to), len(handles)) {
		SetHandle(k, &to[i], handles[i])
	}
}

// A Status is the status of USE MPI. As in Fortran, MPI_SOURCE, MPI_TAG and MPI_ERROR index it.
type Status = [8]int

// A Status08 is the status of mpi_f08.
type Status08 struct {
	_                              int
	MPI_SOURCE, MPI_TAG, MPI_ERROR int
	_                              [4]int
}

// AnyStatus is a status of either style.
type AnyStatus interface{ Status | Status08 }

// Both have the layout of the typed status, so none is ever copied.
var _ = [1]struct{}{}[unsafe.Sizeof(Status{})-unsafe.Sizeof(libmpi.Status{})]

// StatusAt views a status as a typed one.
func StatusAt[T libmpi.AnyStatus, S AnyStatus](status *S) *T { return (*T)(unsafe.Pointer(status)) }

// Statuses views an array of statuses as typed ones.
func Statuses[T libmpi.AnyStatus, S AnyStatus](statuses []S) []T {
	return *(*[]T)(unsafe.Pointer(&statuses))
}

// CopyStatus converts a status from one style to the other.
// Its first result stands in for that of the typed API, which converts the library's own statuses.
func CopyStatus[From, To AnyStatus](from *From, to *To) (unused struct{}, err error) {
	if from == nil || to == nil {
		return unused, libmpi.Refuse("MPI_Status_f2f08", libmpi.Handle{}, errs.ErrArg, "a status to convert cannot be ignored")
	}
	*StatusAt[libmpi.Status](to) = *StatusAt[libmpi.Status](from)
	return unused, nil
}
