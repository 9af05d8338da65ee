package libmpi

import (
	"sync/atomic"

	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
)

// A Scope is an object with a group of processes, an error handler, or both.
type Scope struct {
	Object
	Rank, Size int
	// Peers is the number of ranks that calls can name: the remote group's, on an intercommunicator.
	Peers   int
	handler atomic.Pointer[errhandler]
	// Attached is the buffer for buffered sends.
	Attached KeptBuffer
	// Attributes has the predefined attributes, by name, that differ from the library's.
	Attributes map[string]any
}

// Comm is the object of a communicator.
type Comm struct {
	Scope
	Inter    bool
	Topology atomic.Pointer[TopologyInfo]
	// collectives counts the requests that need keeper, once the communicator is freed.
	collectives atomic.Int32
	keeper      atomic.Uintptr
}

func (s *Scope) measure(raw uintptr, rankOf, sizeOf *proc.Proc) error {
	size, err := Ask(sizeOf, 1, raw)
	if err != nil {
		return err
	}
	rank, err := Ask(rankOf, 1, raw)
	s.Rank, s.Size, s.Peers = StandardRank(rank[0].Int()), size[0].Int(), size[0].Int()
	return err
}

// DescribeGroup takes the rank and the size from a group of the library's.
func (s *Scope) DescribeGroup(group uintptr) error {
	return s.measure(group, &std.GroupRank, &std.GroupSize)
}

func (m *Comm) describe() error {
	if err := m.measure(m.Raw, &std.CommRank, &std.CommSize); err != nil {
		return err
	}
	m.Topology.Store(nil)
	inter, err := Ask(&std.CommTestInter, 1, m.Raw)
	m.Inter = inter[0].Int() != 0
	if m.Inter {
		Library.ExpectNetwork() // all that joins two jobs begins with one
		var remote [5]Cell
		remote, err = Ask(&std.CommRemoteSize, 1, m.Raw)
		m.Peers = remote[0].Int()
	}
	return err
}

// Rank returns the caller's cached rank in a communicator or group. It is
// Undefined if the handle is invalid, after the error handler has seen that.
func Rank(k Kind, h Handle) int {
	if h.obj.Is(k) {
		return As[Scope](h.obj).Rank
	}
	rank, _ := RankOrError(k, h)
	return rank
}

// Size is Rank for the size.
func Size(k Kind, h Handle) int {
	if h.obj.Is(k) {
		return As[Scope](h.obj).Size
	}
	size, _ := SizeOrError(k, h)
	return size
}

// RankOrError is Rank with its error.
func RankOrError(k Kind, h Handle) (int, error) {
	s, err := scopeOf(k, h, &std.CommRank, &std.GroupRank)
	return s.Rank, err
}

// SizeOrError is Size with its error.
func SizeOrError(k Kind, h Handle) (int, error) {
	s, err := scopeOf(k, h, &std.CommSize, &std.GroupSize)
	return s.Size, err
}

var noScope = Scope{Rank: Undefined, Size: Undefined}

func scopeOf(k Kind, h Handle, ofComm, ofGroup *proc.Proc) (*Scope, error) {
	if h.obj.Is(k) {
		return As[Scope](h.obj), nil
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
	return As[Scope](h.obj), nil
}

// SubjectComm is the communicator that the call is on, or nil once the call has failed.
func (c *Call) SubjectComm() *Comm {
	if c.Err != nil {
		return nil
	}
	return As[Comm](c.Subject)
}

// Intra refuses an intercommunicator.
func (c *Call) Intra() {
	if m := c.SubjectComm(); m != nil && m.Inter {
		c.Fail(errs.ErrComm, "this needs an intracommunicator")
	}
}

// Inter refuses an intracommunicator.
func (c *Call) Inter() {
	if m := c.SubjectComm(); m != nil && !m.Inter {
		c.Fail(errs.ErrComm, "this needs an intercommunicator")
	}
}

func init() {
	KindComm.Implement(Hooks{Describe: func(o *Object) error { return As[Comm](o).describe() }})
	KindGroup.Implement(Hooks{Describe: func(o *Object) error { return As[Scope](o).DescribeGroup(o.Raw) }})
}

var procsGetAttr = [MaxKinds]*proc.Proc{
	KindComm: &std.CommGetAttr, KindWin: &std.WinGetAttr, KindDatatype: &std.TypeGetAttr,
}

// RawAttr returns an attribute as C sees it.
func RawAttr(o *Object, key uintptr) (word uintptr, found bool) {
	got, err := Ask(procsGetAttr[o.Kind], 2, o.Raw, key)
	return uintptr(got[0]), err == nil && got[1].Int() != 0
}

func worldAttr(name string) (value int, found bool) {
	word, found := RawAttr(&commWorld.Object, predefined[name].Raw)
	if !found {
		return 0, false
	}
	return int(*PointerTo[int32](word)), true
}

// A TopologyInfo is what the checks need to know of a communicator's topology.
type TopologyInfo struct {
	Kind     int
	NumDims  int
	In, Out  int // neighbours of the calling process
	Weighted bool
	// ShortRings are the periodic dimensions of one or two processes.
	ShortRings []int
}
