package libmpi

import (
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"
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
	typ        *datatype
	kind       reflect.Kind
	// element is set for slices and pointers that a Fortran-style call was given.
	element atomic.Pointer[goTypeEntry]
}

// descriptorOf is the address that identifies the type of a value.
func descriptorOf(value any) uintptr { return *(*uintptr)(unsafe.Pointer(&value)) }

func recentType(descriptor uintptr) *atomic.Pointer[goTypeEntry] {
	return &recentTypes[uint8(descriptor>>5^descriptor>>13)]
}

func typeFor[T any]() *datatype { return entryBehind((*T)(nil)).typ }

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
		e, _ = goTypes.LoadOrStore(t, &goTypeEntry{descriptor: descriptor, size: int(t.Size()), typ: derive(t), kind: t.Kind()})
	}
	return e.(*goTypeEntry)
}

// TypeOf returns the datatype that Slice gives elements of type T.
func TypeOf[T any]() (Handle, error) {
	c := converting("TypeOf")
	var h Handle
	if t := c.committed(typeFor[T]()); t != nil {
		h.obj = &t.Object
	}
	return h, c.End()
}

// Elements is Slice for n values of a type that is known only at run time.
func Elements(address unsafe.Pointer, n int, element reflect.Type) Buffer {
	return entryFor(element).buffer(address, n, n)
}

func (e *goTypeEntry) buffer(address unsafe.Pointer, n, capacity int) Buffer {
	return Buffer{address, n, n*e.size | min((capacity-n)*e.size, maxSlack)<<roomBits, e.typ}
}

// Pointee is the buffer of what a slice or a pointer refers to. at holds that, and
// pointer is a nil pointer to its type. For any other type, ok is false.
func Pointee(pointer any, at unsafe.Pointer) (b Buffer, ok bool) {
	e := entryBehind(pointer)
	if e.kind != reflect.Slice && e.kind != reflect.Pointer {
		return b, false
	}
	element := e.element.Load()
	if element == nil {
		element = entryFor(reflect.TypeOf(pointer).Elem().Elem())
		e.element.Store(element)
	}
	address := *(*unsafe.Pointer)(at)
	if e.kind == reflect.Slice {
		header := *(*[]byte)(at)
		return element.buffer(address, len(header), cap(header)), true
	}
	return element.buffer(address, int(boolInt(address != nil)), 1), true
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
func derive(t reflect.Type) *datatype {
	name := basicTypes[t.Kind()]
	if t.Kind() == reflect.Struct && t.NumField() == 2 && t.Field(1).Type.Kind() == reflect.Int32 {
		name = pairTypes[t.Field(0).Type.Kind()]
	}
	if name != "" {
		return as[datatype](predefined[name])
	}
	if where := findPointer(t); where != "" {
		return faultyType(ErrType, "elements of type %v cannot be sent as they lie in memory: %s holds a pointer; "+
			"package value sends any Go value", t, where)
	}
	made := as[datatype](newObject(KindDatatype, 0, permanent))
	made.goType = t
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

var (
	procTypeStruct  = Proc{Name: "MPI_Type_create_struct"}
	procTypeResized = Proc{Name: "MPI_Type_create_resized"}
)

// A part is a run of elements within a datatype.
type part struct {
	offset, count int
	typ           *datatype
}

// partsOf lists the fields of a struct, or the one run of an array.
func partsOf(t reflect.Type) (parts []part) {
	add := func(offset uintptr, t reflect.Type) {
		count := 1
		for ; t.Kind() == reflect.Array; t = t.Elem() {
			count *= t.Len()
		}
		if count > 0 && t.Size() > 0 {
			parts = append(parts, part{int(offset), count, entryFor(t).typ})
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
func (t *datatype) build() error {
	parts := partsOf(t.goType)
	c := open(&procTypeStruct)
	for _, p := range parts {
		c.committed(p.typ)
	}
	awakening.Lock()
	defer awakening.Unlock()
	if c.err == nil && t.load() == dormant {
		t.raw = c.compose(parts, 0, int(t.goType.Size()))
		t.summarize(parts)
	}
	if c.err == nil && t.load() == dormant {
		c.failWith(t.describe())
		publish(&t.Object)
	}
	return c.close()
}

// summarize records what the parts of a struct have in common.
func (t *datatype) summarize(parts []part) {
	for k, p := range parts {
		switch {
		case k == 0, p.typ.basic == t.basic:
			t.basic = p.typ.basic
		case isInt32(t.basic) && isInt32(p.typ.basic):
			t.basic = int32Type
		default:
			t.mixed = true
		}
		t.mixed, t.paired = t.mixed || p.typ.mixed, t.paired || p.typ.paired
	}
	if t.mixed {
		t.basic = nil
	}
}

var int32Type = as[datatype](predefined["MPI_INT32_T"])

func isInt32(basic *datatype) bool { return basic == int32Type || basic == twoInts }

// GotStruct reads a new datatype that is made of the given ones.
func (c *Call) GotStruct(i int, types []Handle) Handle {
	parts := make([]part, len(types))
	for k, h := range types {
		parts[k].typ = as[datatype](h.obj)
	}
	h := c.GotHandle(i, KindDatatype)
	if h.obj != nil && h.obj.origin == owned {
		as[datatype](h.obj).summarize(parts)
	}
	return h
}

// compose makes a committed datatype of parts, with the given lower bound and extent.
func (c *Call) compose(parts []part, lb, extent int) uintptr {
	if c.err != nil {
		return 0
	}
	inner := open(&procTypeStruct)
	inner.Word(0, len(parts))
	counts, offsets := array[int32](inner, 1, len(parts)), array[int](inner, 2, len(parts))
	types := inner.handleArray(3, KindDatatype, len(parts))
	for k, p := range parts {
		if !fitsInt32(p.count) {
			inner.tooWide(p.count)
		}
		counts[k], offsets[k] = int32(p.count), p.offset
		types.set(k, p.typ.raw)
	}
	inner.OutHandle(4, KindDatatype)
	inner.Invoke()
	unsized := inner.gotRaw(4, KindDatatype)
	if c.failWith(inner.close()); c.err != nil {
		return 0
	}
	raw := KindDatatype.trim(uintptr(c.ask(&procTypeResized, 1, unsized, uintptr(lb), uintptr(extent))[0]))
	c.failWith(askByRef(&procTypeFree, unsized))
	if c.err == nil {
		c.failWith(askByRef(&procTypeCommit, raw))
	}
	return raw
}

// freeGoTypes frees the datatypes of Go types, which libraries would report as leaks.
// A later session builds them anew.
func freeGoTypes() {
	for _, e := range goTypes.Range {
		if t := e.(*goTypeEntry).typ; t.goType != nil && t.is(KindDatatype) {
			_ = askByRef(&procTypeFree, t.raw)
			retire(&t.Object)
			t.store(dormant)
		}
	}
}

// MismatchedWidth reports whether b, as Slice made it, holds numbers of another
// width than those of a datatype: Go's int is twice as wide as MPI_INTEGER.
// Bytes may stand for anything.
func MismatchedWidth(b Buffer, h Handle) bool {
	if b.typ == nil || h.obj == &b.typ.Object || b.typ.fault != nil {
		return false
	}
	if !b.typ.is(KindDatatype) || !h.obj.is(KindDatatype) {
		c := Begin(&procConvert)
		c.usable(KindDatatype, Handle{&b.typ.Object})
		c.usable(KindDatatype, h)
		if c.close() != nil {
			return false
		}
	}
	const numbers = integers | floats | logicals
	have, want := b.typ.basic, as[datatype](h.obj).basic
	return have != nil && want != nil && have.family&numbers != 0 && want.family&numbers != 0 &&
		have.size != want.size && (have.size > 1 || have.family == logicals) && (want.size > 1 || want.family == logicals)
}
