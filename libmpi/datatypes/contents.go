package datatypes

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/enums"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/std"
)

// An Envelope says how a datatype was made, and how much Contents returns.
type Envelope struct{ Integers, Addresses, LargeCounts, Datatypes, Combiner int }

// InvokeEnvelope is Invoke for MPI_Type_get_envelope, whose large form has one more output.
func InvokeEnvelope(c *libmpi.Call) (e Envelope, ok bool) {
	c.PreferLarge()
	for i := range 5 {
		c.Out(1 + i)
	}
	switch {
	case !c.Invoke():
		return e, false
	case c.Large:
		return Envelope{c.GotWord(1), c.GotWord(2), c.GotWord(3), c.GotWord(4), c.GotEnum(5, enums.Combiner)}, true
	}
	return Envelope{c.GotInt(1), c.GotInt(2), 0, c.GotInt(3), c.GotEnum(4, enums.Combiner)}, true
}

// Contents are the arguments that a datatype was made with.
type Contents struct {
	Integers, Addresses, LargeCounts []int
	Datatypes                        []libmpi.Handle
}

func envelope(c *libmpi.Call, raw uintptr) Envelope {
	if c.Err != nil {
		return Envelope{}
	}
	inner := libmpi.BeginInternal(&std.TypeGetEnvelope)
	inner.Arg[0] = raw
	e, _ := InvokeEnvelope(inner)
	c.FailWith(inner.EndInternal())
	return e
}

// InvokeContents is Invoke for MPI_Type_get_contents, whose large form has one more array.
func InvokeContents(c *libmpi.Call) (got Contents, ok bool) {
	e := envelope(c, c.Arg[0])
	if e.Combiner == std.CombinerNamed {
		c.Fail(errs.ErrType, "a predefined datatype has no contents")
	}
	got, types := invokeContents(c, e)
	if c.Err != nil {
		return got, false
	}
	for _, raw := range types {
		got.Datatypes = append(got.Datatypes, ownPart(c, raw))
	}
	return got, true
}

// invokeContents returns the library's own handles apart.
func invokeContents(c *libmpi.Call, e Envelope) (got Contents, raws []uintptr) {
	c.PreferLarge()
	sizes := []int{e.Integers, e.Addresses, e.Datatypes}
	if c.Large {
		sizes = []int{e.Integers, e.Addresses, e.LargeCounts, e.Datatypes}
	}
	for k, n := range sizes {
		c.Word(1+k, n)
	}
	first := 1 + len(sizes)
	c.OutInts(first, e.Integers)
	addresses := libmpi.Array[int](c, first+1, e.Addresses)
	counts := libmpi.Array[int](c, first+2, e.LargeCounts)
	types := c.HandleArray(2*len(sizes), libmpi.KindDatatype, e.Datatypes)
	if !c.Invoke() {
		return got, nil
	}
	got = Contents{Integers: c.GotInts(first), Addresses: append(got.Addresses, addresses...), LargeCounts: append(got.LargeCounts, counts...)}
	for k := range e.Datatypes {
		raws = append(raws, types.Get(k))
	}
	standardize(e.Combiner, got.Integers)
	return got, raws
}

// ownPart is Own for a datatype that another was made from. That of a Go type gets
// a handle of its own, since the caller must free what is not predefined.
func ownPart(c *libmpi.Call, raw uintptr) libmpi.Handle {
	known := libmpi.As[libmpi.Datatype](libmpi.Lookup(libmpi.KindDatatype, raw))
	if known == nil || known.GoType == nil {
		return c.Own(libmpi.KindDatatype, raw)
	}
	t := libmpi.As[libmpi.Datatype](libmpi.NewObject(libmpi.KindDatatype, raw, libmpi.Owned))
	c.FailWith(t.Describe())
	libmpi.Publish(&t.Object)
	return t.Handle()
}

// standardize translates the enumerations among a datatype's integers. Counted
// from the end, they stand in the same places with and without large counts.
func standardize(combiner int, integers []int) {
	if combiner >= std.CombinerF90Real && combiner <= std.CombinerF90Integer {
		for k, v := range integers {
			if v == libmpi.Native.Undefined {
				integers[k] = libmpi.Undefined
			}
		}
	}
	if combiner != std.CombinerSubarray && combiner != std.CombinerDarray {
		return
	}
	order := len(integers) - 1
	integers[order] = enums.Order.ToStandard(integers[order])
	if combiner == std.CombinerDarray {
		ndims := integers[2]
		distributions, arguments := integers[order-3*ndims:], integers[order-2*ndims:]
		for k := range ndims {
			distributions[k] = enums.Distribution.ToStandard(distributions[k])
			if arguments[k] == libmpi.Constant("MPI_DISTRIBUTE_DFLT_DARG") {
				arguments[k] = std.DistributeDfltDarg
			}
		}
	}
}
