package fortran

import (
	"reflect"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
)

// Sizeof returns the size in bytes of a number, or of the numbers in an array, given as it is or by a pointer.
func Sizeof(x any) (int, error) {
	switch t := elementOf(reflect.TypeOf(x)); {
	case t != nil && t.Kind() == reflect.String:
		return 1, nil
	case t != nil && reflect.Bool <= t.Kind() && t.Kind() <= reflect.Complex128:
		return int(t.Size()), nil
	}
	return 0, libmpi.Refuse("MPI_Sizeof", libmpi.Handle{}, errs.ErrArg, "a %T is no number, and no array of numbers", x)
}

// maxDepth is Fortran's limit on the rank of an array. It ends the walk through a type that holds itself.
const maxDepth = 15

// elementOf returns the type of the elements of a variable, or of one behind a pointer.
func elementOf(t reflect.Type) reflect.Type {
	if t != nil && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	for depth := 0; t != nil && depth < maxDepth && (t.Kind() == reflect.Slice || t.Kind() == reflect.Array); depth++ {
		t = t.Elem()
	}
	return t
}
