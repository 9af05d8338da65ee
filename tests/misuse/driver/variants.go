package driver

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi"
)

// A variant is a bad or odd value for one parameter.
type variant struct {
	label string
	make  func(*fixture) any
	// invalid says that no call may accept it.
	invalid bool
}

func odd(label string, value any) variant {
	return variant{label, func(*fixture) any { return value }, false}
}

func invalid(label string, value any) variant {
	return variant{label, func(*fixture) any { return value }, true}
}

var oddIntegers = []int{0, -1, -7, 1000, math.MaxInt32, math.MinInt32, 1 << 32, math.MaxInt, math.MinInt}

func (f *fixture) variants(name string, t reflect.Type) (variants []variant) {
	if k := f.kindOf(name, t); k != 0 {
		return f.handleVariants(k, t)
	}
	switch t.Kind() {
	case reflect.Int, reflect.Int64:
		for _, v := range oddIntegers {
			if f.sensible(name, v) {
				variants = append(variants, variant{fmt.Sprint(v), odd("", v).make, v == math.MinInt && guarded.MatchString(f.Name)})
			}
		}
	case reflect.String:
		variants = []variant{odd("empty", ""), invalid("with NUL", "a\x00b"), odd("long", strings.Repeat("x", 300)),
			odd("longer", strings.Repeat("x", 4000)), {"huge", func(*fixture) any { return strings.Repeat("x", 1<<20) }, !f.is("_set_name")}} // a name is cut short
	case reflect.Slice:
		variants = f.sliceVariants(t)
	case reflect.Func, reflect.Pointer, reflect.Interface:
		variants = []variant{odd("nil", nil)}
	}
	switch t {
	case reflect.TypeFor[mpi.Buffer]():
		return bufferVariants
	case reflect.TypeFor[mpi.Memory]():
		return []variant{odd("zero", nil), {"freed", func(*fixture) any {
			memory := must(mpi.AllocMem(8, mpi.InfoNull))
			check(mpi.FreeMem(memory))
			return memory
		}, true}}
	}
	return variants
}

// sensible leaves out the values that are valid, but wait for another process or fill the machine.
func (f *fixture) sensible(name string, v int) bool {
	switch {
	case name == "source" || name == "dest":
		return v != 0 && v != mpi.AnySource
	case f.is("File_preallocate|Win_allocate") && name == "size":
		return v < math.MaxInt32 || v == math.MaxInt && f.is("Win")
	}
	return true
}

func (f *fixture) sliceVariants(t reflect.Type) []variant {
	variants := []variant{odd("nil", nil), odd("empty", reflect.MakeSlice(t, 0, 0).Interface())}
	for _, v := range oddIntegers {
		switch t {
		case reflect.TypeFor[[]int]():
			variants = append(variants, variant{fmt.Sprint("of ", v), func(f *fixture) any { return slices.Repeat([]int{v}, len(f.good("", t).([]int))) }, false})
		case reflect.TypeFor[[][3]int]():
			variants = append(variants, odd(fmt.Sprint("to ", v), [][3]int{{0, v, 1}}), odd(fmt.Sprint("by ", v), [][3]int{{0, 0, v}}))
		}
	}
	return append(variants, odd("long", reflect.MakeSlice(t, 700, 700).Interface()))
}

var bufferVariants = []variant{
	odd("zero", nil),
	odd("in place", mpi.InPlace),
	odd("automatic", mpi.BufferAutomatic),
	odd("of strings", mpi.Slice([]string{"x"})),
	odd("at nil", mpi.Raw(nil, 1, mpi.Int64T)),
	{"empty", func(f *fixture) any { return mpi.Slice(f.words(0)) }, false},
	{"long", func(f *fixture) any { return mpi.Slice(f.words(6)) }, false},
	{"short", func(f *fixture) any { return mpi.SliceAs(f.words(1), 4, mpi.Int64T) }, false},
	{"of bytes", func(f *fixture) any { return mpi.SliceAs(f.words(1), 3, mpi.Byte) }, false},
	{"of -1", func(f *fixture) any { return mpi.SliceAs(f.words(1), -1, mpi.Int64T) }, false},
	{"of MaxInt", func(f *fixture) any { return mpi.SliceAs(f.words(1), math.MaxInt, mpi.Int64T) }, false},
	{"of no type", func(f *fixture) any { return mpi.SliceAs(f.words(1), 1, mpi.DatatypeNull) }, false},
	{"of a loose type", func(f *fixture) any {
		return mpi.SliceAs(f.words(1), 1, mpi.Datatype(made(mpi.Int64T.Contiguous(1))(f).Handle))
	}, false},
	{"of a freed type", func(f *fixture) any {
		return mpi.SliceAs(f.words(1), 1, mpi.Datatype(f.freed(libmpi.KindDatatype).Handle))
	}, false},
}

func (f *fixture) freed(k libmpi.Kind) object {
	o := f.handle(k, true)
	f.free(o)
	return o
}

func (f *fixture) handleVariants(k libmpi.Kind, t reflect.Type) []variant {
	fortran := strings.HasPrefix(f.Package, "mpif")
	// Only a live communicator, window or file is sure to be needed; a completed request is as good as null.
	needed := k <= libmpi.KindFile && t.Kind() != reflect.Pointer && !f.is("c2f|toint|Intercomm_create$|File_.et_errhandler")
	// Null has a name, and a Fortran-style handle is null once it is freed.
	named := f.is("_get_name")
	variants := []variant{
		{"null", func(*fixture) any { return object{kind: k} }, needed && !named},
		{"freed", func(f *fixture) any { return f.freed(k) }, needed && (!named || !fortran)},
		{"of another kind", func(f *fixture) any {
			if other := libmpi.KindGroup; k != other {
				return object{other, f.handle(other, false).Handle}
			}
			return f.handle(libmpi.KindInfo, false)
		}, needed},
	}
	switch k {
	case libmpi.KindComm:
		variants = append(variants, variant{"without a topology", func(f *fixture) any { return made(mpi.CommSelf.Dup())(f) }, false})
	case libmpi.KindWin:
		if f.is("Win_start") { // which waits for a post
			break
		}
		variants = append(variants, variant{"in no epoch", func(f *fixture) any {
			_, win, err := mpi.CommSelf.WinAllocate(64, 8, mpi.InfoNull)
			return keep(f, win, err)
		}, false})
	case libmpi.KindDatatype:
		variants = append(variants, variant{"not committed", func(f *fixture) any { return made(mpi.Int64T.Contiguous(2))(f) }, false},
			odd("of pairs", object{k, libmpi.Handle(mpi.DoubleInt)}))
	case libmpi.KindOp:
		variants = append(variants, odd("for pairs", object{k, libmpi.Handle(mpi.Minloc)}), odd("for windows", object{k, libmpi.Handle(mpi.NoOp)}),
			variant{"of a user", func(f *fixture) any { return made(mpi.OpCreate(func(_, _ [][3]byte) {}, true))(f) }, false})
	}
	if t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
		variants = append(variants, odd("nil", nil))
	} else if fortran {
		for _, number := range []int{-1, 5000, math.MaxInt} {
			variants = append(variants, variant{fmt.Sprint(number), odd("", number).make, needed})
		}
	}
	return variants
}
