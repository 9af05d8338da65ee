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

static int measure_type(word type, word size, word lb, word extent, word true_lb, word true_extent,
                        procedure get_size, procedure get_extent, procedure get_true_extent) {
	int code = get_size(type, size);
	if (!code) code = get_extent(type, lb, extent);
	return code ? code : get_true_extent(type, true_lb, true_extent);
}

static word measure_type_address(void) { return (word)measure_type; }
static word send_and_test_address(void) { return (word)send_and_test; }
static word probe_and_receive_address(void) { return (word)probe_and_receive; }
*/
import "C"

import "github.com/mpigen/mpigen/libmpi/std"

// What is here calls several procedures in one crossing into C, where a crossing for each
// would be most of the time: five for each small message of package value, three for a new datatype.

var (
	measureType     = uintptr(C.measure_type_address())
	sendAndTest     = uintptr(C.send_and_test_address())
	probeAndReceive = uintptr(C.probe_and_receive_address())
)

// SendShort is MPI_Isend of fewer than 2^31 bytes, and then MPI_Test. The request
// is null if the send has completed.
func SendShort(comm Handle, bytes []byte, dest, tag int) (request Handle, err error) {
	c := Begin(&std.Isend)
	c.On(5, KindComm, comm)
	c.Buffer(0, Slice(bytes))
	c.Peer(3, dest)
	c.Tag(4, tag)
	c.OutHandle(6, KindRequest)
	c.Out(7)
	c.OutStatus(8)
	if c.Err == nil {
		c.Fn, c.Arg[9], c.Arg[10] = sendAndTest, c.Fn, Resolve(&std.Test)
	}
	if c.Invoke() && !c.GotBool(7) {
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
	c := Begin(&std.Improbe)
	c.On(2, KindComm, comm)
	c.Source(0, source)
	c.RecvTag(1, tag)
	c.Out(3)
	c.OutHandle(4, KindMessage)
	c.OutStatus(5)
	c.Out(6)
	c.Word(7, max(tries, 1))
	c.Buffer(8, Slice(room))
	if c.Err == nil {
		c.Fn, c.Arg[11], c.Arg[12], c.Arg[13] = probeAndReceive, c.Fn, Resolve(&std.GetCount), Resolve(&std.Mrecv)
	}
	found = c.Invoke() && c.GotBool(3)
	if found {
		a.Status, a.Size, a.Matched = c.GotStatus(), c.GotInt(6), Handle{}
		if a.Size < 0 || a.Size > len(room) {
			a.Matched = c.GotMessage(4)
		}
	}
	return found, c.End()
}

// measure asks for a datatype's size, extent and true bounds.
func measure(raw uintptr) (size, extent, trueLB, trueExtent int, err error) {
	c := BeginInternal(&std.TypeSize)
	c.Arg[0] = raw
	for i := 1; i <= 5; i++ {
		c.Out(i)
	}
	c.Fn, c.Arg[6], c.Arg[7], c.Arg[8] = measureType, std.TypeSize.LargeAddress.Load(), Resolve(&std.TypeGetExtent), Resolve(&std.TypeGetTrueExtent)
	c.Invoke()
	size, extent, trueLB, trueExtent = int(c.Cell[1]), int(c.Cell[3]), int(c.Cell[4]), int(c.Cell[5])
	return size, extent, trueLB, trueExtent, c.EndInternal()
}
