package collective

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/loader"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
)

// isOffset reports whether a buffer's data does not begin at its address.
func isOffset(b libmpi.Buffer) bool {
	t := libmpi.DatatypeOf(b)
	return b.Len() > 0 && t != nil && t.Map() != nil && t.Map().Low != 0
}

func isOffsetOrPadded(b libmpi.Buffer) bool {
	t := libmpi.DatatypeOf(b)
	return isOffset(b) || b.Len() > 1 && t != nil && t.Size != t.Extent
}

// startAndWaitIf makes a blocking reduction out of the nonblocking one and a wait, if the library would
// misplace a buffer. All ranks give the same count and datatype, so they decide alike.
func startAndWaitIf(c *libmpi.Call, misplaces func(libmpi.Buffer) bool, send, recv libmpi.Buffer, nonblocking *proc.Proc) {
	if libmpi.IsInPlace(send) {
		send = recv
	}
	if c.Err != nil || c.Proc.Async || c.Large || libmpi.As[libmpi.Comm](c.Subject).Inter || !misplaces(send) {
		return
	}
	if libmpi.Library.Peers() == loader.Mixed {
		c.Fail(errs.ErrUnsupportedOperation, "%s gets this wrong; use %s on all ranks", libmpi.Library.Version, nonblocking.Name)
		return
	}
	c.Substitute(func(c *libmpi.Call) bool {
		request := len(nonblocking.Params) - 1
		c.Fn = libmpi.Resolve(nonblocking)
		c.Out(request)
		if !c.Invoke() {
			return false
		}
		c.Fn, c.Arg[0] = libmpi.Resolve(&std.Wait), c.Arg[request]
		c.OutStatus(1)
		return c.Invoke()
	})
}
