package loader

// #include <stdio.h>
import "C"

import (
	"runtime"

	"github.com/mpigen/mpigen/libmpi/workaround"
)

// Calls of Begin, Pause and Close must not overlap.

// Begin makes it a failure of the job to exit. Call it whenever MPI has started.
func (l *Library) Begin() {
	withdrawDefaults()
	if workaround.SingleCopyOverruns.On() {
		guardReads()
	}
	if !l.sharesMemory {
		l.ExpectNetwork()
	}
	if workaround.PartitionsOverrun.On() {
		boundPartitions()
	}
	if workaround.FetchWithGapsGarbled.On() {
		setOpenMPIVariable("osc_rdma_network_max_amo", 0)
	}
	if workaround.RestartRaces.On() {
		keepLauncherConnection()
	}
	l.watcher.instruct(reportFailure, workaround.UnreportedExit.On())
}

// Pause is Close for when MPI has ended but may start again, or is being ended by other code.
func (l *Library) Pause() {
	C.fflush(nil)
	setDefaults()
	l.watcher.instruct(signOff, workaround.SignOffAfterSessions.On())
}

// Close does for the library what C's exit would. Call it once MPI has ended for good.
func (l *Library) Close() {
	// Where the handlers cannot be found, the watcher signs off in their place.
	l.watcher.instruct(signOff, workaround.SignOffAfterSessions.On() && runtime.GOOS != "linux")
	if workaround.ExitHandlers.On() {
		runExitHandlers()
	}
	C.fflush(nil) // a PMPI tool prints its report in MPI_Finalize
}
