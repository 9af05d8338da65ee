package libmpi

import (
	"sync"

	"github.com/mpigen/mpigen/libmpi/abi"
)

// Along a periodic dimension of one or two processes, both neighbours are the same.
// What goes to the lower one must arrive as from the higher. Some forms of the
// neighbourhood all-to-all in Open MPI 4 and 5 and MPICH 4.0 swap the two blocks,
// so there they are received the other way round. Other releases may have mended
// that, and so the library is tried rather than asked for its version.

var (
	procCartShift       = Proc{Name: "MPI_Cart_shift"}
	procCartCreate      = Proc{Name: "MPI_Cart_create"}
	procGroupIncl       = Proc{Name: "MPI_Group_incl"}
	procCommCreateGroup = Proc{Name: "MPI_Comm_create_group"}
	procFreeRing        = Proc{Name: "MPI_Comm_free"}

	procNeighborAlltoallv     = Proc{Name: "MPI_Neighbor_alltoallv"}
	procIneighborAlltoallv    = Proc{Name: "MPI_Ineighbor_alltoallv"}
	procNeighborAlltoallvInit = Proc{Name: "MPI_Neighbor_alltoallv_init"}
)

// shortRings lists the dimensions of a grid along which both neighbours are the same.
func (c *Call) shortRings(m *comm, ndims int) (dimensions []int) {
	for d := range ndims {
		if ends := c.ask(&procCartShift, 2, m.raw, uintptr(d), 1); ends[0].int() == ends[1].int() && ends[0].int() >= 0 {
			dimensions = append(dimensions, d)
		}
	}
	return dimensions
}

// swapping holds the outcome of swapsOnTrial for blocking calls, and for requests.
var swapping [2]struct {
	sync.Mutex
	known, swaps bool
}

// swapsBlocks reports whether the call would swap blocks on its topology.
func (c *Call) swapsBlocks(t *topology) bool {
	if len(t.shortRings) == 0 || c.err != nil {
		return false
	}
	s := &swapping[boolInt(c.proc.Async)]
	s.Lock()
	defer s.Unlock()
	if !s.known {
		s.swaps = c.swapsOnTrial()
		s.known = c.err == nil
	}
	return s.swaps && s.known
}

// swapsOnTrial exchanges two bytes on a ring of the calling process alone.
func (c *Call) swapsOnTrial() bool {
	trial := open(&procNeighborAlltoallv)
	var made []func()
	create := func(p, free *Proc, k Kind, words ...uintptr) uintptr {
		raw := k.trim(uintptr(trial.ask(p, 1, words...)[0]))
		if trial.err == nil {
			made = append(made, func() { _ = askByRef(free, raw) })
		}
		return raw
	}
	trial.Ints(0, []int{c.comm().rank})
	trial.Ints(1, []int{1, 1})
	whole := create(&procCommGroup, &procGroupFree, KindGroup, c.on.raw)
	self := create(&procGroupIncl, &procGroupFree, KindGroup, whole, 1, trial.arg[0])
	alone := create(&procCommCreateGroup, &procFreeRing, KindComm, c.on.raw, self, 0)
	ring := create(&procCartCreate, &procFreeRing, KindComm, alone, 1, trial.arg[1], trial.arg[1], 0)

	copy(array[byte](trial, 0, 2), []byte{1, 2})
	trial.Ints(2, []int{0, 1})
	received := array[byte](trial, 4, 2)
	trial.arg[3], trial.arg[8] = byteType.raw, ring
	copy(trial.arg[5:8], trial.arg[1:])
	if c.proc.Async {
		trial.fn = procIneighborAlltoallv.resolve()
		trial.OutHandle(9, KindRequest)
		trial.Invoke()
		trial.fn, trial.arg[0] = procWaitOne.resolve(), trial.arg[9]
		trial.OutStatus(1)
	}
	swaps := trial.Invoke() && received[0] == 1
	for _, free := range made {
		free()
	}
	c.failWith(trial.close())
	return swaps
}

// swapBack swaps the elements for short rings in the array at i, which has one for each neighbour.
func swapBack[T any](c *Call, i int, t *topology) {
	blocks := arrayAt[T](c, i, t.in)
	for _, d := range t.shortRings {
		blocks[2*d], blocks[2*d+1] = blocks[2*d+1], blocks[2*d]
	}
}

// swapBackVarying is swapBack for all the arrays of the Varying at i.
func (c *Call) swapBackVarying(i int, t *topology, l layout) {
	swapBack[int64](c, i+1, t)
	swapBack[int64](c, i+2, t)
	switch {
	case !l.typed:
	case kinds[KindDatatype].narrow:
		swapBack[int32](c, i+3, t)
	default:
		swapBack[uintptr](c, i+3, t)
	}
}

// InvokeNeighborAlltoall is Invoke for the forms of MPI_Neighbor_alltoall that make a request.
// Where Open MPI swaps their blocks, the form with displacements stands in.
func (c *Call) InvokeNeighborAlltoall(persistent bool) bool {
	t := c.topology(0)
	if c.err != nil || lib.Family != abi.OpenMPI || c.large || !c.swapsBlocks(t) {
		return c.Invoke()
	}
	given := c.arg
	copy(c.arg[8:], given[6:])
	counts, displacements := make([]int, t.in), make([]int, t.in)
	for side := range 2 {
		count, i := int(given[3*side+1]), 4*side
		for k := range counts {
			counts[k], displacements[k] = count, k*count
		}
		c.arg[i], c.arg[i+3] = given[3*side], given[3*side+2]
		c.Ints(i+1, counts)
		c.Ints(i+2, displacements)
	}
	swapBack[int32](c, 6, t)
	if c.fn = procIneighborAlltoallv.resolve(); persistent {
		c.fn = procNeighborAlltoallvInit.resolve()
	}
	return c.Invoke()
}
