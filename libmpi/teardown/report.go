package teardown

import (
	"fmt"
	"os"
	"time"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/observe/caller"
)

const advice = "If it was deferred, this rank is probably returning an error, and cannot while the other ranks wait for it. " +
	"Close only on success: mpi.Main ends the job on an error"

func inLibrary(g caller.Goroutine) bool { return g.Has("libmpi._Cfunc_mpigen_invoke") }

func inPoller(g caller.Goroutine) bool {
	return g.Has("wait.PollInBackground") || g.Has("completion.WaitContext")
}

func isClosing(g caller.Goroutine) bool {
	return g.Has("(*Call).InvokeFree") || g.Has("libmpi.finalize")
}

// siteOf returns the program's line in the first goroutine that is chosen, and has one.
func siteOf(chosen func(caller.Goroutine) bool) *caller.Site {
	for _, g := range caller.Goroutines() {
		if site := g.Site(0); chosen(g) && site.File != "" {
			return site
		}
	}
	return new(caller.Site)
}

func worldRank() int {
	if world := libmpi.PredefinedObject("MPI_COMM_WORLD"); world.Is(libmpi.KindComm) {
		return libmpi.As[libmpi.Comm](world).Rank
	}
	return libmpi.Undefined
}

func say(format string, args ...any) {
	who := "mpi"
	if rank := worldRank(); rank >= 0 {
		who = fmt.Sprint("rank ", rank)
	}
	fmt.Fprintf(os.Stderr, "%s: %s\n", who, fmt.Sprintf(format, args...))
}

// warnLater is for a job without a watchdog, in which a slow rank cannot be told from one that is stuck.
func warnLater(procedure string) *time.Timer {
	return time.AfterFunc(patience, func() {
		say("%s at %v has waited %v for the other ranks, and goes on waiting. %s", procedure, siteOf(isClosing), patience, advice)
	})
}
