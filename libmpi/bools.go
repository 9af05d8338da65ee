package libmpi

import (
	"math"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/mpigen/mpigen/libmpi/bools"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/typemap"
)

// A Buffer remembers the bools in its memory by a tag, which outlasts a change of its datatype.
// The tag is the sign bit and an index into boolLayouts.
var boolLayouts struct {
	sync.Mutex
	all atomic.Pointer[[]*bools.Layout]
}

func (e *goTypeEntry) tagBools(t reflect.Type) {
	layout := bools.LayoutOf(t)
	if layout == nil {
		return
	}
	boolLayouts.Lock()
	defer boolLayouts.Unlock()
	var all []*bools.Layout
	if known := boolLayouts.all.Load(); known != nil {
		all = *known
	}
	if len(all) > maxSlack {
		e.typ = faultyType(errs.ErrType, "more than %d types of element hold bools", maxSlack)
		return
	}
	e.maxSlack, e.tag = 0, math.MinInt|len(all)<<roomBits
	boolLayouts.all.Store(new(append(all, layout)))
}

var anyByte = typemap.Leaf(0, typemap.Bytes, 1)

// noteBools has the bools among count elements of t, from a byte offset in b, made valid when the call ends.
func (c *Call) noteBools(b Buffer, t *Datatype, offset, count int) {
	switch {
	case b.bounds >= 0:
	case t.GoType != nil: // its padding is quicker to include
		c.WritesBytes(b, offset, min(offset+count*t.Extent, b.room()))
	default:
		c.addBools(b, t.Map().Block(offset, count))
	}
}

// WritesBytes says that the library may write b's memory from low up to high. Holds says so too.
func (c *Call) WritesBytes(b Buffer, low, high int) {
	if b.bounds < 0 {
		low = max(low, 0)
		c.addBools(b, anyByte.Block(low, high-low))
	}
}

func (c *Call) addBools(b Buffer, part typemap.Part) {
	layout := (*boolLayouts.all.Load())[b.bounds>>roomBits&maxSlack]
	c.AddBools(bools.Region{Memory: b.ptr, Layout: layout, Part: part})
}

// AddBools has regions made valid when the call ends.
func (c *Call) AddBools(regions ...bools.Region) {
	if len(regions) > 0 {
		c.needsCleanup, c.bools = true, append(c.bools, regions...)
	}
}

// TakeBools hands the call's regions to what outlives it.
func (c *Call) TakeBools(to bools.Regions) bools.Regions {
	if len(c.bools) > 0 {
		to = append(to, c.bools...)
		clear(c.bools)
		c.bools = c.bools[:0]
	}
	return to
}

func (c *Call) normalizeBools() {
	c.bools.Normalize()
	clear(c.bools)
	c.bools = c.bools[:0]
}
