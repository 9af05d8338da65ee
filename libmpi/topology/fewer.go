package topology

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/loader"
	"github.com/mpigen/mpigen/libmpi/std"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// leaveOutFirst has a topology of fewer nodes than processes made on a communicator of only its
// members. Ranks of other languages would not take part in the split.
func leaveOutFirst(c *libmpi.Call, nodes int) {
	if !workaround.SmallTopologyKeepsGroup.On() || c.Err != nil || !c.Proc.Collective || nodes == c.NumPeers ||
		libmpi.Library.Peers() == loader.Mixed {
		return
	}
	c.Substitute(func(c *libmpi.Call) bool {
		color := 0
		if c.SubjectComm().Rank >= nodes {
			color = libmpi.Native.Undefined
		}
		members := libmpi.KindComm.Trim(uintptr(c.Ask(&std.CommSplit, 1, c.Arg[0], uintptr(color), 0)[0]))
		if c.Err != nil || color != 0 {
			return c.Err == nil
		}
		defer func() { _ = libmpi.AskByRef(&std.CommFree, members) }()
		c.Arg[0] = members
		return c.Invoke()
	})
}
