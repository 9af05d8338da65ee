package libmpi

import (
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/phase"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/typemap"
)

// goTypes maps each Go element type to its datatype. A small table in front of
// it answers in a few instructions.
var (
	goTypes     sync.Map // of reflect.Type to *goTypeEntry
	recentTypes [256]atomic.Pointer[goTypeEntry]
)

type goTypeEntry struct {
	descriptor uintptr
	size       int
	typ        *Datatype
	kind       reflect.Kind
	// A Buffer has at most maxSlack, and the tag of the bools in its elements, if there are any.
	maxSlack, tag int
	// element is set for slices and pointers that a Fortran-style call was given.
	element atomic.Pointer[goTypeEntry]
	// fitting is the predefined datatype that such a call last found right for them.
	fitting atomic.Pointer[Datatype]
}

// descriptorOf is the address that identifies the type of a value.
func descriptorOf(value any) uintptr { return *(*uintptr)(unsafe.Pointer(&value)) }

func recentType(descriptor uintptr) *atomic.Pointer[goTypeEntry] {
	return &recentTypes[uint8(descriptor>>5^descriptor>>13)]
}

// TypeFor returns the datatype of a Go type.
func TypeFor[T any]() *Datatype { return entryBehind((*T)(nil)).typ }

// entryBehind returns the entry of the type that a nil pointer points to. Naming a type
// that way costs one load, where reflection would cost a call.
func entryBehind(pointer any) *goTypeEntry {
	descriptor := descriptorOf(pointer)
	e := recentType(descriptor).Load()
	if e == nil || e.descriptor != descriptor {
		e = entryFor(reflect.TypeOf(pointer).Elem())
		recentType(descriptor).Store(e)
	}
	return e
}

func entryFor(t reflect.Type) *goTypeEntry {
	e, ok := goTypes.Load(t)
	if !ok {
		descriptor := descriptorOf(reflect.Zero(reflect.PointerTo(t)).Interface())
		made := &goTypeEntry{descriptor: descriptor, size: int(t.Size()), typ: derive(t), kind: t.Kind(), maxSlack: maxSlack}
		if made.typ.Fault == nil {
			made.tagBools(t)
		}
		e, _ = goTypes.LoadOrStore(t, made)
	}
	return e.(*goTypeEntry)
}

// TypeOf returns the datatype that Slice gives elements of type T.
func TypeOf[T any]() (Handle, error) {
	c := BeginConversion("TypeOf")
	var h Handle
	if t := c.CommittedType(TypeFor[T]()); t != nil {
		h.obj = &t.Object
	}
	return h, c.End()
}

// Elements is Slice for n values of a type that is known only at run time.
func Elements(address unsafe.Pointer, n int, element reflect.Type) Buffer {
	return entryFor(element).buffer(address, n, n)
}

func (e *goTypeEntry) buffer(address unsafe.Pointer, n, capacity int) Buffer {
	return Buffer{address, n, n*e.size | min((capacity-n)*e.size, e.maxSlack)<<roomBits | e.tag, e.typ}
}

// Pointee is the buffer of what a slice or a pointer refers to. at holds that, and
// pointer is a nil pointer to its type. For any other type, ok is false.
func Pointee(pointer any, at unsafe.Pointer) (b Buffer, ok bool) {
	e := entryBehind(pointer)
	if e.kind != reflect.Slice && e.kind != reflect.Pointer {
		return b, false
	}
	if e.element.Load() == nil {
		e.element.Store(entryFor(reflect.TypeOf(pointer).Elem().Elem()))
	}
	n, capacity := e.lengths(at)
	return e.element.Load().buffer(*(*unsafe.Pointer)(at), n, capacity), true
}

// lengths returns the length and the capacity of the slice, or the pointer, that at holds.
func (e *goTypeEntry) lengths(at unsafe.Pointer) (n, capacity int) {
	if e.kind == reflect.Slice {
		return len(*(*[]byte)(at)), cap(*(*[]byte)(at))
	}
	return int(BoolInt(*(*unsafe.Pointer)(at) != nil)), 1
}

// PointeeAs is Pointee and Retype, if number is that of the datatype of the last NoteFit.
func PointeeAs(pointer any, at unsafe.Pointer, count, number int) (b Buffer, ok bool) {
	descriptor := descriptorOf(pointer)
	e := recentType(descriptor).Load()
	if e == nil || e.descriptor != descriptor {
		return b, false
	}
	t := e.fitting.Load()
	if t == nil || t.Number != int64(number) {
		return b, false
	}
	n, capacity := e.lengths(at)
	b = e.element.Load().buffer(*(*unsafe.Pointer)(at), n, capacity)
	b.count, b.typ = count, t
	return b, true
}

// NoteFit spares later calls the checks that t has passed for b, which Pointee made, if they are sure to pass again.
func NoteFit(pointer any, b Buffer, t *Datatype) {
	e := entryBehind(pointer)
	if e.element.Load() != nil && t.Origin == Permanent && b.room() > 0 && CanHold(b, t) && phase.In(proc.Running) {
		e.fitting.Store(t)
	}
}

var basicTypes = map[reflect.Kind]string{
	reflect.Bool: "MPI_C_BOOL", reflect.Int: "MPI_INT64_T", reflect.Uint: "MPI_UINT64_T", reflect.Uintptr: "MPI_UINT64_T",
	reflect.Int8: "MPI_INT8_T", reflect.Int16: "MPI_INT16_T", reflect.Int32: "MPI_INT32_T", reflect.Int64: "MPI_INT64_T",
	reflect.Uint8: "MPI_UINT8_T", reflect.Uint16: "MPI_UINT16_T", reflect.Uint32: "MPI_UINT32_T", reflect.Uint64: "MPI_UINT64_T",
	reflect.Float32: "MPI_FLOAT", reflect.Float64: "MPI_DOUBLE",
	reflect.Complex64: "MPI_C_FLOAT_COMPLEX", reflect.Complex128: "MPI_C_DOUBLE_COMPLEX",
}

// pairTypes are for structs of a value and an int32, which MPI_MINLOC works on.
var pairTypes = map[reflect.Kind]string{
	reflect.Float32: "MPI_FLOAT_INT", reflect.Float64: "MPI_DOUBLE_INT", reflect.Int: "MPI_LONG_INT",
	reflect.Int64: "MPI_LONG_INT", reflect.Int32: "MPI_2INT", reflect.Int16: "MPI_SHORT_INT",
}

// derive picks a predefined datatype for t, or makes one that is built on first use.
func derive(t reflect.Type) *Datatype {
	name := basicTypes[t.Kind()]
	if t.Kind() == reflect.Struct && t.NumField() == 2 && t.Field(1).Type.Kind() == reflect.Int32 {
		name = pairTypes[t.Field(0).Type.Kind()]
	}
	if name != "" {
		return As[Datatype](predefined[name])
	}
	if where := findPointer(t); where != "" {
		return faultyType(errs.ErrType, "elements of type %v cannot be sent as they lie in memory: %s holds a pointer; "+
			"package value sends any Go value", t, where)
	}
	made := As[Datatype](NewObject(KindDatatype, 0, Permanent))
	made.GoType = t
	return made
}

// findPointer names a part of t that holds a pointer, if there is one.
func findPointer(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Array:
		return findPointer(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if where := findPointer(field.Type); where != "" {
				return fmt.Sprintf("field %s, as %s", field.Name, where)
			}
		}
	default:
		if basicTypes[t.Kind()] == "" {
			return "type " + t.String()
		}
	}
	return ""
}

// A Part is a run of elements within a datatype.
type Part struct {
	Offset, Count int
	Type          *Datatype
}

// partsOf lists the fields of a struct, or the one run of an array.
func partsOf(t reflect.Type) (parts []Part) {
	add := func(offset uintptr, t reflect.Type) {
		count := 1
		for ; t.Kind() == reflect.Array; t = t.Elem() {
			count *= t.Len()
		}
		if count > 0 && t.Size() > 0 {
			parts = append(parts, Part{int(offset), count, entryFor(t).typ})
		}
	}
	if t.Kind() == reflect.Array {
		add(0, t)
		return parts
	}
	for field := range t.Fields() {
		add(field.Offset, field.Type)
	}
	return parts
}

// build makes the library's datatype for a Go struct or array. It has the Go
// type's fields and size, so it matches a C struct of the same members.
func (t *Datatype) build() error {
	parts := partsOf(t.GoType)
	c := BeginInternal(&std.TypeCreateStruct)
	for _, p := range parts {
		c.CommittedType(p.Type)
	}
	initializing.Lock()
	defer initializing.Unlock()
	if c.Err == nil && t.State() == uninitialized {
		t.Raw = c.Compose(parts, 0, int(t.GoType.Size()))
	}
	if c.Err == nil && t.State() == uninitialized {
		c.FailWith(t.Describe())
		blocks := make([]typemap.Part, len(parts))
		for k, p := range parts {
			blocks[k] = p.Type.Map().Block(p.Offset, p.Count)
		}
		t.setMap(typemap.New(t.Extent, blocks...))
		Publish(&t.Object)
	}
	return c.EndInternal()
}

// Compose makes a committed datatype of parts, with the given lower bound and extent.
func (c *Call) Compose(parts []Part, lb, extent int) uintptr {
	if c.Err != nil {
		return 0
	}
	inner := BeginInternal(&std.TypeCreateStruct)
	inner.Word(0, len(parts))
	counts, offsets := Array[int32](inner, 1, len(parts)), Array[int](inner, 2, len(parts))
	types := inner.HandleArray(3, KindDatatype, len(parts))
	for k, p := range parts {
		if !FitsInt32(p.Count) {
			inner.tooWide(p.Count)
		}
		counts[k], offsets[k] = int32(p.Count), p.Offset
		types.Set(k, p.Type.Raw)
	}
	inner.OutHandle(4, KindDatatype)
	inner.Invoke()
	unsized := inner.GotRaw(4, KindDatatype)
	c.FailWith(inner.EndInternal())
	if c.Err != nil {
		return 0
	}
	raw := KindDatatype.Trim(uintptr(c.Ask(&std.TypeCreateResized, 1, unsized, uintptr(lb), uintptr(extent))[0]))
	c.FailWith(AskByRef(&std.TypeFree, unsized))
	if c.Err == nil {
		c.FailWith(AskByRef(&std.TypeCommit, raw))
	}
	return raw
}

// freeGoTypes frees the datatypes of Go types, which libraries would report as leaks.
// A later session builds them anew.
func freeGoTypes() {
	for _, e := range goTypes.Range {
		if t := e.(*goTypeEntry).typ; t.GoType != nil && t.Is(KindDatatype) {
			_ = AskByRef(&std.TypeFree, t.Raw)
			Retire(&t.Object)
			t.SetState(uninitialized)
		}
	}
}

// MismatchedWidth reports whether b, as Slice made it, holds numbers of another
// width than those of a datatype: Go's int is twice as wide as MPI_INTEGER.
// Bytes may stand for anything.
func MismatchedWidth(b Buffer, h Handle) bool {
	if b.typ == nil || h.obj == &b.typ.Object || b.typ.Fault != nil {
		return false
	}
	if h.obj == nil || h.obj.Kind != KindDatatype || b.typ.mapIfRunning() == nil || As[Datatype](h.obj).mapIfRunning() == nil {
		return false
	}
	const numbers = Integers | Floats | Logicals
	have, want := b.typ.Basic, As[Datatype](h.obj).Basic
	return have != nil && want != nil && have.Family&numbers != 0 && want.Family&numbers != 0 &&
		have.Size != want.Size && (have.Size > 1 || have.Family == Logicals) && (want.Size > 1 || want.Family == Logicals)
}

// TypeOfGo returns the datatype of a Go type.
func TypeOfGo(t reflect.Type) *Datatype { return entryFor(t).typ }

// ComposeForCall is Compose for a datatype that is freed when the call ends. It has only a handle and an extent.
func (c *Call) ComposeForCall(parts []Part, extent int) *Datatype {
	raw := c.Compose(parts, 0, extent)
	if c.Err == nil {
		c.Defer(func() { _ = AskByRef(&std.TypeFree, raw) })
	}
	return &Datatype{Object: Object{Raw: raw}, Extent: extent}
}

// BasicOf returns the predefined datatype of a block that [typemap.Map.Head] has given.
func BasicOf(block typemap.Part) *Datatype {
	return As[Datatype](Lookup(KindDatatype, block.Of.Handle))
}
