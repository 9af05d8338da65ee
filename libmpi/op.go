package libmpi

import (
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"
)

// C gives a user's function no argument of its own to say which closure is meant.
// So each operation reduces under private aliases of the datatypes that it is used
// with, and the one C entry finds the closure by the datatype that it is handed.
type op struct {
	Object
	Reduction
	// refs counts the user's handle and the calls and requests that use the aliases.
	refs    atomic.Int32
	mutex   sync.Mutex
	aliases atomic.Pointer[[]*alias]
	// unfreed says that the user has freed the handle, and the library has yet to.
	unfreed bool
}

type alias struct {
	raw uintptr
	of  *datatype
	op  *op
}

// aliases is keyed by the library's handle.
var aliases tokens[*alias]

// latestAlias spares the table for a run of reductions with one operation.
var latestAlias atomic.Pointer[alias]

func aliasNamed(raw uintptr) *alias {
	a := latestAlias.Load()
	if a == nil || a.raw != raw {
		a, _ = aliases.get(raw)
		latestAlias.Store(a)
	}
	return a
}

// A Reduction is a user's function on slices of one element type.
type Reduction struct {
	element reflect.Type
	apply   func(in, inout unsafe.Pointer, bytes, count int, datatype Handle)
	// strict refuses predefined and Go datatypes other than the element type's.
	strict *datatype
}

// Reduce makes a Reduction that combines the elements of in into those of inout.
func Reduce[T any](combine func(in, inout []T)) Reduction {
	if combine == nil {
		return Reduction{}
	}
	r := ReduceCounted(func(in, inout []T, _ int, _ Handle) { combine(in, inout) })
	r.strict = typeFor[T]()
	return r
}

// ReduceCounted is Reduce for a function that is also told the count and the datatype.
func ReduceCounted[T any](combine func(in, inout []T, count int, datatype Handle)) Reduction {
	size := int(reflect.TypeFor[T]().Size())
	return Reduction{element: reflect.TypeFor[T](), apply: func(in, inout unsafe.Pointer, bytes, count int, datatype Handle) {
		combine(unsafe.Slice((*T)(in), bytes/size), unsafe.Slice((*T)(inout), bytes/size), count, datatype)
	}}
}

var procOpCreate = Proc{Name: "MPI_Op_create", Large: "MPI_Op_create_c"}

// OpCreate makes an operation of a Reduction.
func OpCreate[H AnyHandle](r Reduction, commute bool) (h H, err error) {
	c := Begin(&procOpCreate)
	if c.Function(r.apply != nil); c.err == nil {
		if fault := entryFor(r.element).typ.fault; fault != nil {
			c.failWith(fault)
		} else if r.element.Size() == 0 {
			c.Fail(ErrType, "elements of type %v are empty", r.element)
		}
	}
	c.PreferLarge()
	c.arg[0] = onReduce.entry()
	c.Bool(1, commute)
	c.OutHandle(2, KindOp)
	if c.Invoke() {
		o := as[op](newObject(KindOp, c.gotRaw(2, KindOp), owned))
		o.Reduction = r
		o.refs.Store(1)
		o.aliases.Store(new([]*alias))
		publish(&o.Object)
		h = H{&o.Object}
	}
	return h, c.End()
}

func init() { callbacks[onReduce] = reduceForLibrary }

func reduceForLibrary(_ *frame, args *callbackArgs) error {
	count, raw := int(*foreign[int32](args[2])), uintptr(*foreign[int32](args[3]))
	if procOpCreate.largeFn.Load() != 0 {
		count = *foreign[int](args[2])
	}
	if !kinds[KindDatatype].narrow {
		raw = *foreign[uintptr](args[3])
	}
	if count == 0 {
		return nil
	}
	a := aliasNamed(raw)
	if a == nil {
		panic("mpi: an operation made in Go can be used only in calls from Go")
	}
	in, inout, t := unsafe.Pointer(foreign[byte](args[0])), unsafe.Pointer(foreign[byte](args[1])), a.of
	// The library's own buffers end with the last element's data, before its padding.
	padded := int(boolInt(count > 0 && t.trueLB+t.trueExtent < t.extent))
	bytes := (count - padded) * t.extent
	if bytes > 0 {
		a.op.apply(in, inout, bytes, count-padded, Handle{&t.Object})
	}
	if padded == 1 {
		a.applyToCopy(unsafe.Add(in, bytes), unsafe.Add(inout, bytes))
	}
	return nil
}

func (a *alias) applyToCopy(in, inout unsafe.Pointer) {
	t := a.of
	words := (t.extent + 7) / 8
	room := spareWords.Get().(*[]uint64)
	defer spareWords.Put(room)
	if len(*room) < 2*words {
		*room = make([]uint64, 2*words)
	}
	x, y := unsafe.Pointer(&(*room)[0]), unsafe.Pointer(&(*room)[words])
	data := func(p unsafe.Pointer) []byte { return unsafe.Slice((*byte)(p), t.trueExtent) }
	copy(data(x), data(in))
	copy(data(y), data(inout))
	a.op.apply(x, y, t.extent, 1, Handle{&t.Object})
	copy(data(inout), data(y))
}

var spareWords = sync.Pool{New: func() any { return new([]uint64) }}

// aliasOf returns the operation's own datatype for t.
func (c *Call) aliasOf(o *op, t *datatype) uintptr {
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
	named := t.origin == permanent && t.basic != nil || t.goType != nil
	if o.strict != nil && named && c.committed(o.strict) != nil && !t.consistsOf(o.strict) ||
		t.trueLB != 0 || t.trueExtent > t.extent || t.extent%int(o.element.Size()) != 0 {
		c.Fail(ErrType, "the operation works on elements of type %v, and the buffer holds others", o.element)
	}
	a := &alias{raw: c.compose([]part{{0, 1, t}}, 0, t.extent), of: t, op: o}
	if c.err == nil {
		aliases.put(a.raw, a)
		o.aliases.Store(new(append(o.liveAliases(), a)))
	}
	return a.raw
}

// consistsOf reports whether t is an element type, or a run of it.
func (t *datatype) consistsOf(element *datatype) bool {
	if t.goType != nil && t.goType.Kind() == reflect.Array && entryFor(t.goType.Elem()).typ.consistsOf(element) {
		return true
	}
	return alike(t, element) || t.gapless() && alike(t.basic, element)
}

// liveAliases returns a copy of the aliases, less those that no call can use again.
func (o *op) liveAliases() (live []*alias) {
	for _, a := range *o.aliases.Load() {
		// Two references are the user's and this call's.
		if a.of.load() == freed && o.refs.Load() <= 2 {
			a.free()
		} else {
			live = append(live, a)
		}
	}
	return live
}

func (a *alias) free() {
	aliases.drop(a.raw)
	latestAlias.CompareAndSwap(a, nil)
	if Running.current() {
		_ = askByRef(&procTypeFree, a.raw)
	}
}

func (o *op) release() {
	if o != nil && o.apply != nil && o.refs.Add(-1) == 0 {
		for _, a := range *o.aliases.Swap(new([]*alias)) {
			a.free()
		}
		if o.unfreed && Running.current() {
			_ = askByRef(&procOpFree, o.raw)
		}
	}
}

var procOpFree = Proc{Name: "MPI_Op_free"}

// InvokeOpFree is InvokeFree for an operation. One that a request uses is freed
// with that request, since Open MPI's persistent collectives keep no reference.
func (c *Call) InvokeOpFree() bool {
	o := as[op](c.on)
	if c.err != nil || o.refs.Load() <= 1 || !setFreeing(c.on, true) {
		return c.InvokeFree()
	}
	o.unfreed = true
	retire(c.on)
	return true
}

// opFamilies gives the datatypes that each predefined operation applies to.
var opFamilies = func() (families [64]family) {
	for names, f := range map[[3]string]family{
		{"MPI_MAX", "MPI_MIN"}:              integers | floats,
		{"MPI_SUM", "MPI_PROD"}:             integers | floats | complexes,
		{"MPI_LAND", "MPI_LOR", "MPI_LXOR"}: integers | logicals,
		{"MPI_BAND", "MPI_BOR", "MPI_BXOR"}: integers | rawBytes,
		{"MPI_MINLOC", "MPI_MAXLOC"}:        pairs,
	} {
		for _, name := range names {
			if name != "" {
				families[predefined[name].number] = f
			}
		}
	}
	return families
}()

var twoInts = as[datatype](predefined["MPI_2INT"])

// operation passes a datatype and an operation on it. A predefined operation
// works on the numbers within arrays and structs too: counts are then scaled.
func (c *Call) operation(i int, h Handle, t *datatype, count int) (scale int) {
	o := as[op](c.usable(KindOp, h))
	if o == nil || c.err != nil {
		return 1
	}
	c.arg[i], c.arg[i+1] = t.raw, o.raw
	switch {
	case o.apply != nil:
		o.refs.Add(1)
		c.untidy, c.op = true, o
		if count > 0 {
			c.arg[i] = c.aliasOf(o, t)
		}
	case o.origin != permanent, t.basic == t && t.family&opFamilies[o.number] != 0:
	case t.gapless() && t.basic.family&opFamilies[o.number] != 0:
		c.arg[i] = t.basic.raw
		return max(t.size/t.basic.size, 1)
	case t.gapless() && t.basic == twoInts && opFamilies[o.number]&integers != 0:
		// A struct of two int32 is a pair to MPI_MINLOC, and two numbers to the others.
		c.arg[i] = predefined["MPI_INT"].raw
		return max(t.size/4, 1)
	case count == 0 && opFamilies[o.number]&integers != 0:
		// An empty buffer has no type of its own to speak of.
		c.arg[i] = predefined["MPI_INT"].raw
	case t.origin != borrowed:
		c.refuseOperation(&o.Object)
	}
	return 1
}

// refuseOperation fails a call whose predefined operation does not suit its datatype.
func (c *Call) refuseOperation(o *Object) {
	if opFamilies[o.number] == pairs {
		c.Fail(ErrOp, "%s needs pairs, such as a struct of a number and an int32 (not an int)", predefinedNames[o])
	} else {
		c.Fail(ErrOp, "%s does not apply to this datatype", predefinedNames[o])
	}
}
