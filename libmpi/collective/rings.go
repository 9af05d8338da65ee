package collective

import (
	"sync"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/topology"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// Along a periodic dimension of one or two processes, both neighbours are the same.
// What goes to the lower one must arrive as from the higher. Which forms of the
// neighbourhood all-to-all swap the two blocks changes from release to release, so
// the library is tried.

// A form is how an all-to-all is given its blocks.
type form int

const (
	withEqualBlocks form = iota
	withDisplacements
)

// swapping holds the outcome of swapsOnTrial for each form, blocking and not.
var swapping [2][2]struct {
	sync.Mutex
	known, swaps bool
}

// swapsBlocks reports whether the call would swap blocks on its topology.
func swapsBlocks(c *libmpi.Call, t *libmpi.TopologyInfo, f form) bool {
	if len(t.ShortRings) == 0 || c.Err != nil || !workaround.SwappedNeighbors.On() {
		return false
	}
	s := &swapping[f][libmpi.BoolInt(c.Proc.Async)]
	s.Lock()
	defer s.Unlock()
	if !s.known {
		s.swaps = swapsOnTrial(c, f)
		s.known = c.Err == nil
	}
	return s.swaps && s.known
}

// swapsOnTrial exchanges two bytes on a ring of the calling process alone.
func swapsOnTrial(c *libmpi.Call, f form) bool {
	trial := libmpi.BeginInternal(&std.NeighborAlltoallv)
	var made []func()
	create := func(p, free *proc.Proc, k libmpi.Kind, words ...uintptr) uintptr {
		raw := k.Trim(uintptr(trial.Ask(p, 1, words...)[0]))
		if trial.Err == nil {
			made = append(made, func() { _ = libmpi.AskByRef(free, raw) })
		}
		return raw
	}
	trial.Ints(0, []int{c.SubjectComm().Rank})
	trial.Ints(1, []int{1, 1})
	whole := create(&std.CommGroup, &std.GroupFree, libmpi.KindGroup, c.Subject.Raw)
	self := create(&std.GroupIncl, &std.GroupFree, libmpi.KindGroup, whole, 1, trial.Arg[0])
	alone := create(&std.CommCreateGroup, &std.CommFree, libmpi.KindComm, c.Subject.Raw, self, 0)
	ring := create(&std.CartCreate, &std.CommFree, libmpi.KindComm, alone, 1, trial.Arg[1], trial.Arg[1], 0)

	copy(libmpi.Array[byte](trial, 0, 2), []byte{1, 2})
	trial.Ints(2, []int{0, 1})
	received := libmpi.Array[byte](trial, 4, 2)
	trial.Arg[3], trial.Arg[8] = libmpi.ByteType.Raw, ring
	copy(trial.Arg[5:8], trial.Arg[1:])
	nonblocking, request := &std.IneighborAlltoallv, 9
	if f == withEqualBlocks {
		copy(trial.Arg[1:], []uintptr{1, libmpi.ByteType.Raw, trial.Arg[4], 1, libmpi.ByteType.Raw, ring})
		trial.Fn, nonblocking, request = libmpi.Resolve(&std.NeighborAlltoall), &std.IneighborAlltoall, 7
	}
	if c.Proc.Async {
		trial.Fn = libmpi.Resolve(nonblocking)
		trial.OutHandle(request, libmpi.KindRequest)
		trial.Invoke()
		trial.Fn, trial.Arg[0] = libmpi.Resolve(&std.Wait), trial.Arg[request]
		trial.OutStatus(1)
	}
	swaps := trial.Invoke() && received[0] == 1
	for _, free := range made {
		free()
	}
	c.FailWith(trial.EndInternal())
	return swaps
}

// swapBack swaps the elements for short rings in the array at i, which has one for each neighbour.
func swapBack[T any](c *libmpi.Call, i int, t *libmpi.TopologyInfo) {
	blocks := libmpi.ArrayAt[T](c, i, t.In)
	for _, d := range t.ShortRings {
		blocks[2*d], blocks[2*d+1] = blocks[2*d+1], blocks[2*d]
	}
}

// swapBackVarying is swapBack for all the arrays of the Varying at i.
func swapBackVarying(c *libmpi.Call, i int, t *libmpi.TopologyInfo, l layout) {
	swapBack[int64](c, i+1, t)
	swapBack[int64](c, i+2, t)
	switch {
	case !l.typed:
	case libmpi.KindDatatype.Narrow():
		swapBack[int32](c, i+3, t)
	default:
		swapBack[uintptr](c, i+3, t)
	}
}

// invokeWithDisplacements stands in for a form of MPI_Neighbor_alltoall that swaps blocks.
func invokeWithDisplacements(c *libmpi.Call) bool {
	t, given := topology.Of(c, 0), c.Arg
	swaps := swapsBlocks(c, t, withDisplacements)
	copy(c.Arg[8:], given[6:])
	for side := range 2 {
		count, i := int(given[3*side+1]), 4*side
		c.Arg[i], c.Arg[i+3] = given[3*side], given[3*side+2]
		counts, displacements := libmpi.Array[int32](c, i+1, t.In), libmpi.Array[int32](c, i+2, t.In)
		for k := range counts {
			counts[k], displacements[k] = int32(count), int32(k*count)
		}
		if !libmpi.FitsInt32(t.In * count) {
			c.Fail(errs.ErrCount, "%s cannot exchange 2^31 elements along a periodic dimension of one or two processes", libmpi.Library.Version)
		}
	}
	if swaps {
		swapBack[int32](c, 6, t)
	}
	switch {
	case c.Proc.Persistent:
		c.Fn = libmpi.Resolve(&std.NeighborAlltoallvInit)
	case c.Proc.Async:
		c.Fn = libmpi.Resolve(&std.IneighborAlltoallv)
	default:
		c.Fn = libmpi.Resolve(&std.NeighborAlltoallv)
	}
	return c.Invoke()
}
