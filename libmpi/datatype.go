package libmpi

import (
	"math"
	"reflect"
	"strings"
	"sync/atomic"

	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/proc"
)

type Datatype struct {
	Object
	// Stride is the extent while the type is usable, committed and within its
	// extent, and else zero. Then one product checks a buffer.
	Stride                           atomic.Int64
	Committed                        atomic.Bool // committed
	Size, Extent, TrueLB, TrueExtent int

	// Basic is the predefined type that all elements have, if that is known.
	Basic    *Datatype
	Family   Family
	unsigned bool
	// Paired says that a pair type, such as MPI_DOUBLE_INT, is known to be among the parts.
	Paired bool
	// Mixed says that the parts are known to be of several types.
	Mixed bool
	// GoType is the Go type that this was derived from, if any.
	GoType reflect.Type
	// Fault is the error of using a type that is only a placeholder.
	Fault *errs.Error
	// DispUnit overrides the extent as the displacement unit of a window.
	DispUnit int
}

// A Family is a class of predefined datatypes that the same operations apply to.
type Family uint8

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
	case has("MPI_2", "FLOAT_INT", "DOUBLE_INT", "MPI_LONG_INT", "SHORT_INT"):
		t.Family, t.Paired = Pairs, strings.HasSuffix(name, "_INT")
	case has("COMPLEX"):
		t.Family = Complexes
	case has("FLOAT", "DOUBLE", "REAL"):
		t.Family = Floats
	case has("BOOL", "LOGICAL"):
		t.Family = Logicals
	case has("BYTE"):
		t.Family = RawBytes
	case !has("PACKED", "CHARACTER", "WCHAR"):
		t.Family, t.unsigned = Integers, has("UNSIGNED", "UINT")
	}
}

var (
	procTypeCommit = proc.Proc{Name: "MPI_Type_commit"}
	ProcTypeFree   = proc.Proc{Name: "MPI_Type_free"}
)

func (t *Datatype) Describe() error {
	err := t.measure()
	if t.Origin != Owned {
		t.commit()
	}
	return err
}

func (t *Datatype) commit() {
	t.Committed.Store(true)
	if t.TrueLB >= 0 && t.TrueLB+t.TrueExtent <= t.Extent && t.Extent <= math.MaxInt32 {
		t.Stride.Store(int64(t.Extent))
	} else {
		t.Stride.Store(0)
	}
}

// Span returns the bytes that count elements cover from an offset, unless that overflows.
func (t *Datatype) Span(offset, count int) (low, high int, ok bool) {
	if count == 0 || t.Size == 0 {
		return 0, 0, true
	}
	last, ok := Multiply(count-1, t.Extent)
	_, sized := Multiply(count, t.Size)
	_, near := Multiply(offset, 1)
	low = offset + t.TrueLB
	return low + min(last, 0), low + t.TrueExtent + max(last, 0), ok && sized && near
}

// Gapless reports whether t is a run of its basic type and nothing else.
func (t *Datatype) Gapless() bool {
	return t.Basic != nil && t.Basic.Size > 0 && t.Size == t.Extent && t.TrueLB == 0 && t.TrueExtent == t.Extent
}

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
		return t
	}
	return nil
}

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
func (c *Call) MarkCommitted() { As[Datatype](c.Subject).commit() }

// GotCommitted reads a new datatype that is committed already.
func (c *Call) GotCommitted(i int) Handle {
	h := c.GotHandle(i, KindDatatype)
	if h.obj != nil && h.obj.Origin == Owned {
		As[Datatype](h.obj).commit()
	}
	return h
}

func init() {
	KindDatatype.Implement(Hooks{
		Describe: func(o *Object) error { return As[Datatype](o).Describe() },
		Discard:  func(o *Object) { As[Datatype](o).Stride.Store(0) },
	})
}

var TwoInts = As[Datatype](predefined["MPI_2INT"])

// Alike reports whether two datatypes are one, or two names for the same numbers, as MPI_INT and MPI_INT32_T are.
func Alike(a, b *Datatype) bool {
	signed := func(t *Datatype) bool { return t.Family == Integers && !t.unsigned }
	return a == b || a.Basic == a && b.Basic == b && a.Family == b.Family && a.Family != Pairs && a.Size == b.Size && signed(a) == signed(b)
}

// SameType refuses a buffer whose datatype is not like t.
func (c *Call) SameType(t *Datatype, recv Buffer) {
	if recv.typ != t && recv.typ != nil && c.TypeOf(recv) != nil && !Alike(t, recv.typ) {
		c.Fail(errs.ErrType, "the send and receive buffers have different datatypes")
	}
}
