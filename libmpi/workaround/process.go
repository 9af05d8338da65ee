package workaround

import (
	"runtime"
)

// The faults in how a process starts and ends.
var (
	ExitHandlers = add(Row{
		Name:   "exit-handlers",
		Fault:  "The library signs off from its launcher in a C exit handler, which a Go program does not run, so the first rank to exit ends the others.",
		In:     in(mpich.from(4, 2)),
		If:     onLinux,
		Remedy: "`Finalize` runs the library's exit handlers.",
		Test:   "tests/jobs TestWorkAfterFinalizeIsNotCutShort",
	})
	SignOffAfterSessions = add(Row{
		Name:   "sign-off-after-sessions",
		Fault:  "The same happens after the last session, when the handlers cannot run yet because another may start.",
		In:     in(mpich.from(4, 2)),
		Remedy: "A small `sh` process signs off once the rank has exited.",
		Test:   "tests/jobs TestWorkAfterSessionsIsNotCutShort",
	})
	UnreportedExit = add(Row{
		Name:   "unreported-exit",
		Fault:  "When a rank exits before `Finalize`, the launcher does not say so, reports success after a status of 0, and may leave the others waiting.",
		In:     in(mpich),
		Remedy: "A small `sh` process prints the rank and its status, and aborts the job.",
		Test:   "tests/jobs TestAFailureEndsTheJob//os.Exit",
	})
	RestartRaces = add(Row{
		Name:   "restart-races",
		Fault:  "When MPI starts again after the last session, the launcher may take the end of a rank's old connection for the rank's, and the start hangs or fails.",
		In:     in(openMPI.from(5, 0)),
		If:     onLinux,
		Remedy: "The old connection stays open until the process exits, which takes one file descriptor for each start.",
		Test:   "tests/jobs TestRanksStartAgainAtTheirOwnPace",
	})
	NoRestart = add(Row{
		Name:   "no-restart",
		Fault:  "The library crashes or fails if MPI starts again after the last session has ended.",
		In:     in(mpich.before(4, 2), intelMPI),
		Remedy: "The second start is refused; keep one session open.",
		Test:   "tests/jobs TestWorkAfterSessionsIsNotCutShort",
	})
)

var onLinux = Probe{"on Linux", func(Library) bool { return runtime.GOOS == "linux" }}
