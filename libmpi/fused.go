package libmpi

/*
#include "boundary.h"

typedef int (*procedure)(word, ...);

static int send_and_test(word buffer, word count, word type, word dest, word tag, word comm, word request,
                         word flag, word status, procedure isend, procedure test) {
	int code = isend(buffer, count, type, dest, tag, comm, request);
	return code ? code : test(request, flag, status);
}

static int probe_and_receive(word source, word tag, word comm, int *flag, word message, word status, int *size, word tries,
                             word buffer, word room, word type, procedure improbe, procedure get_count, procedure mrecv) {
	int code;
	do code = improbe(source, tag, comm, flag, message, status);
	while (!code && !*flag && --tries);
	if (code || !*flag) return code;
	code = get_count(status, type, size);
	if (code || *size < 0 || (word)*size > room) return code;
	return mrecv(buffer, (word)*size, type, message, status);
}

static word send_and_test_address(void) { return (word)send_and_test; }
static word probe_and_receive_address(void) { return (word)probe_and_receive; }
*/
import "C"

// Package value needs five procedures for each small message, and to cross into C
// for each would be most of its time. These do the same work in two crossings.

var (
	sendAndTest     = uintptr(C.send_and_test_address())
	probeAndReceive = uintptr(C.probe_and_receive_address())

	procFusedIsend   = Proc{Name: "MPI_Isend", Async: true}
	procFusedImprobe = Proc{Name: "MPI_Improbe"}
	procFusedMrecv   = Proc{Name: "MPI_Mrecv"}
)

// SendShort is MPI_Isend of fewer than 2^31 bytes, and then MPI_Test. The request
// is null if the send has completed.
func SendShort(comm Handle, bytes []byte, dest, tag int) (request Handle, err error) {
	c := Begin(&procFusedIsend)
	c.On(5, KindComm, comm)
	c.Buffer(0, Slice(bytes))
	c.Peer(3, dest)
	c.Tag(4, tag)
	c.OutHandle(6, KindRequest)
	c.Out(7)
	c.OutStatus(8)
	if c.err == nil {
		c.fn, c.arg[9], c.arg[10] = sendAndTest, c.fn, procTest.resolve()
	}
	if c.Invoke() && !c.GotBool(7) {
		c.flavor = cancellable
		request = c.GotRequest(6)
	}
	return request, c.End()
}

// An Arrival is a message that [ReceiveShort] has found.
type Arrival struct {
	Status Status
	// Matched is the message if it did not fit, and is still to be received. Otherwise it had Size bytes.
	Matched Handle
	Size    int
}

// ReceiveShort is MPI_Improbe, up to some number of times, and then MPI_Mrecv if the
// message fits in room. That must be so small that receiving does not wait for the sender.
func (a *Arrival) ReceiveShort(comm Handle, room []byte, source, tag, tries int) (found bool, err error) {
	c := Begin(&procFusedImprobe)
	c.On(2, KindComm, comm)
	c.Source(0, source)
	c.RecvTag(1, tag)
	c.Out(3)
	c.OutHandle(4, KindMessage)
	c.OutStatus(5)
	c.Out(6)
	c.Word(7, max(tries, 1))
	c.Buffer(8, Slice(room))
	if c.err == nil {
		c.fn, c.arg[11], c.arg[12], c.arg[13] = probeAndReceive, c.fn, procGetCount.resolve(), procFusedMrecv.resolve()
	}
	if found = c.Invoke() && c.GotBool(3); found {
		a.Status, a.Size, a.Matched = c.GotStatus(), c.GotInt(6), Handle{}
		if a.Size < 0 || a.Size > len(room) {
			a.Matched = c.GotMessage(4)
		}
	}
	return found, c.End()
}
