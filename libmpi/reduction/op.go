package reduction

import (
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/phase"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/tokens"
)

// C gives a user's function no argument of its own to say which closure is meant.
// So each operation reduces under private aliases of the datatypes that it is used
// with, and the one C entry finds the closure by the datatype that it is handed.
type op struct {
	libmpi.Object
	Reduction
	// refs counts the user's handle and the calls and requests that use the aliases.
	refs    atomic.Int32
	mutex   sync.Mutex
	aliases atomic.Pointer[[]*alias]
	// unfreed says that the user has freed the handle, and the library has yet to.
	unfreed bool
	// unref is the method release, bound once so that a call need not allocate it.
	unref func()
}

type alias struct {
	raw uintptr
	of  *libmpi.Datatype
	op  *op
}

// aliases is keyed by the library's handle.
var aliases tokens.Table[*alias]

// latestAlias spares the table for a run of reductions with one operation.
var latestAlias atomic.Pointer[alias]

func aliasNamed(raw uintptr) *alias {
	a := latestAlias.Load()
	if a == nil || a.raw != raw {
		a, _ = aliases.Get(raw)
		latestAlias.Store(a)
	}
	return a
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

var procOpCreate = proc.Proc{Name: "MPI_Op_create", Large: "MPI_Op_create_c"}

// OpCreate makes an operation of a Reduction.
func OpCreate[H libmpi.AnyHandle](r Reduction, commute bool) (h H, err error) {
	c := libmpi.Begin(&procOpCreate)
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
		o.Reduction, o.unref = r, o.release
		o.refs.Store(1)
		o.aliases.Store(new([]*alias))
		libmpi.Publish(&o.Object)
		h = H(o.Handle())
	}
	return h, c.End()
}

var onReduce = libmpi.NewCallback(reduceForLibrary)

func init() {
	libmpi.KindOp.Implement(libmpi.Hooks{New: libmpi.Allocate[op], Discard: func(o *libmpi.Object) { libmpi.As[op](o).release() }})
	libmpi.CountCallbacks(aliases.Len)
}

func reduceForLibrary(_ *libmpi.Frame, args *libmpi.CallbackArgs) error {
	count, raw := int(*libmpi.PointerTo[int32](args[2])), uintptr(*libmpi.PointerTo[int32](args[3]))
	if procOpCreate.LargeAddress.Load() != 0 {
		count = *libmpi.PointerTo[int](args[2])
	}
	if !libmpi.KindDatatype.Narrow() {
		raw = *libmpi.PointerTo[uintptr](args[3])
	}
	if count == 0 {
		return nil
	}
	a := aliasNamed(raw)
	if a == nil {
		panic("mpi: an operation made in Go can be used only in calls from Go")
	}
	in, inout, t := unsafe.Pointer(libmpi.PointerTo[byte](args[0])), unsafe.Pointer(libmpi.PointerTo[byte](args[1])), a.of
	// The library's own buffers end with the last element's data, before its padding.
	padded := int(libmpi.BoolInt(count > 0 && t.TrueLB+t.TrueExtent < t.Extent))
	bytes := (count - padded) * t.Extent
	if bytes > 0 {
		a.op.apply(in, inout, bytes, count-padded, t.Handle())
	}
	if padded == 1 {
		a.applyToCopy(unsafe.Add(in, bytes), unsafe.Add(inout, bytes))
	}
	return nil
}

func (a *alias) applyToCopy(in, inout unsafe.Pointer) {
	t := a.of
	words := (t.Extent + 7) / 8
	room := spareWords.Get().(*[]uint64)
	defer spareWords.Put(room)
	if len(*room) < 2*words {
		*room = make([]uint64, 2*words)
	}
	x, y := unsafe.Pointer(&(*room)[0]), unsafe.Pointer(&(*room)[words])
	data := func(p unsafe.Pointer) []byte { return unsafe.Slice((*byte)(p), t.TrueExtent) }
	copy(data(x), data(in))
	copy(data(y), data(inout))
	a.op.apply(x, y, t.Extent, 1, t.Handle())
	copy(data(inout), data(y))
}

var spareWords = sync.Pool{New: func() any { return new([]uint64) }}

// aliasOf returns the operation's own datatype for t.
func aliasOf(c *libmpi.Call, o *op, t *libmpi.Datatype) uintptr {
	find := func() *alias {
		for _, a := range *o.aliases.Load() {
			if a.of == t {
				return a
			}
		}
		return nil
	}
	if a := find(); a != nil {
		return a.raw
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if a := find(); a != nil {
		return a.raw
	}
	// A type made by the user may hold any number of elements.
	named := t.Origin == libmpi.Permanent && t.Basic != nil || t.GoType != nil
	if o.strict != nil && named && c.CommittedType(o.strict) != nil && !consistsOf(t, o.strict) ||
		t.TrueLB != 0 || t.TrueExtent > t.Extent || t.Extent%int(o.element.Size()) != 0 {
		c.Fail(errs.ErrType, "the operation works on elements of type %v, and the buffer holds others", o.element)
	}
	a := &alias{raw: c.Compose([]libmpi.Part{{Count: 1, Type: t}}, 0, t.Extent), of: t, op: o}
	if c.Err == nil {
		aliases.Put(a.raw, a)
		o.aliases.Store(new(append(o.liveAliases(), a)))
	}
	return a.raw
}

// consistsOf reports whether t is an element type, or a run of it.
func consistsOf(t *libmpi.Datatype, element *libmpi.Datatype) bool {
	if t.GoType != nil && t.GoType.Kind() == reflect.Array && consistsOf(libmpi.TypeOfGo(t.GoType.Elem()), element) {
		return true
	}
	return libmpi.Alike(t, element) || t.Gapless() && libmpi.Alike(t.Basic, element)
}

// liveAliases returns a copy of the aliases, less those that no call can use again.
func (o *op) liveAliases() (live []*alias) {
	for _, a := range *o.aliases.Load() {
		// Two references are the user's and this call's.
		if a.of.State() == libmpi.Freed && o.refs.Load() <= 2 {
			a.free()
		} else {
			live = append(live, a)
		}
	}
	return live
}

func (a *alias) free() {
	aliases.Drop(a.raw)
	latestAlias.CompareAndSwap(a, nil)
	if phase.In(proc.Running) {
		_ = libmpi.AskByRef(&libmpi.ProcTypeFree, a.raw)
	}
}

func (o *op) release() {
	if o.apply != nil && o.refs.Add(-1) == 0 {
		for _, a := range *o.aliases.Swap(new([]*alias)) {
			a.free()
		}
		if o.unfreed && phase.In(proc.Running) {
			_ = libmpi.AskByRef(&procOpFree, o.Raw)
		}
	}
}

var procOpFree = proc.Proc{Name: "MPI_Op_free"}

// InvokeOpFree is InvokeFree for an operation. One that a request uses is freed
// with that request, since Open MPI's persistent collectives keep no reference.
func InvokeOpFree(c *libmpi.Call) bool {
	if c.Err != nil || c.Subject.Origin != libmpi.Owned || libmpi.As[op](c.Subject).refs.Load() <= 1 || !libmpi.SetFreeing(c.Subject, true) {
		return c.InvokeFree()
	}
	libmpi.As[op](c.Subject).unfreed = true
	libmpi.Retire(c.Subject)
	return true
}

// Families gives the datatypes that each predefined operation applies to.
var Families = func() (families [64]libmpi.Family) {
	for names, f := range map[[3]string]libmpi.Family{
		{"MPI_MAX", "MPI_MIN"}:              libmpi.Integers | libmpi.Floats,
		{"MPI_SUM", "MPI_PROD"}:             libmpi.Integers | libmpi.Floats | libmpi.Complexes,
		{"MPI_LAND", "MPI_LOR", "MPI_LXOR"}: libmpi.Integers | libmpi.Logicals,
		{"MPI_BAND", "MPI_BOR", "MPI_BXOR"}: libmpi.Integers | libmpi.RawBytes,
		{"MPI_MINLOC", "MPI_MAXLOC"}:        libmpi.Pairs,
	} {
		for _, name := range names {
			if name != "" {
				families[libmpi.PredefinedObject(name).Number] = f
			}
		}
	}
	return families
}()

// Pass passes a datatype and an operation on it. A predefined operation
// works on the numbers within arrays and structs too: counts are then scaled.
func Pass(c *libmpi.Call, i int, h libmpi.Handle, t *libmpi.Datatype, count int) (scale int) {
	o := c.Usable(libmpi.KindOp, h)
	if o == nil || c.Err != nil {
		return 1
	}
	c.Arg[i], c.Arg[i+1] = t.Raw, o.Raw
	switch {
	case o.Origin == libmpi.Owned && libmpi.As[op](o).apply != nil:
		own := libmpi.As[op](o)
		own.refs.Add(1)
		c.Pins.HoldUntil(own.unref)
		if count > 0 {
			c.Arg[i] = aliasOf(c, own, t)
		}
	case o.Origin != libmpi.Permanent, t.Basic == t && t.Family&Families[o.Number] != 0:
	case t.Gapless() && t.Basic.Family&Families[o.Number] != 0:
		c.Arg[i] = t.Basic.Raw
		return max(t.Size/t.Basic.Size, 1)
	case t.Gapless() && t.Basic == libmpi.TwoInts && Families[o.Number]&libmpi.Integers != 0:
		// A struct of two int32 is a pair to MPI_MINLOC, and two numbers to the others.
		c.Arg[i] = libmpi.PredefinedObject("MPI_INT").Raw
		return max(t.Size/4, 1)
	case count == 0 && Families[o.Number]&libmpi.Integers != 0:
		// An empty buffer has no type of its own to speak of.
		c.Arg[i] = libmpi.PredefinedObject("MPI_INT").Raw
	case t.Origin != libmpi.Borrowed:
		Refuse(c, o)
	}
	return 1
}

// Refuse fails a call whose predefined operation does not suit its datatype.
func Refuse(c *libmpi.Call, o *libmpi.Object) {
	if Families[o.Number] == libmpi.Pairs {
		c.Fail(errs.ErrOp, "%s needs pairs, such as a struct of a number and an int32 (not an int)", libmpi.PredefinedName(o))
	} else {
		c.Fail(errs.ErrOp, "%s does not apply to this datatype", libmpi.PredefinedName(o))
	}
}
