package fortran

import (
	"strings"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
)

// Enough checks that arrays of the given lengths each hold count elements.
func Enough(procedure string, on libmpi.Handle, count int, lengths ...int) error {
	for _, length := range lengths {
		if count < 0 {
			return libmpi.Refuse(procedure, on, errs.ErrCount, "the count %d is negative", count)
		}
		if count > length {
			return libmpi.Refuse(procedure, on, errs.ErrArg, "an array has %d elements, and needs %d", length, count)
		}
	}
	return nil
}

// Get reads an argument that is passed by reference.
func Get[T any](from *T) (value T) {
	if from != nil {
		value = *from
	}
	return value
}

// Set stores an output.
func Set[T any](to *T, value T) {
	if to != nil {
		*to = value
	}
}

// Head returns the first n elements of an array that counts only on some ranks, or all if it has fewer.
func Head[T any](array []T, n int) []T { return array[:min(max(n, 0), len(array))] }

// Enums views integers as members of an enumeration.
func Enums[E ~int](values []int) []E { return *(*[]E)(unsafe.Pointer(&values)) }

// SetCodes stores an output array of error codes.
func SetCodes(to []int, codes []errs.Code) { copy(Enums[errs.Code](to), codes) }

// Index turns an index from 0 into one from 1.
func Index(index int) int {
	if index == libmpi.Undefined {
		return index
	}
	return index + 1
}

// SetIndices stores a count and that many indices from 1. Nil stands for MPI_UNDEFINED.
func SetIndices(count *int, to, indices []int) {
	if Set(count, len(indices)); indices == nil {
		Set(count, libmpi.Undefined)
	}
	for i, index := range indices {
		to[i] = Index(index)
	}
}

// NoLargeCounts fails for a datatype whose contents the ordinary Fortran form cannot hold.
func NoLargeCounts(procedure string, n int) error {
	if n == 0 {
		return nil
	}
	return libmpi.Refuse(procedure, libmpi.Handle{}, errs.ErrType, "the datatype has large counts; decode it with package mpi")
}

// ContentsFit fails for contents that the arrays of MPI_TYPE_GET_CONTENTS cannot hold.
func ContentsFit(largeCounts int, fit bool) error {
	const procedure = "MPI_Type_get_contents"
	if fit {
		return NoLargeCounts(procedure, largeCounts)
	}
	return libmpi.Refuse(procedure, libmpi.Handle{}, errs.ErrArg, "the arrays are shorter than the datatype's envelope asks for")
}

// Trim drops the blanks that Fortran pads strings with.
func Trim(s string) string { return strings.TrimRight(s, " ") }

// Strip drops the blanks around the key or value of an info object.
func Strip(s string) string { return strings.Trim(s, " ") }

// SetString stores at most length bytes of a string.
func SetString(to *string, s string, length int) { Set(to, s[:min(max(length, 0), len(s))]) }

// SetSizedString is SetString where the length goes in and the whole string's comes out. Zero asks for that only.
func SetSizedString(length *int, to *string, s string) {
	if Get(length) != 0 {
		SetString(to, s, *length)
	}
	Set(length, len(s))
}

// Argv returns the arguments of a command, which end at the first blank one.
func Argv(arguments []string) (argv []string) {
	for _, argument := range arguments {
		if Strip(argument) == "" {
			break
		}
		argv = append(argv, Strip(argument))
	}
	return argv
}

// Argvs is Argv for the first n of several commands.
func Argvs(commands [][]string, n int) (argvs [][]string) {
	for _, arguments := range Head(commands, n) {
		argvs = append(argvs, Argv(arguments))
	}
	return argvs
}

// Logical returns the bytes of a logical of the given size whose value is that of a bool.
func Logical(value bool, size int) []byte {
	bytes := make([]byte, min(max(size, 0), 16))
	if value && size > 0 {
		bytes[0] = 1
	}
	return bytes
}

// Truth reads the bytes of a logical.
func Truth(bytes []byte) bool { return strings.Trim(string(bytes), "\x00") != "" }
