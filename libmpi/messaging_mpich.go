package libmpi

import (
	"sync/atomic"

	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/libmpi/proc"
)

// What is here works around faults in the messages and requests of MPICH.

func IsMPICH4() bool { return Library.Family == abi.MPICH && Library.Major < 5 }

var (
	procSendrecv      = proc.Proc{Name: "MPI_Sendrecv"}
	nullReceivePrimed atomic.Bool
)

// primeNullReceive prepares for a receive from MPI_PROC_NULL. In MPICH 4.0 all of
// them share one request, whose status names rank 0 until MPI_Sendrecv has set it.
func (c *Call) primeNullReceive() {
	if nullReceivePrimed.Load() || c.Err != nil || Library.Family != abi.MPICH || !c.Subject.Is(KindComm) {
		return
	}
	inner := BeginInternal(&procSendrecv)
	for _, i := range []int{0, 5} {
		inner.Unused(i, 0)
		inner.Word(i+3, Native.ProcNull)
		inner.Word(i+4, 0)
	}
	inner.Arg[10] = c.Subject.Raw
	inner.OutStatus(11)
	nullReceivePrimed.Store(inner.Invoke())
	c.FailWith(inner.EndInternal())
}
