package libmpi

import (
	"math"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/phase"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/typemap"
)

// A Datatype is the object of a datatype.
type Datatype struct {
	Object
	// Stride is the extent while the type is usable, committed and within its
	// extent, and else zero. Then one product checks a buffer.
	Stride    atomic.Int64
	Committed atomic.Bool
	// ReportedExtent is the library's word for the true extent. Bounds come from Map.
	Size, Extent, ReportedExtent int

	typemap atomic.Pointer[typemap.Map]
	// Basic is the predefined type that all elements have, if any. It is set with the map.
	Basic *Datatype
	// A predefined type has a Family and a class; a pair has the names of its two parts.
	Family       Family
	class        typemap.Class
	value, index string
	// GoType is the Go type that this was derived from, if any.
	GoType reflect.Type
	// Fault is the error of using a type that is only a placeholder.
	Fault *errs.Error
	// DispUnit overrides the extent as the displacement unit of a window.
	DispUnit int
}

// A Family is a class of predefined datatypes that the same operations apply to.
type Family uint8

// The families.
const (
	Integers Family = 1 << iota
	Floats
	Complexes
	Logicals
	RawBytes
	Pairs
)

func faultyType(class errs.Code, format string, args ...any) *Datatype {
	return &Datatype{Object: Object{Kind: KindDatatype, state: Freed}, Fault: errs.New("", class, format, args...)}
}

// Classify finds a predefined type's family from its name.
func (t *Datatype) Classify(name string) {
	has := func(parts ...string) bool {
		for _, part := range parts {
			if strings.Contains(name, part) {
				return true
			}
		}
		return false
	}
	t.Basic = t
	switch {
	case has("MPI_2"):
		t.value = strings.Replace(name, "2", "", 1)
		t.Family, t.index = Pairs, t.value
	case has("FLOAT_INT", "DOUBLE_INT", "MPI_LONG_INT", "SHORT_INT"):
		t.Family, t.value, t.index = Pairs, strings.TrimSuffix(name, "_INT"), "MPI_INT"
	case has("COMPLEX"):
		t.Family, t.class = Complexes, typemap.Complex
	case has("FLOAT", "DOUBLE", "REAL"):
		t.Family, t.class = Floats, typemap.Float
	case has("BOOL", "LOGICAL"):
		t.Family, t.class = Logicals, typemap.Logical
	case has("BYTE"):
		t.Family = RawBytes
	case has("WCHAR"):
		t.class = typemap.Signed
	case has("UNSIGNED", "UINT"):
		t.Family, t.class = Integers, typemap.Unsigned
	case !has("PACKED", "CHARACTER"):
		t.Family, t.class = Integers, typemap.Signed
	}
}

// Describe asks the library for t's size and extent.
func (t *Datatype) Describe() (err error) {
	t.Size, t.Extent, _, t.ReportedExtent, err = measure(t.Raw)
	if t.Origin != Owned {
		t.Committed.Store(true)
	}
	if t.Origin == Borrowed { // the handle may now be another datatype's
		t.Stride.Store(0)
		t.typemap.Store(nil)
	}
	return err
}

// Map returns t's type map. That is worked out at the first use, and is nil until CommittedType has returned t.
func (t *Datatype) Map() *typemap.Map { return t.typemap.Load() }

// DecodeDatatype works out the map of a derived datatype. Package datatypes, which makes them, sets it.
var DecodeDatatype func(c *Call, raw uintptr) *typemap.Map

// ReportedMap returns what the library says of a datatype's size and bounds.
func (c *Call) ReportedMap(raw uintptr) *typemap.Map {
	size, extent, trueLB, trueExtent, err := measure(raw)
	c.FailWith(err)
	return typemap.Opaque(size, trueLB, trueLB+trueExtent, extent)
}

// findMap works out the map of a usable datatype.
func (c *Call) findMap(t *Datatype) {
	var m *typemap.Map
	switch {
	case t.Map() != nil:
		return
	case t.Family == Pairs:
		value, index := c.CommittedHandle(Predefined(t.value)), c.CommittedHandle(Predefined(t.index))
		if c.Err == nil && t.Size == value.Size+index.Size {
			m = typemap.Pair(t.Raw, value.Map(), index.Map(), t.ReportedExtent-index.Size, t.Extent)
		} else {
			m = c.ReportedMap(t.Raw)
		}
	case t.Origin == Permanent:
		m = typemap.Leaf(t.Raw, t.class, t.Size)
	case DecodeDatatype != nil:
		m = DecodeDatatype(c, t.Raw)
	default:
		m = c.ReportedMap(t.Raw)
	}
	if c.Err == nil {
		t.setMap(m)
	}
}

var mapping sync.Mutex

func (t *Datatype) setMap(m *typemap.Map) {
	mapping.Lock()
	defer mapping.Unlock()
	if t.Map() != nil {
		return
	}
	if m.Basic != nil && t.Basic != t {
		t.Basic = As[Datatype](Lookup(KindDatatype, m.Basic.Handle))
	}
	t.typemap.Store(m)
}

// mapIfRunning is Map outside a call. It is nil for a datatype that a call would refuse.
func (t *Datatype) mapIfRunning() *typemap.Map {
	if t.Map() == nil && t.Fault == nil && phase.In(proc.Running) {
		c := BeginInternal(&std.TypeGetContents)
		if c.Usable(KindDatatype, t.Handle()) != nil {
			c.findMap(t)
		}
		_ = c.EndInternal()
	}
	return t.Map()
}

// Span returns the bytes that count elements cover from an offset, unless that overflows.
func (t *Datatype) Span(offset, count int) (low, high int, ok bool) {
	if count == 0 || t.Size == 0 {
		return 0, 0, true
	}
	_, spaced := Multiply(count-1, t.Extent)
	_, sized := Multiply(count, t.Size)
	_, near := Multiply(offset, 1)
	low, high = t.Map().Block(offset, count).Bounds()
	return low, high, spaced && sized && near
}

// Gapless reports whether t is a run of its basic type and nothing else.
func (t *Datatype) Gapless() bool { return t.Basic != nil && t.Basic.Size > 0 && t.Map().Gapless() }

// CommittedType returns t if it can carry data, or fails the call and returns nil.
func (c *Call) CommittedType(t *Datatype) *Datatype {
	switch {
	case c.Err != nil:
	case t.Stride.Load() > 0:
		return t
	case t.Fault != nil:
		c.FailWith(t.Fault.Err())
	case c.Usable(KindDatatype, Handle{&t.Object}) == nil:
	case !t.Committed.Load():
		c.Fail(errs.ErrType, "the datatype is not committed; call Commit first")
	default:
		return c.prepare(t)
	}
	return nil
}

// prepare is the part of CommittedType that most datatypes need only once.
func (c *Call) prepare(t *Datatype) *Datatype {
	c.findMap(t)
	if c.Err != nil {
		return nil
	}
	if m := t.Map(); !m.Unspaced && m.Low >= 0 && m.High <= t.Extent && t.Extent <= math.MaxInt32 {
		t.Stride.Store(int64(t.Extent))
		if !t.Is(KindDatatype) { // another goroutine has just freed it
			t.Stride.Store(0)
		}
	}
	return t
}

// CommittedHandle is CommittedType for a handle.
func (c *Call) CommittedHandle(h Handle) *Datatype {
	if o := c.Usable(KindDatatype, h); o != nil {
		return c.CommittedType(As[Datatype](o))
	}
	return nil
}

// Committed passes a datatype that must be committed.
func (c *Call) Committed(i int, h Handle) {
	if t := c.CommittedHandle(h); t != nil {
		c.Arg[i] = t.Raw
	}
}

// MarkCommitted records that the call has committed its datatype.
func (c *Call) MarkCommitted() { As[Datatype](c.Subject).Committed.Store(true) }

// GotCommitted reads a new datatype that is committed already.
func (c *Call) GotCommitted(i int) Handle {
	h := c.GotHandle(i, KindDatatype)
	if h.obj != nil && h.obj.Origin == Owned {
		As[Datatype](h.obj).Committed.Store(true)
	}
	return h
}

func init() {
	KindDatatype.Implement(Hooks{
		Describe: func(o *Object) error { return As[Datatype](o).Describe() },
		Discard:  func(o *Object) { As[Datatype](o).Stride.Store(0) },
	})
}

// TwoInts is MPI_2INT, which a Go struct of two int32 has.
var TwoInts = As[Datatype](predefined["MPI_2INT"])

// Alike reports whether two datatypes are one, or two names for the same numbers, as MPI_INT and MPI_INT32_T are.
func Alike(a, b *Datatype) bool {
	return a == b || a.Basic == a && b.Basic == b && a.Family == b.Family && a.Family != Pairs && a.Size == b.Size && a.class == b.class
}

// SameType refuses a buffer whose datatype is not like t.
func (c *Call) SameType(t *Datatype, recv Buffer) {
	if recv.typ != t && recv.typ != nil && c.TypeOf(recv) != nil && !Alike(t, recv.typ) {
		c.Fail(errs.ErrType, "the send and receive buffers have different datatypes")
	}
}

// Matching refuses datatypes that differ in their first bytes. The names say whose they are.
func (c *Call) Matching(a, b *Datatype, bytes int, names string) {
	if a != b && a != nil && b != nil && c.Err == nil && !typemap.Match(a.Map(), b.Map(), bytes) {
		c.Fail(errs.ErrType, "%s hold different types; only bytes and packed data match any", names)
	}
}

// Head passes a count and a datatype for the first bytes of elements of t. If those end
// within an element, a datatype that lasts for the call stands in. It returns how many of the bytes are whole numbers.
func (c *Call) Head(i int, t *Datatype, bytes int) (whole int) {
	count := bytes / max(t.Size, 1)
	rest := t.Map().Head(bytes - count*t.Size)
	whole = count * t.Size
	if len(rest) == 0 {
		c.CountAndType(i, count, t)
		return whole
	}
	var parts []Part
	if count > 0 {
		parts = append(parts, Part{Count: count, Type: t})
	}
	for _, p := range rest {
		whole += p.Count * p.Of.Size
		parts = append(parts, Part{count*t.Extent + p.Offset, p.Count, BasicOf(p)})
	}
	c.Arg[i], c.Arg[i+1] = 1, c.ComposeForCall(parts, (count+1)*t.Extent).Raw
	return whole
}

// RefuseUnspaced fails a call that needs more than one element of a datatype whose map is Unspaced.
func (c *Call) RefuseUnspaced() {
	c.Fail(errs.ErrType, "%s misplaces the data of this datatype, which runs backwards; give each block its displacement with CreateHindexed", Library.Version)
}
