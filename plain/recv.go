package plain

import (
	"fmt"
	"reflect"

	"github.com/mpigen/mpigen/generated/mpi"
)

// Recv receives a message of any length, as sent with [mpi.Slice]. The source and the tag
// may be wildcards. Any number of goroutines may receive at once, and each message reaches
// one. A message that is no whole number of elements is used up, and gives [mpi.ErrType].
func Recv[T any](comm mpi.Comm, source, tag int, reuse []T) (_ []T, status mpi.Status, err error) {
	defer in("Recv", &err)
	if _, err := widthOf[T](); err != nil {
		return nil, status, err
	}
	message, status, err := comm.Mprobe(source, tag)
	if err != nil {
		return nil, status, err
	}
	count, err := mpi.CountOf[T](status)
	if err != nil {
		return nil, status, err
	}
	if count == mpi.Undefined {
		size, err := mpi.CountOf[byte](status)
		if err == nil {
			_, err = message.Mrecv(mpi.Slice(make([]byte, size)))
		}
		if err == nil {
			err = fmt.Errorf("the %d bytes from rank %d are no whole number of %v (%w)", size, status.Source, reflect.TypeFor[T](), mpi.ErrType)
		}
		return nil, status, err
	}
	got := room(reuse, count, nil)
	_, err = message.Mrecv(mpi.Slice(got))
	return got, status, err
}
