package onesided

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/typemap"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// isSplit reports whether a predefined datatype, if there is one, has padding in its middle.
func isSplit(t *libmpi.Datatype) bool {
	return t != nil && t.Size != t.Extent && t.Map().High != t.Size
}

// fetchByGetAccumulate stands in for MPI_Fetch_and_op, whose arguments begin at i.
func fetchByGetAccumulate(c *libmpi.Call, i int) {
	c.Substitute(func(c *libmpi.Call) bool {
		origin, result, t, rest := c.Arg[i], c.Arg[i+1], c.Arg[i+2], c.Arg[i+3:]
		c.Ask(&std.GetAccumulate, 0, origin, uintptr(libmpi.BoolInt(origin != 0)), t, result, 1, t, rest[0], rest[1], 1, t, rest[2], rest[3])
		return c.Err == nil
	})
}

// garblesPairs reports whether the library would get an accumulation of so many bytes of like wrong.
func garblesPairs(like *libmpi.Datatype, bytes int) bool {
	return like != nil && like.Size != like.Extent && bytes > like.Size && workaround.PaddedPairsGarbled.On()
}

// pairByPair has a checked call accumulate one pair at a time, which is all that is atomic anyway. The procedure
// is its form without a request. Its buffers come first, from argument i; one that it does not read is empty.
func pairByPair(c *libmpi.Call, i int, p *proc.Proc, pair *libmpi.Datatype, bytes int, to Target, buffers ...libmpi.Buffer) {
	if c.Err != nil || to.Rank == libmpi.ProcNull {
		return
	}
	target := libmpi.As[libmpi.Datatype](to.Datatype.Object()).Map().Block(0, to.Count)
	c.Substitute(func(c *libmpi.Call) bool {
		n, rank := bytes/pair.Size, i+3*len(buffers)
		addresses := map[int][]uintptr{} // by argument
		for k, b := range buffers {
			if b.Len() > 0 {
				addresses[i+3*k] = startsOfPairs(libmpi.DatatypeOf(b).Map().Block(int(uintptr(libmpi.AddressOf(b))), b.Len()), pair.Size, n)
			}
		}
		for k, offset := range startsOfPairs(target, pair.Size, n) {
			for argument, starts := range addresses {
				copy(c.Arg[argument:], []uintptr{starts[k], 1, pair.Raw})
			}
			if c.Arg[rank+2], c.Arg[rank+3] = 1, pairAt(c, offset, pair); c.Err != nil {
				break
			}
			if k < n-1 {
				c.Ask(p, 0, c.Arg[i:i+len(p.Params)]...)
			} else {
				invokeLast(c, rank)
			}
			c.FailWith(libmpi.AskByRef(&std.TypeFree, c.Arg[rank+3]))
		}
		return c.Err == nil
	})
}

// invokeLast makes the call itself, whose request, if it has one, must stand for the earlier ones too.
func invokeLast(c *libmpi.Call, rank int) {
	if c.Proc.Async {
		c.Ask(&std.WinFlushLocal, 0, c.Arg[rank], c.Subject.Raw)
	}
	c.Invoke()
}

// startsOfPairs returns where the first n pairs of some data lie. None is split.
func startsOfPairs(data typemap.Part, size, n int) (starts []uintptr) {
	data.Runs(func(low, high int) bool {
		for ; low < high && len(starts) < n; low += size {
			starts = append(starts, uintptr(low))
		}
		return len(starts) < n
	})
	return starts
}

// pairAt makes a datatype of one pair at an offset in bytes, which a displacement may be too coarse to name.
func pairAt(c *libmpi.Call, offset uintptr, pair *libmpi.Datatype) uintptr {
	inner := libmpi.BeginInternal(&std.TypeCreateHindexedBlock)
	inner.Arg[0], inner.Arg[1], inner.Arg[3] = 1, 1, pair.Raw
	inner.Ref(2, libmpi.Cell(offset))
	inner.Out(4)
	inner.Invoke()
	raw := inner.GotRaw(4, libmpi.KindDatatype)
	if c.FailWith(inner.EndInternal()); c.Err == nil {
		c.FailWith(libmpi.AskByRef(&std.TypeCommit, raw))
	}
	return raw
}
