package pointtopoint

import (
	"runtime"
	"unsafe"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/wait"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// InvokeIsendrecv is Invoke for MPI_Isendrecv and MPI_Isendrecv_replace, given the
// positions of the receive buffer and of the source. MPICH leaves their status unset,
// and garbles or crashes on derived datatypes. So there a copy of the data is sent
// in the background, and the request is that of the receive.
func InvokeIsendrecv(c *libmpi.Call, buffer, source int) bool {
	if c.Err != nil || !workaround.BrokenIsendrecv.On() || !c.HasLarge() {
		return c.Invoke()
	}
	c.TellObserver()
	given := c.Arg
	sendCopy(c, given[0], given[1], given[2], given[3], given[4])
	if c.Err != nil {
		return false
	}
	copy(c.Arg[:3], given[buffer:])
	copy(c.Arg[3:7], given[source:]) // the source, the tag, the communicator and the request
	libmpi.Resolve(&std.Irecv)
	c.Fn, c.Large = std.Irecv.LargeAddress.Load(), false
	return c.Invoke()
}

func sendCopy(c *libmpi.Call, address, count, datatype, dest, tag uintptr) {
	sizing := libmpi.BeginInternal(&std.PackSize)
	sizing.PreferLarge()
	copy(sizing.Arg[:], []uintptr{count, datatype, c.Subject.Raw})
	sizing.Out(3)
	sizing.Invoke()
	size := sizing.GotWord(3)
	c.FailWith(sizing.EndInternal())
	if c.Err != nil {
		return
	}
	send := libmpi.BeginInternal(&std.Isend)
	send.PreferLarge()
	packed := unsafe.Pointer(unsafe.SliceData(make([]byte, size+1)))
	send.Pins.Hold(packed, 0)
	pack := libmpi.BeginInternal(&std.Pack)
	pack.PreferLarge()
	copy(pack.Arg[:], []uintptr{address, count, datatype, uintptr(packed), uintptr(size), 0, c.Subject.Raw})
	pack.Out(5)
	pack.Invoke()
	copy(send.Arg[:], []uintptr{uintptr(packed), uintptr(pack.GotWord(5)), libmpi.PredefinedObject("MPI_PACKED").Raw, dest, tag, c.Subject.Raw})
	send.FailWith(pack.EndInternal())
	send.OutHandle(6, libmpi.KindRequest)
	if send.Invoke() {
		deliver(send.GotRequest(6))
	}
	c.FailWith(send.EndInternal())
}

// deliver sees a send to its end. The program takes it for complete, so the end of MPI waits for it.
func deliver(send libmpi.Handle) {
	sent := func() bool {
		c := libmpi.BeginInternal(&std.Test)
		c.Request(0, send)
		c.Out(1)
		c.OutStatus(2)
		c.Invoke()
		return c.EndInternal() != nil || !send.Valid()
	}
	if !sent() {
		wait.StartWatching(&wait.Watch{Check: sent, Ended: func() {
			for !sent() {
				runtime.Gosched()
			}
		}})
	}
}
