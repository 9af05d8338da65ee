package pointtopoint

/*
#include <sched.h>
#include <stdint.h>

typedef uintptr_t word;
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

static int post_and_wait(word buffer, word count, word type, word source, word tag, word comm, word status, word request,
                         procedure irecv, procedure wait) {
	int code = irecv(buffer, count, type, source, tag, comm, request);
	return code ? code : wait(request, status);
}

// MPI_Iprobe has one output after its flag, and MPI_Improbe two.
static int probe_until(word source, word tag, word comm, word output, word second, int *flag, int *stop, procedure probe) {
	for (unsigned tries = 1;; tries++) {
		int code = probe(source, tag, comm, flag, output, second);
		if (code || *flag || __atomic_load_n(stop, __ATOMIC_RELAXED)) return code;
		if (tries % 256 == 0) sched_yield();
	}
}

static word send_and_test_address(void) { return (word)send_and_test; }
static word probe_and_receive_address(void) { return (word)probe_and_receive; }
static word post_and_wait_address(void) { return (word)post_and_wait; }
static word probe_until_address(void) { return (word)probe_until; }
*/
import "C"

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/std"
)

// These call several procedures in one crossing into C, where a crossing for each would be most of the time.
var (
	sendAndTest     = uintptr(C.send_and_test_address())
	probeAndReceive = uintptr(C.probe_and_receive_address())
	postAndWait     = uintptr(C.post_and_wait_address())
	probeUntil      = uintptr(C.probe_until_address())
)

// SendShort is MPI_Isend of fewer than 2^31 bytes, and then MPI_Test. The request
// is null if the send has completed.
func SendShort(comm libmpi.Handle, bytes []byte, dest, tag int) (request libmpi.Handle, err error) {
	c := libmpi.Begin(&std.Isend)
	c.On(5, libmpi.KindComm, comm)
	c.Buffer(0, libmpi.Slice(bytes))
	c.Peer(3, dest)
	c.Tag(4, tag)
	c.OutHandle(6, libmpi.KindRequest)
	c.Out(7)
	c.OutStatus(8)
	if c.Err == nil {
		c.Fn, c.Arg[9], c.Arg[10] = sendAndTest, c.Fn, libmpi.Resolve(&std.Test)
	}
	if c.Invoke() && !c.GotBool(7) {
		request = c.GotRequest(6)
	}
	return request, c.End()
}

// An Arrival is a message that [ReceiveShort] has found.
type Arrival struct {
	Status libmpi.Status
	// Matched is the message if it did not fit, and is still to be received. Otherwise it had Size bytes.
	Matched libmpi.Handle
	Size    int
}

// ReceiveShort is MPI_Improbe, up to some number of times, and then MPI_Mrecv if the
// message fits in room. That must be so small that receiving does not wait for the sender.
func (a *Arrival) ReceiveShort(comm libmpi.Handle, room []byte, source, tag, tries int) (found bool, err error) {
	c := libmpi.Begin(&std.Improbe)
	c.On(2, libmpi.KindComm, comm)
	c.Source(0, source)
	c.RecvTag(1, tag)
	c.Out(3)
	c.OutHandle(4, libmpi.KindMessage)
	c.OutStatus(5)
	c.Out(6)
	c.Word(7, max(tries, 1))
	c.Buffer(8, libmpi.Slice(room))
	if c.Err == nil {
		c.Fn, c.Arg[11], c.Arg[12], c.Arg[13] = probeAndReceive, c.Fn, libmpi.Resolve(&std.GetCount), libmpi.Resolve(&std.Mrecv)
	}
	found = c.Invoke() && c.GotBool(3)
	if found {
		a.Status, a.Size, a.Matched = c.GotStatus(), c.GotInt(6), libmpi.Handle{}
		if a.Size < 0 || a.Size > len(room) {
			a.Matched = c.GotMessage(4)
		}
	}
	return found, c.End()
}
