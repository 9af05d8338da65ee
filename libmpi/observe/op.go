package observe

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/typemap"
)

// An Action is what an operation does.
type Action uint8

// The actions.
const (
	Send Action = iota + 1
	Receive
	// Probe looks at a message, and Match also keeps it for a later Receive.
	Probe
	Match
	Collective
	Put
	Get
)

// An Op is one operation of a call. Sendrecv has two.
type Op struct {
	Action Action
	// Group is nil if the communicator, window or file is not known.
	Group *Group
	// Peer and Tag are as the program gave them, with the standard's constants. A collective's peer is its root.
	Peer, Tag int
	Data      Block

	// Matched says that the message of a receive is known, and has the source From and the tag Under.
	Matched     bool
	From, Under int
	// Status is the address of a finished receive's status, until the call ends.
	Status    uintptr
	Cancelled bool
	// Serial is for the checker, to number it.
	Serial uint64
}

// A Block is some elements of a datatype.
type Block struct {
	Address uintptr
	Count   int
	// Map is nil if there is no block.
	Map *typemap.Map
}

// Bytes returns the size of the data.
func (b Block) Bytes() int {
	if b.Map == nil {
		return 0
	}
	return b.Count * b.Map.Size
}

var (
	recentTypes [64]atomic.Pointer[libmpi.Datatype]
	opaqueTypes sync.Map // by size
)

// mapOf returns the map of the datatype behind a handle. Of one that the run time or other
// code has made, and may free unseen, it knows only the size.
func mapOf(raw uintptr) *typemap.Map {
	raw = libmpi.KindDatatype.Trim(raw)
	slot := &recentTypes[uint64(raw)*0x9e3779b97f4a7c15>>58]
	if t := slot.Load(); t != nil && t.Is(libmpi.KindDatatype) && t.Raw == raw {
		return t.Map()
	}
	if o := libmpi.Lookup(libmpi.KindDatatype, raw); o.Is(libmpi.KindDatatype) && o.Origin != libmpi.Borrowed {
		slot.Store(libmpi.As[libmpi.Datatype](o))
		return libmpi.As[libmpi.Datatype](o).Map()
	}
	if raw == libmpi.KindDatatype.Null() {
		return nil
	}
	size := AskSize(&std.TypeSize, raw)
	m, known := opaqueTypes.Load(size)
	if !known {
		m, _ = opaqueTypes.LoadOrStore(size, typemap.Opaque(size, 0, size, size))
	}
	return m.(*typemap.Map)
}

// Uses reports whether a side has data on this rank.
func (c *Call) Uses(side Side) bool {
	if side.Buffer < 0 || c.Arg[side.Buffer] == libmpi.Native.InPlace {
		return false
	}
	if c.Shape.Root < 0 {
		return true
	}
	m := libmpi.As[libmpi.Comm](c.Subject)
	return !m.Inter && (!c.Shape.Has(side.Buffer, proc.RootOnly) || c.rank(c.Shape.Root) == m.Rank)
}

// Varies reports whether a side has a count for each rank.
func (c *Call) Varies(side Side) bool { return c.Shape.Has(side.Count, proc.Array) }

// Block returns the data of a side that does not vary.
func (c *Call) Block(side Side) Block {
	switch {
	case side.Buffer < 0:
		return Block{}
	case side.Count < 0:
		return Block{c.Arg[side.Buffer], 1, mapOf(c.Arg[side.Type])}
	}
	return Block{c.Arg[side.Buffer], int(c.Arg[side.Count]), mapOf(c.Arg[side.Type])}
}

// AppendBlocks appends the data of a side that varies, without addresses. It is valid in Before only.
func (c *Call) AppendBlocks(blocks []Block, side Side) []Block {
	wide := c.WideArrays[:c.NumWide]
	k := slices.IndexFunc(wide, func(array []int64) bool { return uintptr(unsafe.Pointer(unsafe.SliceData(array))) == c.Arg[side.Count] })
	if k < 0 {
		return blocks
	}
	for i, count := range wide[k] {
		raw := c.Arg[side.Type]
		if c.Shape.Has(side.Type, proc.Array) {
			raw = handleAt(raw, i)
		}
		blocks = append(blocks, Block{0, int(count), mapOf(raw)})
	}
	return blocks
}

// handleAt reads an element of an array of the library's handles.
func handleAt(array uintptr, i int) uintptr {
	if libmpi.Library.HandleSize == 4 {
		return uintptr(*libmpi.PointerTo[int32](array + uintptr(4*i)))
	}
	return *libmpi.PointerTo[uintptr](array + uintptr(8*i))
}

func (c *Call) rank(position int) int { return libmpi.StandardRank(int(int32(c.Arg[position]))) }

// tag relies on the wildcard being the one tag that is negative.
func (c *Call) tag(position int) int {
	if tag := int(int32(c.Arg[position])); tag >= 0 {
		return tag
	}
	return libmpi.AnyTag
}

// readOps finds the call's operations. One with MPI_PROC_NULL is none.
func (c *Call) readOps() {
	s := c.Shape
	add := func(action Action, peer, tag int, side Side) {
		if peer != libmpi.ProcNull || action == Collective {
			c.Ops = append(c.Ops, Op{Action: action, Group: c.Group, Peer: peer, Tag: tag, Data: c.Block(side)})
		}
	}
	none := Side{Buffer: -1}
	switch {
	case s.Partitioned, c.Subject == nil:
	case s.TakesMessage:
		if message := requestOf(c.Subject); message != nil && len(message.Ops) > 0 {
			op := message.Ops[0]
			op.Action, op.Data = Receive, c.Block(s.Out)
			c.Ops, c.Group, c.Message = append(c.Ops, op), op.Group, message
		}
	case s.Collective && s.Root >= 0:
		add(Collective, c.rank(s.Root), 0, none)
	case s.Collective:
		add(Collective, libmpi.ProcNull, 0, none)
	case c.Subject.Kind == libmpi.KindWin && s.Dest >= 0 && s.In.Buffer >= 0:
		add(Put, c.rank(s.Dest), 0, s.In)
	case c.Subject.Kind == libmpi.KindWin && s.Dest >= 0 && s.Out.Buffer >= 0:
		add(Get, c.rank(s.Dest), 0, s.Out)
	default:
		if s.Dest >= 0 && s.SendTag >= 0 {
			add(Send, c.rank(s.Dest), c.tag(s.SendTag), s.In)
		}
		switch {
		case s.RecvTag < 0:
		case s.Out.Buffer >= 0:
			add(Receive, c.rank(s.Source), c.tag(s.RecvTag), s.Out)
		case s.MakesMessage:
			add(Match, c.rank(s.Source), c.tag(s.RecvTag), none)
		default:
			add(Probe, c.rank(s.Source), c.tag(s.RecvTag), none)
		}
	}
}

// Receives reports whether the operation takes a message, or looks at one.
func (op *Op) Receives() bool {
	return op.Action == Receive || op.Action == Probe || op.Action == Match
}

// arrive learns which message a receive has got.
func (op *Op) arrive(status uintptr) {
	if op.Status = status; op.Matched || !op.Receives() {
		return
	}
	op.From, op.Under = op.Peer, op.Tag
	if status != 0 && (op.Peer == libmpi.AnySource || op.Tag == libmpi.AnyTag) {
		s := libmpi.StatusAt(status)
		op.From, op.Under = s.Source, s.Tag
	}
	op.Matched = op.From >= 0 && op.Under >= 0 && (op.Group == nil || op.From < len(op.Group.Peers))
}

// AskSize is libmpi.AskSize, or zero if the library does not say.
func AskSize(p *proc.Proc, words ...uintptr) int {
	size, _ := libmpi.AskSize(p, words...)
	return max(size, 0)
}
