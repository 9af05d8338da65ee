package fortran

import (
	"reflect"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
)

// Sizeof returns the size in bytes of a number, or of the numbers in an array, given as it is or by a pointer.
func Sizeof(x any) (int, error) {
	t := reflect.TypeOf(x)
	for depth := 0; t != nil && depth < maxDepth && isContainer(t); depth++ {
		t = t.Elem()
	}
	switch {
	case t != nil && t.Kind() == reflect.String:
		return 1, nil
	case t != nil && reflect.Bool <= t.Kind() && t.Kind() <= reflect.Complex128:
		return int(t.Size()), nil
	}
	return 0, libmpi.Refuse("MPI_Sizeof", libmpi.Handle{}, errs.ErrArg, "a %T is no number, and no array of numbers", x)
}

// maxDepth is Fortran's limit on the rank of an array, and one for a pointer. It ends the walk through a type that holds itself.
const maxDepth = 16

func isContainer(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Array
}
