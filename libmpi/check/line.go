package check

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/check/monitor"
	"github.com/mpigen/mpigen/libmpi/enums"
	"github.com/mpigen/mpigen/libmpi/observe"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
)

// A line joins a rank to the monitor, on a duplicate of the world. A rank has one batch on its way at a time, so one
// that is slow to be read holds up its sender, and no more. Rank 0 answers once, to dismiss the others.
type line struct {
	comm       uintptr
	rank, size int
	out        transfer
	in         []*transfer
	spare      []*transfer
	batch      monitor.Batch
	// closed says that the rank was dismissed, or that the library has failed, as when a rank has died.
	closed bool
}

// A transfer is a message on its way.
type transfer struct {
	request uintptr
	active  bool
	peer    int
	data    []byte
	pinner  runtime.Pinner
}

// connect opens the line, or says why the ranks cannot be compared. All ranks come to the same answer.
func (c *courier) connect(job observe.Job) (why string) {
	got, err := libmpi.Ask(&std.CommDup, 1, libmpi.PredefinedObject("MPI_COMM_WORLD").Raw)
	if err != nil {
		return err.Error()
	}
	l := &line{comm: libmpi.KindComm.Trim(uintptr(got[0])), rank: job.Rank, size: job.Size}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	obstacles := new([2]byte)
	pinner.Pin(obstacles)
	level := l.ask(&std.QueryThread, 1)[0].Int()
	obstacles[0] = byte(libmpi.BoolInt(enums.ThreadLevel.ToStandard(level) < libmpi.ThreadMultiple))
	obstacles[1] = byte(libmpi.BoolInt(libmpi.Library.Shared()))
	l.ask(&std.Allreduce, 0, libmpi.Native.InPlace, uintptr(unsafe.Pointer(obstacles)), 2, libmpi.ByteType.Raw, libmpi.PredefinedObject("MPI_BOR").Raw, l.comm)
	switch {
	case obstacles[0] != 0:
		why = "MPI runs below THREAD_MULTIPLE"
	case obstacles[1] != 0:
		why = "other code in the program is linked with MPI"
	default:
		if c.line = l; job.Rank == 0 {
			c.monitor = monitor.New(job.Size)
		}
		c.Lock()
		defer c.Unlock()
		c.groupOf(job.World)
		return ""
	}
	l.hangUp()
	return why
}

func (l *line) ask(p *proc.Proc, outs int, words ...uintptr) [5]libmpi.Cell {
	got, err := libmpi.Ask(p, outs, words...)
	l.closed = l.closed || err != nil
	return got
}

func (t *transfer) address() uintptr {
	t.pinner.Pin(unsafe.SliceData(t.data))
	return uintptr(unsafe.Pointer(unsafe.SliceData(t.data)))
}

// done reports whether a transfer has ended.
func (l *line) done(t *transfer) bool {
	if !t.active {
		return true
	}
	c := libmpi.BeginInternal(&std.Test)
	c.Ref(0, libmpi.Cell(t.request))
	c.Out(1)
	c.OutStatus(2)
	if c.Invoke() && c.GotBool(1) {
		t.active = false
		t.pinner.Unpin()
	}
	l.closed = c.EndInternal() != nil || l.closed
	return !t.active
}

func (l *line) free() bool { return l.done(&l.out) }

func (l *line) transferring() bool { return len(l.in) > 0 || l.out.active && len(l.out.data) > 1<<18 }

func (l *line) send(b *monitor.Batch) {
	l.out.data = b.Append(l.out.data[:0])
	l.out.request, l.out.active = uintptr(l.ask(&std.Issend, 1, l.out.address(), uintptr(len(l.out.data)), libmpi.ByteType.Raw, 0, 0, l.comm)[0]), true
}

// probe starts to receive a message, if there is one.
func (l *line) probe(source int) bool {
	c := libmpi.BeginInternal(&std.Improbe)
	c.Word(0, source)
	c.Arg[1], c.Arg[2] = 0, l.comm
	c.Out(3)
	c.Out(4)
	c.OutStatus(5)
	found := c.Invoke() && c.GotBool(3)
	if found {
		if len(l.spare) == 0 {
			l.spare = append(l.spare, new(transfer))
		}
		t := l.spare[len(l.spare)-1]
		t.peer, t.active, l.spare = c.GotStatus().Source, true, l.spare[:len(l.spare)-1]
		size := l.ask(&std.GetCount, 1, c.Arg[5], libmpi.ByteType.Raw)[0].Int()
		t.data = slices.Grow(t.data[:0], size+1)[:size]
		t.request = uintptr(l.ask(&std.Imrecv, 1, t.address(), uintptr(size), libmpi.ByteType.Raw, c.Arg[4])[0])
		l.in = append(l.in, t)
	}
	l.closed = c.EndInternal() != nil || l.closed
	return found && !l.closed
}

// maxIncoming bounds the monitor's memory for batches.
const maxIncoming = 64

// receive passes on the batches that have arrived, each rank's in order, and reports whether any was long.
func (l *line) receive(use func(from int, b *monitor.Batch)) (busy bool) {
	// Open MPI sees what one probe has fetched only in the next.
	for misses := 0; misses < 2 && len(l.in) < maxIncoming && l.size > 1 && !l.closed; {
		if !l.probe(libmpi.Constant("MPI_ANY_SOURCE")) {
			misses++
		}
	}
	busy = len(l.in) == maxIncoming
	behind := make([]int, 0, maxIncoming)
	l.in = slices.DeleteFunc(l.in, func(t *transfer) bool {
		if slices.Contains(behind, t.peer) || !l.done(t) {
			behind = append(behind, t.peer)
			return false
		}
		if l.batch.Decode(t.data) != nil {
			l.closed = true
			return true
		}
		use(t.peer, &l.batch)
		busy, l.spare = busy || len(l.batch.Events) > busyEvents, append(l.spare, t)
		return true
	})
	return busy
}

// listen looks for the dismissal.
func (l *line) listen() {
	if len(l.in) == 0 && !l.probe(0) {
		l.probe(0)
	}
	if len(l.in) > 0 && l.done(l.in[0]) {
		l.in, l.closed = nil, true
	}
}

func (l *line) dismiss() {
	for rank := 1; rank < l.size; rank++ {
		l.ask(&std.Send, 0, 0, 0, libmpi.ByteType.Raw, uintptr(rank), 0, l.comm)
	}
	l.closed = true
}

// abandoned keeps the memory of transfers that never ended.
var abandoned []*line

func (l *line) hangUp() {
	if !l.free() || len(l.in) > 0 {
		abandoned = append(abandoned, l)
	}
	_ = libmpi.AskByRef(&std.CommFree, l.comm)
}
