package collective

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/loader"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
)

// startAndWaitIfOffset makes a blocking reduction out of the nonblocking one and a wait, if its data does not
// begin at the buffer's address. All ranks give the same datatype, so they decide alike.
func startAndWaitIfOffset(c *libmpi.Call, send, recv libmpi.Buffer, nonblocking *proc.Proc) {
	offset := func(b libmpi.Buffer) bool {
		t := libmpi.DatatypeOf(b)
		return b.Len() > 0 && t != nil && t.Map() != nil && t.Map().Low != 0
	}
	if c.Err != nil || c.Proc.Async || c.Large || libmpi.As[libmpi.Comm](c.Subject).Inter || !offset(send) && !offset(recv) {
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
