package datatypes

import (
	"slices"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/typemap"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// The bounds that libraries report are not always those of the data: MPICH's are too narrow under a
// negative extent, and empty blocks widen others'. So a datatype's map is worked out from its contents.

func init() { libmpi.DecodeDatatype = decode }

// decode returns the map of one of the library's derived datatypes.
func decode(c *libmpi.Call, raw uintptr) *typemap.Map {
	reported := c.ReportedMap(raw)
	e := envelope(c, raw)
	if c.Err != nil || reported.Size == 0 || e.Combiner == std.CombinerNamed {
		return reported
	}
	inner := libmpi.BeginInternal(&std.TypeGetContents)
	inner.Arg[0] = raw
	got, types := invokeContents(inner, e)
	c.FailWith(inner.EndInternal())
	maps := make([]*typemap.Map, len(types))
	for k, part := range types {
		if k > 0 && part == types[k-1] {
			maps[k] = maps[k-1]
		} else {
			maps[k] = mapOfPart(c, part)
		}
	}
	for _, part := range types {
		if isDerived(c, part) {
			c.FailWith(libmpi.AskByRef(&std.TypeFree, part))
		}
	}
	if c.Err != nil {
		return reported
	}
	parts := partsOf(e.Combiner, got, maps)
	if workaround.StrideMinusOne.On() && (slices.ContainsFunc(parts, stepsBackOneByte) || slices.ContainsFunc(maps, func(m *typemap.Map) bool { return m.Unspaced })) {
		c.RefuseUnspaced()
	}
	if workaround.IndexedFlatCrashes.On() && e.Combiner == std.CombinerIndexed && maps[0].Extent == 0 {
		c.Fail(errs.ErrType, "%s crashes on an indexed datatype whose elements have no extent; use Contiguous", libmpi.Library.Version)
	}
	unspaced := workaround.NegativeExtents.On() && losesExtent(c, e.Combiner, parts, maps)
	m := typemap.New(reported.Extent, parts...)
	if m.Size != reported.Size {
		m = reported
	}
	m.Unspaced = unspaced || workaround.StrideMinusOne.On() && m.Extent == -1
	return m
}

func stepsBackOneByte(p typemap.Part) bool { return p.Stride == -1 && p.Count > 1 && p.Of.Size > 0 }

// losesExtent reports whether a datatype takes its extent from a negative one. It fails
// the call if the datatype relies on the extent of such a part.
func losesExtent(c *libmpi.Call, combiner int, parts []typemap.Part, of []*typemap.Map) bool {
	if combiner == std.CombinerResized {
		return false
	}
	unspaced := slices.ContainsFunc(of, func(m *typemap.Map) bool { return m.Unspaced })
	inBytes := slices.Contains([]int{std.CombinerDup, std.CombinerContiguous, std.CombinerStruct, std.CombinerHindexed, std.CombinerHindexedBlock}, combiner)
	if unspaced && (!inBytes || slices.ContainsFunc(parts, func(p typemap.Part) bool { return p.Of.Unspaced && p.Count > 1 })) {
		c.RefuseUnspaced()
	}
	return unspaced || combiner != std.CombinerDup && slices.ContainsFunc(of, func(m *typemap.Map) bool { return m.Extent < 0 })
}

func mapOfPart(c *libmpi.Call, raw uintptr) *typemap.Map {
	known := libmpi.As[libmpi.Datatype](libmpi.Lookup(libmpi.KindDatatype, raw))
	if known != nil && known.Origin == libmpi.Permanent {
		c.CommittedType(known)
	}
	if known != nil && known.Origin != libmpi.Borrowed && known.Map() != nil {
		return known.Map()
	}
	return decode(c, raw)
}

// isDerived reports whether a datatype among the contents of another must be freed.
func isDerived(c *libmpi.Call, raw uintptr) bool {
	if known := libmpi.Lookup(libmpi.KindDatatype, raw); known != nil && known.Origin == libmpi.Permanent {
		return libmpi.As[libmpi.Datatype](known).GoType != nil
	}
	combiner := envelope(c, raw).Combiner
	return c.Err == nil && combiner != std.CombinerNamed && (combiner < std.CombinerF90Real || combiner > std.CombinerF90Integer)
}

// partsOf returns nothing for a combiner that it does not know.
func partsOf(combiner int, got Contents, of []*typemap.Map) []typemap.Part {
	if len(of) == 0 {
		return nil
	}
	// With large counts or without, this is the order of the constructor's arguments, but for arrays.
	args, unit := slices.Concat(got.Integers, got.Addresses, got.LargeCounts), 1
	if combiner == std.CombinerVector || combiner == std.CombinerIndexed || combiner == std.CombinerIndexedBlock {
		unit = of[0].Extent
	}
	switch combiner {
	case std.CombinerDup, std.CombinerResized:
		return []typemap.Part{of[0].Block(0, 1)}
	case std.CombinerContiguous:
		return []typemap.Part{of[0].Block(0, args[0])}
	case std.CombinerVector, std.CombinerHvector:
		return []typemap.Part{{Count: args[0], Stride: args[2] * unit, Of: typemap.New(0, of[0].Block(0, args[1]))}}
	case std.CombinerIndexed, std.CombinerHindexed, std.CombinerStruct:
		return blocksOf(args[1:1+args[0]], args[1+args[0]:], unit, of)
	case std.CombinerIndexedBlock, std.CombinerHindexedBlock:
		return blocksOf(args[1:2], args[2:], unit, of)
	case std.CombinerSubarray:
		return arrayOf(of[0], subarray(got), got)
	case std.CombinerDarray:
		return arrayOf(of[0], darray(got), got)
	}
	return nil
}

// blocksOf lets one length, and one map, stand for all.
func blocksOf(lengths, displacements []int, unit int, of []*typemap.Map) []typemap.Part {
	parts := make([]typemap.Part, len(displacements))
	for k, displacement := range displacements {
		parts[k] = of[min(k, len(of)-1)].Block(displacement*unit, lengths[min(k, len(lengths)-1)])
	}
	return parts
}

func arrayOf(element *typemap.Map, dimensions []typemap.Dimension, got Contents) []typemap.Part {
	if got.Integers[len(got.Integers)-1] == std.OrderC {
		slices.Reverse(dimensions)
	}
	return []typemap.Part{typemap.Array(element, dimensions).Block(0, 1)}
}

func subarray(got Contents) []typemap.Dimension {
	n := got.Integers[0]
	args := slices.Concat(got.LargeCounts, got.Integers[1:]) // the sizes, the subsizes and the starts
	dimensions := make([]typemap.Dimension, n)
	for k := range dimensions {
		dimensions[k] = typemap.Dimension{Size: args[k], Length: args[n+k], Start: args[2*n+k]}
	}
	return dimensions
}

func darray(got Contents) []typemap.Dimension {
	rank, n := got.Integers[1], got.Integers[2]
	args := slices.Concat(got.LargeCounts, got.Integers[3:])
	dimensions := make([]typemap.Dimension, n)
	// The grid of processes is in C's order, whatever the array's.
	for k := n - 1; k >= 0; k-- {
		size, distribution, length, processes := args[k], args[n+k], args[2*n+k], args[3*n+k]
		coordinate := rank % processes
		rank /= processes
		switch {
		case distribution == std.DistributeCyclic && args[2*n+k] == std.DistributeDfltDarg:
			length = 1
		case distribution == std.DistributeNone, length == std.DistributeDfltDarg:
			length = (size + processes - 1) / processes
		}
		dimensions[k] = typemap.Dimension{Size: size, Start: coordinate * length, Length: length, Period: processes * length}
	}
	return dimensions
}
