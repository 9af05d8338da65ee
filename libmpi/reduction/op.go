package reduction

import (
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/bools"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/phase"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
)

// An op is an operation that a program has made.
type op struct {
	libmpi.Object
	Reduction
	// refs counts the user's handle and the aliases.
	refs    atomic.Int32
	aliases atomic.Pointer[[]*alias]
	// unfreed says that the user has freed the handle, and the library has yet to.
	unfreed bool
	bools   *bools.Layout
	// copies holds the memory that the closure works in.
	copies sync.Pool
}

// A Reduction is a user's function on slices of one element type.
type Reduction struct {
	element reflect.Type
	apply   func(in, inout unsafe.Pointer, bytes, count int, datatype libmpi.Handle)
	// strict refuses predefined and Go datatypes other than the element type's.
	strict *libmpi.Datatype
}

// Reduce makes a Reduction that combines the elements of in into those of inout.
func Reduce[T any](combine func(in, inout []T)) Reduction {
	if combine == nil {
		return Reduction{}
	}
	r := ReduceCounted(func(in, inout []T, _ int, _ libmpi.Handle) { combine(in, inout) })
	r.strict = libmpi.TypeFor[T]()
	return r
}

// ReduceCounted is Reduce for a function that is also told the count and the datatype.
func ReduceCounted[T any](combine func(in, inout []T, count int, datatype libmpi.Handle)) Reduction {
	size := int(reflect.TypeFor[T]().Size())
	return Reduction{element: reflect.TypeFor[T](), apply: func(in, inout unsafe.Pointer, bytes, count int, datatype libmpi.Handle) {
		combine(unsafe.Slice((*T)(in), bytes/size), unsafe.Slice((*T)(inout), bytes/size), count, datatype)
	}}
}

// OpCreate makes an operation of a Reduction.
func OpCreate[H libmpi.AnyHandle](r Reduction, commute bool) (h H, err error) {
	c := libmpi.Begin(&std.OpCreate)
	c.Function(r.apply != nil)
	if c.Err == nil {
		if fault := libmpi.TypeOfGo(r.element).Fault; fault != nil {
			c.FailWith(fault.Err())
		} else if r.element.Size() == 0 {
			c.Fail(errs.ErrType, "elements of type %v are empty", r.element)
		}
	}
	c.PreferLarge()
	c.Arg[0] = onReduce.Entry()
	c.Bool(1, commute)
	c.OutHandle(2, libmpi.KindOp)
	if c.Invoke() {
		o := libmpi.As[op](libmpi.NewObject(libmpi.KindOp, c.GotRaw(2, libmpi.KindOp), libmpi.Owned))
		o.Reduction, o.bools = r, bools.LayoutOf(r.element)
		o.copies.New = func() any { return new(copies) }
		o.refs.Store(1)
		o.aliases.Store(new([]*alias))
		libmpi.Publish(&o.Object)
		h = H(o.Handle())
	}
	return h, c.End()
}

func init() {
	libmpi.KindOp.Implement(libmpi.Hooks{New: libmpi.Allocate[op], Discard: func(o *libmpi.Object) {
		dropAliasesOfOp(o)
		libmpi.As[op](o).release()
	}})
	libmpi.KindDatatype.BeforeFree(dropAliasesOfType)
	libmpi.CountCallbacks(aliases.Len)
}

func (o *op) release() {
	if o.apply != nil && o.refs.Add(-1) == 0 && o.unfreed && phase.In(proc.Running) {
		_ = libmpi.AskByRef(&std.OpFree, o.Raw)
	}
}

// InvokeOpFree is InvokeFree for an operation. One that a call or a request uses is freed
// after that, since Open MPI's collectives keep no reference.
func InvokeOpFree(c *libmpi.Call) bool {
	if c.Err != nil || c.Subject.Origin != libmpi.Owned {
		return c.InvokeFree()
	}
	o := libmpi.As[op](c.Subject)
	dropAliasesOfOp(c.Subject)
	if o.refs.Load() <= 1 || !libmpi.SetFreeing(c.Subject, true) {
		return c.InvokeFree()
	}
	o.unfreed = true
	libmpi.Retire(c.Subject)
	return true
}
