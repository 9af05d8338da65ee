package libmpi

import (
	"math"
	"reflect"
	"strings"
	"sync/atomic"
)

type datatype struct {
	Object
	// stride is the extent while the type is usable, committed and within its
	// extent, and else zero. Then one product checks a buffer.
	stride                           atomic.Int64
	ready                            atomic.Bool // committed
	size, extent, trueLB, trueExtent int

	// basic is the predefined type that all elements have, if that is known.
	basic    *datatype
	family   family
	unsigned bool
	// paired says that a pair type, such as MPI_DOUBLE_INT, is known to be among the parts.
	paired bool
	// mixed says that the parts are known to be of several types.
	mixed bool
	// goType is the Go type that this was derived from, if any.
	goType reflect.Type
	// fault is the error of using a type that is only a placeholder.
	fault *Error
	// unit overrides the extent as the displacement unit of a window.
	unit int
}

// A family is a class of predefined datatypes that the same operations apply to.
type family uint8

const (
	integers family = 1 << iota
	floats
	complexes
	logicals
	rawBytes
	pairs
)

func faultyType(class Code, format string, args ...any) *datatype {
	return &datatype{Object: Object{kind: KindDatatype, state: freed}, fault: newError("", class, format, args...)}
}

// classify finds a predefined type's family from its name.
func (t *datatype) classify(name string) {
	has := func(parts ...string) bool {
		for _, part := range parts {
			if strings.Contains(name, part) {
				return true
			}
		}
		return false
	}
	switch t.basic = t; {
	case has("MPI_2", "FLOAT_INT", "DOUBLE_INT", "MPI_LONG_INT", "SHORT_INT"):
		t.family, t.paired = pairs, strings.HasSuffix(name, "_INT")
	case has("COMPLEX"):
		t.family = complexes
	case has("FLOAT", "DOUBLE", "REAL"):
		t.family = floats
	case has("BOOL", "LOGICAL"):
		t.family = logicals
	case has("BYTE"):
		t.family = rawBytes
	case !has("PACKED", "CHARACTER", "WCHAR"):
		t.family, t.unsigned = integers, has("UNSIGNED", "UINT")
	}
}

var (
	procTypeCommit = Proc{Name: "MPI_Type_commit"}
	procTypeFree   = Proc{Name: "MPI_Type_free"}
)

func (t *datatype) describe() error {
	err := t.measure()
	if t.origin != owned {
		t.commit()
	}
	return err
}

func (t *datatype) commit() {
	t.ready.Store(true)
	if t.trueLB >= 0 && t.trueLB+t.trueExtent <= t.extent && t.extent <= math.MaxInt32 {
		t.stride.Store(int64(t.extent))
	} else {
		t.stride.Store(0)
	}
}

// span returns the bytes that count elements cover from an offset, unless that overflows.
func (t *datatype) span(offset, count int) (low, high int, ok bool) {
	if count == 0 || t.size == 0 {
		return 0, 0, true
	}
	last, ok := multiply(count-1, t.extent)
	_, sized := multiply(count, t.size)
	_, near := multiply(offset, 1)
	low = offset + t.trueLB
	return low + min(last, 0), low + t.trueExtent + max(last, 0), ok && sized && near
}

// gapless reports whether t is a run of its basic type and nothing else.
func (t *datatype) gapless() bool {
	return t.basic != nil && t.basic.size > 0 && t.size == t.extent && t.trueLB == 0 && t.trueExtent == t.extent
}

// committed returns t if it can carry data, or fails the call and returns nil.
func (c *Call) committed(t *datatype) *datatype {
	switch {
	case c.err != nil:
	case t.stride.Load() > 0:
		return t
	case t.fault != nil:
		c.failWith(t.fault)
	case c.usable(KindDatatype, Handle{&t.Object}) == nil:
	case !t.ready.Load():
		c.Fail(ErrType, "the datatype is not committed; call Commit first")
	default:
		return t
	}
	return nil
}

func (c *Call) committedHandle(h Handle) *datatype {
	if o := c.usable(KindDatatype, h); o != nil {
		return c.committed(as[datatype](o))
	}
	return nil
}

// Committed passes a datatype that must be committed.
func (c *Call) Committed(i int, h Handle) {
	if t := c.committedHandle(h); t != nil {
		c.arg[i] = t.raw
	}
}

// KnownSize returns the size of the call's datatype, which the checks have asked for already.
func (c *Call) KnownSize() int { return as[datatype](c.on).size }

// MarkCommitted records that the call has committed its datatype.
func (c *Call) MarkCommitted() { as[datatype](c.on).commit() }

// GotCommitted reads a new datatype that is committed already.
func (c *Call) GotCommitted(i int) Handle {
	h := c.GotHandle(i, KindDatatype)
	if h.obj != nil && h.obj.origin == owned {
		as[datatype](h.obj).commit()
	}
	return h
}

// GotDuplicate reads a datatype that is committed if the call's own is.
func (c *Call) GotDuplicate(i int) Handle {
	if as[datatype](c.on).ready.Load() {
		return c.GotCommitted(i)
	}
	return c.GotHandle(i, KindDatatype)
}

// GotPermanent reads a datatype that the library keeps, as if it were predefined.
// like names a predefined type that the same operations apply to.
func (c *Call) GotPermanent(i int, like string) Handle {
	raw := c.gotRaw(i, KindDatatype)
	if known := lookup(KindDatatype, raw); known != nil || raw == kinds[KindDatatype].null {
		return Handle{known}
	}
	t := as[datatype](newObject(KindDatatype, raw, permanent))
	t.classify(like)
	c.failWith(t.describe())
	publish(&t.Object)
	return Handle{&t.Object}
}
