package check

import (
	"fmt"
	"hash/maphash"
	"runtime/debug"
	"slices"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/check/monitor"
	"github.com/mpigen/mpigen/libmpi/observe"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/typemap"
)

// memory is the bytes of a block.
type memory struct {
	// base is a pointer, so that Go's memory is not reused while it is watched.
	base unsafe.Pointer
	// data has the address of base as its offset.
	data typemap.Part
}

func (m *memory) some() bool { return m.base != nil }

func memoryOf(b observe.Block) memory {
	if b.Bytes() == 0 || !b.Map.Known() {
		return memory{}
	}
	return memory{unsafe.Pointer(libmpi.PointerTo[byte](b.Address)), b.Map.Block(int(b.Address), b.Count)}
}

var seed = maphash.MakeSeed()

// hash is not ok for memory that the processor cannot read, such as a GPU's.
//
//go:nocheckptr
func (m *memory) hash() (sum uint64, ok bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { ok = recover() == nil }()
	m.data.Runs(func(low, high int) bool {
		sum = observe.Mix(sum, maphash.Bytes(seed, unsafe.Slice(libmpi.PointerTo[byte](uintptr(low)), high-low)))
		return true
	})
	return sum, true
}

// overlaps is exact, so interleaved columns of one array do not.
func (m *memory) overlaps(other *memory) bool {
	low, high := m.data.Bounds()
	if otherLow, otherHigh := other.data.Bounds(); high <= otherLow || otherHigh <= low {
		return false
	}
	o := typemap.NewOverlap()
	o.Add(0, m.data)
	o.Add(1, other.data)
	return o.Found()
}

// buffersOf returns the memory that the library reads after the call has returned, and that which a receive writes.
func buffersOf(c *observe.Call) (sent, received memory) {
	s := c.Shape
	if len(c.Ops) == 0 && (c.Subject == nil || c.Subject.Kind != libmpi.KindFile) {
		return sent, received
	}
	// A neighbour or a remote group may be missing, and then a buffer is a placeholder.
	plain := !s.Collective || c.Subject.Kind == libmpi.KindFile || c.Group != nil && !c.Group.Inter && !isNeighborly(s)
	isRoot := s.Root >= 0 && c.Group != nil && c.Ops[0].Peer == c.Group.Rank
	if s.Has(s.In.Buffer, proc.Kept) && (s.In != s.Out || isRoot) && plain && c.Uses(s.In) && !c.Varies(s.In) && (s.MakesRequest || c.Subject.Kind == libmpi.KindWin) {
		sent = memoryOf(c.Block(s.In))
	}
	if n := len(c.Ops); n > 0 && c.Ops[n-1].Action == observe.Receive {
		received = memoryOf(c.Ops[n-1].Data)
	}
	return sent, received
}

// maxWatched bounds the receives and the one-sided operations that a call is compared with.
const maxWatched = 256

// guard begins to watch the memory of an operation that has started.
func (k *checker) guard(r *request) {
	if r.sent.some() {
		r.sum, r.guarded = r.sent.hash()
	}
	if r.received.some() && len(k.receives) < maxWatched {
		k.receives = append(k.receives, r)
	}
	// A synchronization may complete an operation that has a request too.
	if r.guarded && r.Shape.Dest >= 0 && r.Shape.SendTag < 0 {
		if r.guarded = len(k.puts) < maxWatched; r.guarded {
			k.puts = append(k.puts, put{request: r})
		}
	}
}

// A put is a one-sided operation whose memory is watched until a window is synchronized. It has a request, or the rest.
type put struct {
	request *request
	origin  observe.Origin
	sent    memory
	sum     uint64
}

func (k *checker) guardPut(n *call) {
	if len(k.puts) < maxWatched {
		if sum, ok := n.sent.hash(); ok {
			k.puts = append(k.puts, put{nil, n.Origin, n.sent, sum})
		}
	}
}

// release ends the watch, and returns a report if the memory has changed.
func (k *checker) release(r *request, at *observe.Origin) string {
	if i := slices.Index(k.receives, r); i >= 0 {
		k.receives = slices.Delete(k.receives, i, i+1)
	}
	guarded := r.guarded
	if r.guarded = false; guarded && r.sent.differs(r.sum) {
		return k.changed(r.describe(), at)
	}
	return ""
}

func (m *memory) differs(from uint64) bool {
	sum, ok := m.hash()
	return ok && sum != from
}

func (k *checker) changed(started string, at *observe.Origin) string {
	lines := []string{fmt.Sprintf("rank %d started %s", k.rank, started)}
	if at != nil {
		lines = append(lines, fmt.Sprintf("rank %d changed the buffer before %s", k.rank, at.Describe(nil)))
	}
	return monitor.Report("a buffer was changed while it was being sent", lines)
}

func (k *checker) checkOverlap(o observe.Origin, m memory) string {
	for i := 0; i < len(k.receives) && m.some(); i++ {
		if r := k.receives[i]; !r.Cancelling() && r.received.overlaps(&m) {
			return monitor.Report("two receives write the same memory", []string{
				fmt.Sprintf("rank %d started %s", k.rank, r.describe()),
				fmt.Sprintf("rank %d, before waiting for that, posts %s", k.rank, o.Describe(nil)),
			})
		}
	}
	return ""
}

// checkBuffers compares a call with the operations that are under way, and returns any report.
func (k *checker) checkBuffers(n *call) (report string) {
	if !n.Shape.Persistent {
		report = k.checkOverlap(n.Origin, n.received)
	}
	// Which operations a synchronization completes is not followed, so any ends the watch on all.
	if len(k.puts) > 0 && n.Subject != nil && n.Subject.Kind == libmpi.KindWin && n.Shape.In.Buffer < 0 && n.Shape.Out.Buffer < 0 {
		for _, p := range k.puts {
			switch {
			case report != "":
			case p.request != nil:
				report = k.release(p.request, &n.Origin)
			case p.sent.differs(p.sum):
				report = k.changed(p.origin.Describe(nil), &n.Origin)
			}
		}
		k.puts = slices.Delete(k.puts, 0, len(k.puts))
	}
	return report
}
