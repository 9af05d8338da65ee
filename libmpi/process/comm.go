package process

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/wait"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// Leaders passes the four arguments that say how two groups find each other:
// the local leader, the peer communicator, the remote leader and a tag.
func Leaders(c *libmpi.Call, i, local int, peer libmpi.Handle, remote, tag int) {
	c.Intra()
	c.Member(i, local, errs.ErrRank)
	c.Arg[i+1], c.Arg[i+2] = libmpi.KindComm.Null(), 0
	c.Tag(i+3, tag)
	if m := c.SubjectComm(); m != nil && m.Rank == local {
		PeerIn(c, i+1, libmpi.KindComm, peer, remote)
	}
}

// PeerIn passes a communicator or group, and then a rank in it.
func PeerIn(c *libmpi.Call, i int, k libmpi.Kind, h libmpi.Handle, rank int) {
	if o := c.Usable(k, h); o != nil {
		c.Arg[i] = o.Raw
		c.Below(i+1, rank, libmpi.As[libmpi.Scope](o).Peers, errs.ErrRank)
	}
}

// OutLateComm passes storage for a communicator that a request will deliver.
func OutLateComm(c *libmpi.Call, i int) {
	out := c.HandleArray(i, libmpi.KindComm, 1)
	out.Set(0, libmpi.KindComm.Null())
}

// GotLateComm reads the communicator of OutLateComm, which becomes usable when the request completes.
func GotLateComm(c *libmpi.Call, i int, request libmpi.Handle) libmpi.Handle {
	o, storage, handler := libmpi.NewObject(libmpi.KindComm, 0, libmpi.Owned), libmpi.PointerTo[uintptr](c.Arg[i]), c.HandlerFor(libmpi.KindComm)
	libmpi.OnCompletion(request, func() error {
		o.Raw = libmpi.KindComm.Trim(*storage)
		if o.Raw == libmpi.KindComm.Null() || libmpi.DescribeObject(o) != nil || libmpi.As[libmpi.Scope](o).Install(handler) != nil {
			libmpi.Retire(o)
		} else {
			libmpi.Publish(o)
		}
		return nil
	})
	c.TellMade(o)
	return o.Handle()
}

// InvokeFromGroups is Invoke for a procedure that makes a communicator with no parent.
func InvokeFromGroups(c *libmpi.Call) bool {
	if workaround.EarlyMessagesLost.On() {
		defer wait.Hush()()
	}
	return c.Invoke()
}
