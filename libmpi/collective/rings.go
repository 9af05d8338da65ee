package collective

import (
	"sync"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/libmpi/completion"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/topology"
)

// Along a periodic dimension of one or two processes, both neighbours are the same.
// What goes to the lower one must arrive as from the higher. Some forms of the
// neighbourhood all-to-all in Open MPI 4 and 5 and MPICH 4.0 swap the two blocks,
// so there they are received the other way round. Other releases may have mended
// that, and so the library is tried rather than asked for its version.

var (
	procCartCreate      = proc.Proc{Name: "MPI_Cart_create"}
	procGroupIncl       = proc.Proc{Name: "MPI_Group_incl"}
	procCommCreateGroup = proc.Proc{Name: "MPI_Comm_create_group"}
	procFreeRing        = proc.Proc{Name: "MPI_Comm_free"}

	procNeighborAlltoallv     = proc.Proc{Name: "MPI_Neighbor_alltoallv"}
	procIneighborAlltoallv    = proc.Proc{Name: "MPI_Ineighbor_alltoallv"}
	procNeighborAlltoallvInit = proc.Proc{Name: "MPI_Neighbor_alltoallv_init"}
)

// swapping holds the outcome of swapsOnTrial for blocking calls, and for requests.
var swapping [2]struct {
	sync.Mutex
	known, swaps bool
}

// swapsBlocks reports whether the call would swap blocks on its topology.
func swapsBlocks(c *libmpi.Call, t *libmpi.TopologyInfo) bool {
	if len(t.ShortRings) == 0 || c.Err != nil {
		return false
	}
	s := &swapping[libmpi.BoolInt(c.Proc.Async)]
	s.Lock()
	defer s.Unlock()
	if !s.known {
		s.swaps = swapsOnTrial(c)
		s.known = c.Err == nil
	}
	return s.swaps && s.known
}

// swapsOnTrial exchanges two bytes on a ring of the calling process alone.
func swapsOnTrial(c *libmpi.Call) bool {
	trial := libmpi.BeginInternal(&procNeighborAlltoallv)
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
	whole := create(&libmpi.ProcCommGroup, &libmpi.ProcGroupFree, libmpi.KindGroup, c.Subject.Raw)
	self := create(&procGroupIncl, &libmpi.ProcGroupFree, libmpi.KindGroup, whole, 1, trial.Arg[0])
	alone := create(&procCommCreateGroup, &procFreeRing, libmpi.KindComm, c.Subject.Raw, self, 0)
	ring := create(&procCartCreate, &procFreeRing, libmpi.KindComm, alone, 1, trial.Arg[1], trial.Arg[1], 0)

	copy(libmpi.Array[byte](trial, 0, 2), []byte{1, 2})
	trial.Ints(2, []int{0, 1})
	received := libmpi.Array[byte](trial, 4, 2)
	trial.Arg[3], trial.Arg[8] = libmpi.ByteType.Raw, ring
	copy(trial.Arg[5:8], trial.Arg[1:])
	if c.Proc.Async {
		trial.Fn = libmpi.Resolve(&procIneighborAlltoallv)
		trial.OutHandle(9, libmpi.KindRequest)
		trial.Invoke()
		trial.Fn, trial.Arg[0] = libmpi.Resolve(&completion.ProcWaitOne), trial.Arg[9]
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

// InvokeNeighborAlltoall is Invoke for the forms of MPI_Neighbor_alltoall that make a request.
// Where Open MPI swaps their blocks, the form with displacements stands in.
func InvokeNeighborAlltoall(c *libmpi.Call, persistent bool) bool {
	t := topology.Of(c, 0)
	if c.Err != nil || libmpi.Library.Family != abi.OpenMPI || c.Large || !swapsBlocks(c, t) {
		return c.Invoke()
	}
	c.TellObserver()
	given := c.Arg
	copy(c.Arg[8:], given[6:])
	counts, displacements := make([]int, t.In), make([]int, t.In)
	for side := range 2 {
		count, i := int(given[3*side+1]), 4*side
		for k := range counts {
			counts[k], displacements[k] = count, k*count
		}
		c.Arg[i], c.Arg[i+3] = given[3*side], given[3*side+2]
		c.Ints(i+1, counts)
		c.Ints(i+2, displacements)
	}
	swapBack[int32](c, 6, t)
	if c.Fn = libmpi.Resolve(&procIneighborAlltoallv); persistent {
		c.Fn = libmpi.Resolve(&procNeighborAlltoallvInit)
	}
	return c.Invoke()
}
