package pointtopoint

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/std"
)

// Go programs leave goroutines behind, and MPI cannot end under one that is in a blocking receive
// or probe. So on any goroutine but the one that started MPI, those take a form that can be interrupted.

// The positions past the procedures' own parameters.
const (
	request = 7
	flag    = 5
	stop    = 6
)

// InvokeRecv is Invoke for MPI_Recv.
func InvokeRecv(c *libmpi.Call) bool {
	if libmpi.OnStartingGoroutine() || c.Err != nil || c.Large || !c.GoHandlesErrors() {
		return c.Invoke()
	}
	c.OutHandle(request, libmpi.KindRequest)
	c.Fn, c.Arg[8], c.Arg[9] = postAndWait, libmpi.Resolve(&std.Irecv), libmpi.Resolve(&std.Wait)
	return c.InvokeInterruptibly(cancelReceive)
}

//go:norace
func cancelReceive(c *libmpi.Call) {
	if raw := c.GotRaw(request, libmpi.KindRequest); raw != libmpi.KindRequest.Null() {
		_ = libmpi.AskByRef(&std.Cancel, raw)
	}
}

// InvokeProbe is Invoke for MPI_Probe or, if it matches, for MPI_Mprobe.
func InvokeProbe(c *libmpi.Call, matches bool) bool {
	if libmpi.OnStartingGoroutine() || c.Err != nil {
		return c.Invoke()
	}
	probe := &std.Iprobe
	if matches {
		probe = &std.Improbe
	}
	c.Out(flag)
	c.Out(stop)
	c.Fn, c.Arg[7] = probeUntil, libmpi.Resolve(probe)
	return c.InvokeInterruptibly(stopProbing)
}

//go:norace
func stopProbing(c *libmpi.Call) { c.Cell[stop] = 1 }
