package messaging_test

import (
	"math"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/workaround"
	"github.com/mpigen/mpigen/mpitest"
	. "github.com/mpigen/mpigen/tests/internal/expect"
)

func TestPointToPoint(t *testing.T) {
	run(t, 2, sendModes, sendReceive, sendReceiveNonblocking, sendReceiveNonblockingStatus, wildcards, nullProcess, emptyMessages,
		truncation, probes, matchedProbes, partitions, partitionGuards,
		attachedBuffers, automaticBuffer, messageGuards)
}

// On MPICH the data of Isendrecv goes in the background, and Finalize must not cut it off.
func TestIsendrecvJustBeforeFinalize(t *testing.T) {
	mpitest.Run(t, 2, func(t *testing.T, world mpi.Comm) {
		const n = 1 << 20
		request := MustIfSupported(world.Isendrecv(mpi.Slice(sequence(0, n)), []int{1, mpi.ProcNull}[world.Rank()], 0, none, mpi.ProcNull, 0))(t)
		wait(t, request)
		if world.Rank() == 1 {
			time.Sleep(200 * time.Millisecond) // for rank 0 to get ahead
			in := blanks(n)
			Must(world.Recv(mpi.Slice(in), 0, 0))(t)
			Equal(t, slices.Equal(in, sequence(0, n)), true)
		}
	})
}

// received checks the envelope and the length of a message of ints.
func received(t *testing.T, status mpi.Status, source, tag, count int) {
	t.Helper()
	Equal(t, []int{status.Source, status.Tag, Must(status.GetCount(mpi.Int64T))(t)}, []int{source, tag, count})
}

func sendModes(t *testing.T, world mpi.Comm) {
	type start = func(mpi.Buffer, int, int) (mpi.Request, error)
	rank, left, right := ring(world)
	OK(t, mpi.BufferAttach(mpi.Slice(make([]byte, 1<<20))))
	defer func() { Must(mpi.BufferDetach())(t) }()
	for _, mode := range []struct {
		name                    string
		blocking                func(mpi.Buffer, int, int) error
		nonblocking, persistent start
	}{
		{"standard", world.Send, world.Isend, world.SendInit},
		{"buffered", world.Bsend, world.Ibsend, world.BsendInit},
		{"synchronous", world.Ssend, world.Issend, world.SsendInit},
		{"ready", world.Rsend, world.Irsend, world.RsendInit},
	} {
		t.Run(mode.name, func(t *testing.T) {
			const n = 10_000 // past the size that libraries send eagerly
			out, in := make([]int, n), blanks(n+1)
			receive := own(world.RecvInit(mpi.Slice(in), left, 7))(t)
			persistent := own(mode.persistent(mpi.Slice(out), right, 7))(t)
			restart := func() { OK(t, persistent.Start()); wait(t, persistent) }
			for round, send := range []func(){
				func() { OK(t, mode.blocking(mpi.Slice(out), right, 7)) },
				func() { wait(t, Must(mode.nonblocking(mpi.Slice(out), right, 7))(t)) },
				restart, restart,
			} {
				copy(out, sequence(10*round+rank, n))
				OK(t, receive.Start())
				OK(t, world.Barrier())
				send()
				received(t, Must(receive.Wait())(t), left, 7, n)
				Equal(t, in, append(sequence(10*round+left, n), blank))
			}
		})
	}
}

func sendReceive(t *testing.T, world mpi.Comm) {
	rank, left, right := ring(world)
	in := blanks(3)
	received(t, Must(world.Sendrecv(mpi.Slice([]int{rank, math.MaxInt}), right, rank, mpi.Slice(in), left, left))(t), left, left, 2)
	Equal(t, in, []int{left, math.MaxInt, blank})

	both := sequence(rank, 3)
	received(t, Must(world.SendrecvReplace(mpi.Slice(both), right, 4, mpi.AnySource, mpi.AnyTag))(t), left, 4, 3)
	Equal(t, both, sequence(left, 3))
}

func sendReceiveNonblocking(t *testing.T, world mpi.Comm) {
	rank, left, right := ring(world)
	in, both := blanks(3), sequence(rank, 3)
	wait(t, MustIfSupported(world.Isendrecv(mpi.Slice(sequence(rank, 2)), right, 1, mpi.Slice(in), left, 1))(t),
		Must(world.IsendrecvReplace(mpi.Slice(both), right, 2, left, 2))(t))
	Equal(t, in, []int{left, left + 1, blank})
	Equal(t, both, sequence(left, 3))

	out, got := []particle{sample(rank)}, make([]particle, 1)
	for range 3 {
		wait(t, Must(world.Isendrecv(mpi.Slice(out), right, 1, mpi.Slice(got), left, 1))(t))
		Equal(t, got[0], sample(left))
		wait(t, Must(world.IsendrecvReplace(mpi.Slice(got), left, 1, right, 1))(t))
		Equal(t, got, out)
	}
}

func sendReceiveNonblockingStatus(t *testing.T, world mpi.Comm) {
	rank, left, right := ring(world)
	request := MustIfSupported(world.Isendrecv(mpi.Slice(sequence(rank, 2)), right, 5, mpi.Slice(blanks(3)), mpi.AnySource, mpi.AnyTag))(t)
	received(t, Must(request.Wait())(t), left, 5, 2)
	request = Must(world.IsendrecvReplace(mpi.Slice(blanks(3)), right, 6, left, 6))(t)
	received(t, Must(request.Wait())(t), left, 6, 3)
	request = Must(world.Isendrecv(mpi.Slice(blanks(1)), mpi.ProcNull, 5, mpi.Slice(blanks(3)), mpi.ProcNull, 5))(t)
	received(t, Must(request.Wait())(t), mpi.ProcNull, mpi.AnyTag, 0)
}

func wildcards(t *testing.T, world mpi.Comm) {
	rank, left, right := ring(world)
	const tag = 32767 // the least upper bound that the standard allows
	send := Must(world.Isend(mpi.Ptr(&rank), right, tag))(t)
	got := blank
	received(t, Must(world.Recv(mpi.Ptr(&got), mpi.AnySource, mpi.AnyTag))(t), left, tag, 1)
	Equal(t, got, left)
	wait(t, send)
}

func nullProcess(t *testing.T, world mpi.Comm) {
	in := blanks(2)
	buffer := mpi.Slice(in)
	nothing := func(status mpi.Status, err error) {
		t.Helper()
		OK(t, err)
		received(t, status, mpi.ProcNull, mpi.AnyTag, 0)
	}
	nothing(Must(world.Irecv(buffer, mpi.ProcNull, 0))(t).Wait())
	OK(t, world.Send(buffer, mpi.ProcNull, 0))
	nothing(world.Recv(buffer, mpi.ProcNull, 0))
	nothing(world.Probe(mpi.ProcNull, 0))
	nothing(world.SendrecvReplace(buffer, mpi.ProcNull, 0, mpi.ProcNull, 0))

	message, status := Must2(world.Mprobe(mpi.ProcNull, 0))(t)
	Equal(t, message == mpi.MessageNoProc, true)
	nothing(status, nil)
	nothing(message.Mrecv(buffer))
	nothing(Must(mpi.MessageNoProc.Imrecv(buffer))(t).Wait())

	persistent := own(world.RecvInit(buffer, mpi.ProcNull, 0))(t)
	for range 2 {
		OK(t, persistent.Start())
		requests, statuses := []mpi.Request{Must(world.Irecv(buffer, mpi.ProcNull, 0))(t), persistent}, make([]mpi.Status, 2)
		OK(t, mpi.Waitall(requests, statuses))
		nothing(statuses[0], nil)
		if workaround.PersistentNullStatus.On() {
			statuses[1].Source = mpi.ProcNull
		}
		nothing(statuses[1], nil)
	}
	Equal(t, in, blanks(2))
}

func emptyMessages(t *testing.T, world mpi.Comm) {
	_, left, right := ring(world)
	for _, empty := range []mpi.Buffer{{}, mpi.Slice[int](nil), mpi.Slice([]int{}), mpi.Ptr[int](nil), mpi.Slice(make([]struct{}, 3))} {
		received(t, Must(world.Sendrecv(empty, right, 1, mpi.Slice(blanks(1)), left, 1))(t), left, 1, 0)
		received(t, Must(world.SendrecvReplace(empty, right, 1, left, 1))(t), left, 1, 0)
	}
}

func truncation(t *testing.T, world mpi.Comm) {
	_, left, right := ring(world)
	for _, n := range []int{4, 100_000} {
		send, in := Must(world.Isend(mpi.Slice(sequence(0, n)), right, 0))(t), blanks(n)
		Is(t, errorOf(world.Recv(mpi.Slice(in[:n/2]), left, 0)), mpi.ErrTruncate)
		if in[n/2] != blank || in[n-1] != blank {
			t.Errorf("a message of %d elements was written past a buffer of %d", n, n/2)
		}
		wait(t, send)
	}
}

func probes(t *testing.T, world mpi.Comm) {
	_, left, right := ring(world)
	found, _ := Must2(world.Iprobe(left, 2))(t)
	Equal(t, found, false)
	send := Must(world.Isend(mpi.Slice(sequence(0, 5)), right, 1))(t)
	status := Must(world.Probe(mpi.AnySource, mpi.AnyTag))(t)
	received(t, status, left, 1, 5)
	Equal(t, Must(status.GetCount(mpi.Byte))(t), 40)
	Equal(t, Must(status.GetCount(mpi.CDoubleComplex))(t), mpi.Undefined)
	found, status = Must2(world.Iprobe(left, mpi.AnyTag))(t)
	Equal(t, found, true)
	received(t, status, left, 1, 5)
	Must(world.Recv(mpi.Slice(blanks(5)), left, 1))(t)
	wait(t, send)
}

func matchedProbes(t *testing.T, world mpi.Comm) {
	_, left, right := ring(world)
	found, message, _ := Must3(world.Improbe(left, 9))(t)
	Equal(t, !found && message == mpi.MessageNull, true)
	first := Must(world.Isend(mpi.Slice([]int{1, 2}), right, 1))(t)
	second := Must(world.Isend(mpi.Slice([]int{3}), right, 1))(t)

	message, status := Must2(world.Mprobe(mpi.AnySource, 1))(t)
	received(t, status, left, 1, 2)
	var later mpi.Message
	until(t, func() bool { found, later, status = Must3(world.Improbe(left, mpi.AnyTag))(t); return found })
	received(t, status, left, 1, 1)

	in := blanks(3)
	received(t, Must(Must(later.Imrecv(mpi.Slice(in[2:])))(t).Wait())(t), left, 1, 1)
	Is(t, errorOf(message.Mrecv(mpi.InPlace)), mpi.ErrBuffer) // which leaves the message as it is
	received(t, Must(message.Mrecv(mpi.Slice(in[:2])))(t), left, 1, 2)
	Equal(t, in, []int{1, 2, 3})
	for _, used := range []mpi.Message{message, later, mpi.MessageNull} {
		Equal(t, used.Valid(), false)
		Is(t, errorOf(used.Mrecv(mpi.Slice(in))), mpi.ErrRequest)
	}
	wait(t, first, second)
}

// partitioned makes a transfer of four partitions from rank 0 to rank 1.
func partitioned(t *testing.T, world mpi.Comm, data []int) mpi.Request {
	if world.Rank() == 0 {
		return own(world.PsendInit(mpi.Slice(data), 4, 1, 3, mpi.InfoNull))(t)
	}
	return own(world.PrecvInit(mpi.Slice(data), 4, 0, 3, mpi.InfoNull))(t)
}

func partitions(t *testing.T, world mpi.Comm) {
	data := blanks(8)
	request := partitioned(t, world, data)
	for round := range 2 {
		OK(t, request.Start())
		if world.Rank() == 0 {
			copy(data, sequence(round, 8))
			OK(t, request.Pready(3))
			OK(t, request.PreadyRange(1, 2))
			OK(t, request.PreadyList([]int{0}))
		} else {
			until(t, func() bool { return Must(request.Parrived(3))(t) })
			Equal(t, data[6:], sequence(round+6, 2))
		}
		wait(t, request)
		Equal(t, data, sequence(round, 8))
	}
}

func partitionGuards(t *testing.T, world mpi.Comm) {
	request := partitioned(t, world, blanks(8))
	Is(t, errorOf(world.PsendInit(mpi.Slice(blanks(7)), 4, 1, 0, mpi.InfoNull)), mpi.ErrCount)
	Is(t, errorOf(world.PrecvInit(mpi.Slice(blanks(8)), 0, 1, 0, mpi.InfoNull)), mpi.ErrCount)
	Is(t, errorOf(world.PrecvInit(mpi.Slice(blanks(8)), 4, mpi.AnySource, 0, mpi.InfoNull)), mpi.ErrRank)
	Is(t, request.Pready(0), mpi.ErrRequest)
	OK(t, request.Start())
	Is(t, request.Cancel(), mpi.ErrRequest)
	if world.Rank() == 0 {
		Is(t, request.Pready(4), mpi.ErrArg)
		Is(t, request.PreadyRange(2, 1), mpi.ErrArg)
		Is(t, request.PreadyList([]int{0, -1}), mpi.ErrArg)
		Is(t, errorOf(request.Parrived(0)), mpi.ErrRequest)
		OK(t, request.PreadyRange(0, 3))
	} else {
		Is(t, errorOf(request.Parrived(4)), mpi.ErrArg)
	}
	wait(t, request)
}

// An attachment is one of the three places for the buffer of buffered sends.
type attachment struct {
	comm   mpi.Comm
	attach func(mpi.Buffer) error
	flush  func() error
	iflush func() (mpi.Request, error)
	detach func() (mpi.Buffer, error)
}

func attachedBuffers(t *testing.T, world mpi.Comm) {
	process := attachment{world, mpi.BufferAttach, mpi.BufferFlush, mpi.BufferIflush, mpi.BufferDetach}
	t.Run("process", process.check)
	t.Run("flush", process.checkFlush)
	t.Run("communicator", func(t *testing.T) {
		comm := own(world.Dup())(t)
		a := attachment{comm, comm.AttachBuffer, comm.FlushBuffer, comm.IflushBuffer, comm.DetachBuffer}
		a.check(t)
		a.checkFlush(t)
		OK(t, comm.AttachBuffer(mpi.Slice(make([]byte, 4096)))) // to be released by Free
	})
	t.Run("session", func(t *testing.T) {
		s := session(t)
		group := own(s.GroupFromSessionPset("mpi://WORLD"))(t)
		comm := own(group.CommCreateFromGroup("buffered", mpi.InfoNull, mpi.ErrorsReturn))(t)
		a := attachment{comm, s.AttachBuffer, s.FlushBuffer, s.IflushBuffer, s.DetachBuffer}
		a.check(t)
		a.checkFlush(t)
	})
}

// pass sends a message round the ring that no receive is waiting for.
func (a attachment) pass(t *testing.T) {
	rank, left, right := ring(a.comm)
	in := blanks(5000)
	OK(t, a.comm.Bsend(mpi.Slice(sequence(rank, len(in))), right, 0))
	Must(a.comm.Recv(mpi.Slice(in), left, 0))(t)
	Equal(t, in, sequence(left, len(in)))
}

func (a attachment) check(t *testing.T) {
	room := mpi.Slice(make([]int, 5000+mpi.BsendOverhead/8))
	Supported(t, a.attach(room))
	Is(t, a.attach(room), mpi.ErrBuffer)
	a.pass(t)
	Equal(t, Must(a.detach())(t) == room, true)
	Is(t, errorOf(a.detach()), mpi.ErrBuffer)
	Is(t, a.attach(mpi.Slice(make([]byte, 8))), mpi.ErrBuffer)
	Is(t, a.attach(mpi.InPlace), mpi.ErrBuffer)
}

func (a attachment) checkFlush(t *testing.T) {
	OK(t, a.attach(mpi.Slice(make([]int, 5000+mpi.BsendOverhead/8)))) // room for one message
	defer func() { Must(a.detach())(t) }()
	a.pass(t)
	Supported(t, a.flush())
	a.pass(t)
	wait(t, Must(a.iflush())(t))
	a.pass(t)
}

func automaticBuffer(t *testing.T, world mpi.Comm) {
	Supported(t, mpi.BufferAttach(mpi.BufferAutomatic))
	attachment{comm: world}.pass(t)
	Equal(t, Must(mpi.BufferDetach())(t) == mpi.BufferAutomatic, true)
}

func messageGuards(t *testing.T, world mpi.Comm) {
	data := blanks(4)
	uncommitted, freed := own(mpi.Int64T.Contiguous(2))(t), committed(mpi.Int64T.Contiguous(2))(t)
	stale := mpi.SliceAs(data, 1, freed)
	OK(t, freed.Free())
	for name, bad := range map[string]struct {
		buffer mpi.Buffer
		want   error
	}{
		"too many":      {mpi.SliceAs(data, 5, mpi.Int64T), mpi.ErrBuffer},
		"too wide":      {mpi.SliceAs(data, 4, mpi.CDoubleComplex), mpi.ErrBuffer},
		"strided past":  {mpi.SliceAs(data, 1, committed(mpi.Int64T.Vector(2, 1, 4))(t)), mpi.ErrBuffer},
		"before start":  {mpi.SliceAs(data, 1, committed(mpi.Int64T.Indexed([]int{1}, []int{-1}))(t)), mpi.ErrBuffer},
		"running back":  {mpi.SliceAs(data, 2, committed(mpi.Int64T.CreateResized(0, -8))(t)), mpi.ErrBuffer},
		"overhanging":   {mpi.SliceAs(data, 4, committed(mpi.CDoubleComplex.CreateResized(0, 8))(t)), mpi.ErrBuffer},
		"nil slice":     {mpi.SliceAs[int](nil, 1, mpi.Int64T), mpi.ErrBuffer},
		"nil address":   {mpi.Raw(nil, 1, mpi.Int64T), mpi.ErrBuffer},
		"in place":      {mpi.InPlace, mpi.ErrBuffer},
		"automatic":     {mpi.BufferAutomatic, mpi.ErrBuffer},
		"negative":      {mpi.SliceAs(data, -1, mpi.Int64T), mpi.ErrCount},
		"overflowing":   {mpi.Raw(unsafe.Pointer(&data[0]), 1<<61, mpi.Int64T), mpi.ErrCount},
		"null type":     {mpi.SliceAs(data, 1, mpi.DatatypeNull), mpi.ErrType},
		"uncommitted":   {mpi.SliceAs(data, 1, uncommitted), mpi.ErrType},
		"freed type":    {stale, mpi.ErrType},
		"strings":       {mpi.Slice([]string{"x"}), mpi.ErrType},
		"inner pointer": {mpi.Ptr(&struct{ a [2]struct{ p *int } }{}), mpi.ErrType},
		"retyped maps":  {mpi.SliceAs([]map[int]int{nil}, 8, mpi.Byte), mpi.ErrType},
	} {
		t.Run(name, func(t *testing.T) {
			Is(t, world.Send(bad.buffer, 0, 0), bad.want)
			Is(t, errorOf(world.Irecv(bad.buffer, 0, 0)), bad.want)
			Is(t, errorOf(world.Sendrecv(mpi.Slice(data), 0, 0, bad.buffer, 0, 0)), bad.want)
		})
	}
	good := mpi.Slice(data)
	for _, rank := range []int{world.Size(), 1 << 32, mpi.AnySource, mpi.Root, mpi.Undefined} {
		Is(t, errorOf(world.Isend(good, rank, 0)), mpi.ErrRank)
	}
	for _, tag := range []int{-1, mpi.AnyTag, 1 << 32} {
		Is(t, world.Send(good, 0, tag), mpi.ErrTag)
	}
	Is(t, errorOf(world.Recv(good, world.Size(), 0)), mpi.ErrRank)
	Is(t, errorOf(world.Probe(0, -1)), mpi.ErrTag)
	Is(t, mpi.CommNull.Send(good, 0, 0), mpi.ErrComm)
}

func blockingCallsAllocateNothing(t *testing.T, world mpi.Comm) {
	rank, left, right := ring(world)
	out, in, particles, counts := blanks(2), blanks(4), make([]particle, 2), []int{1, 1}
	persistent := []mpi.Request{own(world.RecvInit(mpi.Slice(in), left, 1))(t), own(world.SendInit(mpi.Slice(out), right, 1))(t)}
	statuses := make([]mpi.Status, 2)
	op := own(mpi.OpCreate(func(in, inout []particle) { copy(inout, in) }, false))(t)
	allocatesNothing(t, map[string]func(){
		"Send and Recv": func() {
			if rank == 0 {
				OK(t, world.Send(mpi.Slice(particles), 1, 0))
			} else if _, err := world.Recv(mpi.Slice(particles), 0, 0); err != nil {
				t.Fatal(err)
			}
		},
		"persistent": func() { OK(t, mpi.Startall(persistent)); OK(t, mpi.Waitall(persistent, statuses)) },
		"Barrier":    func() { OK(t, world.Barrier()) },
		"Bcast":      func() { OK(t, world.Bcast(mpi.Slice(out), 0)) },
		"Allgather":  func() { OK(t, world.Allgather(mpi.Slice(out), mpi.Slice(in))) },
		"Alltoallv":  func() { OK(t, world.Alltoallv(mpi.Slice(out), counts, nil, mpi.Slice(in), counts, []int{2, 0})) },
		"Allreduce":  func() { OK(t, world.Allreduce(mpi.Slice(out), mpi.Slice(in), mpi.Max)) },
		"closure":    func() { OK(t, world.Allreduce(mpi.InPlace, mpi.Slice(particles), op)) },
	})
}
