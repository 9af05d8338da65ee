package collective

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/loader"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// varyIfPersistent makes the form with displacements stand in for a persistent collective that the
// library gets wrong. Argument i is the count of each block.
func varyIfPersistent(c *libmpi.Call, i int, varying *proc.Proc) {
	if c.Proc.Persistent && workaround.PersistentTreesFail.On() {
		vary(c, i, varying)
	}
}

func vary(c *libmpi.Call, i int, varying *proc.Proc) {
	if libmpi.Library.Peers() == loader.Mixed {
		c.Fail(errs.ErrUnsupportedOperation, "%s gets this wrong; use %s on all ranks", libmpi.Library.Version, varying.Name)
		return
	}
	c.Substitute(func(c *libmpi.Call) bool {
		count := int64(c.Arg[i])
		copy(c.Arg[i+2:], c.Arg[i+1:])
		counts, displacements := libmpi.Array[int64](c, i, c.NumPeers), libmpi.Array[int64](c, i+1, c.NumPeers)
		for k := range counts {
			counts[k], displacements[k] = count, int64(k)*count
		}
		libmpi.Resolve(varying)
		c.Fn, c.Large = varying.LargeAddress.Load(), false
		return c.Invoke()
	})
}
