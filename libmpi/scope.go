package libmpi

import "sync/atomic"

// A scope is an object with a group of processes, an error handler, or both.
type scope struct {
	Object
	rank, size int
	// peers is the number of ranks that calls can name: the remote group's, on an intercommunicator.
	peers   int
	handler atomic.Pointer[errhandler]
	// attached is the buffer for buffered sends.
	attached keptBuffer
}

type comm struct {
	scope
	inter    bool
	topology atomic.Pointer[topology]
	// collectives counts the requests that need keeper, once the communicator is freed.
	collectives atomic.Int32
	keeper      atomic.Uintptr
}

var (
	procCommRank       = Proc{Name: "MPI_Comm_rank"}
	procCommSize       = Proc{Name: "MPI_Comm_size"}
	procCommTestInter  = Proc{Name: "MPI_Comm_test_inter"}
	procCommRemoteSize = Proc{Name: "MPI_Comm_remote_size"}
	procGroupRank      = Proc{Name: "MPI_Group_rank"}
	procGroupSize      = Proc{Name: "MPI_Group_size"}
	procGroupFree      = Proc{Name: "MPI_Group_free"}
)

func (s *scope) measure(raw uintptr, rankOf, sizeOf *Proc) error {
	size, err := ask(sizeOf, 1, raw)
	if err != nil {
		return err
	}
	rank, err := ask(rankOf, 1, raw)
	s.rank, s.size, s.peers = standardRank(rank[0].int()), size[0].int(), size[0].int()
	return err
}

func (s *scope) describeGroup(group uintptr) error {
	return s.measure(group, &procGroupRank, &procGroupSize)
}

func (m *comm) describe() error {
	if err := m.measure(m.raw, &procCommRank, &procCommSize); err != nil {
		return err
	}
	m.topology.Store(nil)
	inter, err := ask(&procCommTestInter, 1, m.raw)
	if m.inter = inter[0].int() != 0; m.inter {
		var remote [5]cell
		remote, err = ask(&procCommRemoteSize, 1, m.raw)
		m.peers = remote[0].int()
	}
	return err
}

// Rank returns the caller's cached rank in a communicator or group. It is
// Undefined if the handle is invalid, after the error handler has seen that.
func Rank(k Kind, h Handle) int {
	if h.obj.is(k) {
		return as[scope](h.obj).rank
	}
	rank, _ := RankOrError(k, h)
	return rank
}

// Size is Rank for the size.
func Size(k Kind, h Handle) int {
	if h.obj.is(k) {
		return as[scope](h.obj).size
	}
	size, _ := SizeOrError(k, h)
	return size
}

// RankOrError is Rank with its error.
func RankOrError(k Kind, h Handle) (int, error) {
	s, err := scopeOf(k, h, &procCommRank, &procGroupRank)
	return s.rank, err
}

// SizeOrError is Size with its error.
func SizeOrError(k Kind, h Handle) (int, error) {
	s, err := scopeOf(k, h, &procCommSize, &procGroupSize)
	return s.size, err
}

var noScope = scope{rank: Undefined, size: Undefined}

func scopeOf(k Kind, h Handle, ofComm, ofGroup *Proc) (*scope, error) {
	if h.obj.is(k) {
		return as[scope](h.obj), nil
	}
	p := ofComm
	if k == KindGroup {
		p = ofGroup
	}
	c := Begin(p)
	c.On(0, k, h)
	if err := c.End(); err != nil {
		return &noScope, err
	}
	return as[scope](h.obj), nil
}

// comm is the communicator that the call is on, or nil once the call has failed.
func (c *Call) comm() *comm {
	if c.err != nil {
		return nil
	}
	return as[comm](c.on)
}

// Intra refuses an intercommunicator.
func (c *Call) Intra() {
	if m := c.comm(); m != nil && m.inter {
		c.Fail(ErrComm, "this needs an intracommunicator")
	}
}

// Inter refuses an intracommunicator.
func (c *Call) Inter() {
	if m := c.comm(); m != nil && !m.inter {
		c.Fail(ErrComm, "this needs an intercommunicator")
	}
}

// Leaders passes the four arguments that say how two groups find each other:
// the local leader, the peer communicator, the remote leader and a tag.
func (c *Call) Leaders(i, local int, peer Handle, remote, tag int) {
	c.Intra()
	c.Member(i, local, ErrRank)
	c.arg[i+1], c.arg[i+2] = kinds[KindComm].null, 0
	c.Tag(i+3, tag)
	if m := c.comm(); m != nil && m.rank == local {
		c.PeerIn(i+1, KindComm, peer, remote)
	}
}

// PeerIn passes a communicator or group, and then a rank in it.
func (c *Call) PeerIn(i int, k Kind, h Handle, rank int) {
	if o := c.usable(k, h); o != nil {
		c.arg[i] = o.raw
		c.Below(i+1, rank, as[scope](o).peers, ErrRank)
	}
}

// OutLateComm passes storage for a communicator that a request will deliver.
func (c *Call) OutLateComm(i int) {
	out := c.handleArray(i, KindComm, 1)
	out.set(0, kinds[KindComm].null)
}

// GotLateComm reads the communicator of OutLateComm, which becomes usable when the request completes.
func (c *Call) GotLateComm(i int, request Handle) Handle {
	o, storage, handler := newObject(KindComm, 0, owned), foreign[uintptr](c.arg[i]), c.handlerFor(KindComm)
	whenComplete(request, func() {
		o.raw = KindComm.trim(*storage)
		if o.raw == kinds[KindComm].null || describe(o) != nil || as[scope](o).install(handler) != nil {
			retire(o)
		} else {
			publish(o)
		}
	})
	return Handle{o}
}
