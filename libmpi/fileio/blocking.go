package fileio

import (
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/completion"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/std"
)

// blocking is indexed by the pointer, by whether it is a read, and by whether it is collective.
var blocking = [...][2][2]*proc.Proc{
	AtOffset:        {{&std.FileWriteAt, &std.FileWriteAtAll}, {&std.FileReadAt, &std.FileReadAtAll}},
	AtPointer:       {{&std.FileWrite, &std.FileWriteAll}, {&std.FileRead, &std.FileReadAll}},
	AtSharedPointer: {{&std.FileWriteShared, &std.FileWriteOrdered}, {&std.FileReadShared, &std.FileReadOrdered}},
}

// atOnce makes c's access by a blocking call, so that a request or a split collective is over once
// it has begun. That call has c's arguments, and invoke may change them.
func (a access) atOnce(c *libmpi.Call, invoke func(*libmpi.Call)) bool {
	after, last := a.i+2, c.Proc.Params[len(c.Proc.Params)-1].Kind
	// A nonblocking collective must not wait for the other ranks, and has no need to.
	collective := c.Proc.Collective && last != proc.Request
	inner := libmpi.BeginInternal(blocking[a.from][libmpi.BoolInt(a.reads)][libmpi.BoolInt(collective)])
	copy(inner.Arg[:after], c.Arg[:])
	inner.Subject = c.Subject
	inner.OutStatus(after)
	invoke(inner)
	status := inner.GotStatus()
	c.FailWith(inner.EndInternal())
	switch {
	case c.Err != nil:
	case last == proc.Status:
		libmpi.WriteStatus(c.Arg[after], &status)
	case last == proc.Request:
		c.Cell[after] = libmpi.Cell(completion.Finished(status, nil))
	default:
		a.early.Store(&status)
	}
	return c.Err == nil
}

func (a access) invokeInForeground(c *libmpi.Call) bool {
	return a.atOnce(c, func(inner *libmpi.Call) {
		inner.Large = c.Large
		inner.Invoke()
	})
}
