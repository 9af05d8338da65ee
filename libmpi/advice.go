package libmpi

import (
	"github.com/mpigen/mpigen/libmpi/errs"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// advise adds to the library's error what the library does not say.
func (c *Call) advise() {
	makesWindow := c.Err.Class == errs.ErrWin && c.Subject.Is(KindComm)
	if makesWindow && workaround.WindowsLackThreads.On() && !takesTurns() {
		c.Err.Text += "; if Open MPI's pt2pt component is to serve the window, it cannot at MPI_THREAD_MULTIPLE: start with mpi.MainSerialized"
	}
}
