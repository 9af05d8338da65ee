package process

import (
	"strings"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/std"
)

func psets(c *libmpi.Call) int {
	if c.Err != nil {
		return 0
	}
	return c.Ask(&std.SessionGetNumPsets, 1, c.Subject.Raw, libmpi.KindInfo.Null())[0].Int()
}

// PsetIndex passes the index of a process set of the call's session.
func PsetIndex(c *libmpi.Call, i, n int) { c.Below(i, n, psets(c), errs.ErrArg) }

// Pset passes the name of a process set of the call's session. Asked about
// another, Open MPI makes up an answer and MPICH 4 ends the job.
func Pset(c *libmpi.Call, i int, name string) {
	c.String(i, name)
	for n := range psets(c) {
		nth := libmpi.BeginInternal(&std.SessionGetNthPset)
		nth.Arg[0], nth.Arg[1], nth.Arg[2] = c.Subject.Raw, libmpi.KindInfo.Null(), uintptr(n)
		nth.StringRoom(3)
		nth.OutString(4)
		found := nth.Invoke() && strings.EqualFold(nth.GotString(4), name)
		c.FailWith(nth.EndInternal())
		if found {
			return
		}
	}
	c.Fail(errs.ErrArg, "the session has no process set %q", name)
}
