package mpitest

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
)

// A verdict is what a rank writes to its file when its function ends. Ranks do not
// use MPI for this, since a failed test may have left it in any state.
type verdict string

const (
	unfinished verdict = ""
	passed     verdict = "pass"
	skipped    verdict = "skip"
	failed     verdict = "fail"
)

// patience is how long a rank that failed or skipped waits for the others to
// finish before it ends the job.
const patience = time.Second

// runRank runs f between Init and Finalize.
func runRank(t *testing.T, ranks int, f func(t *testing.T, world mpi.Comm)) {
	t.Helper()
	r := rank{t: t, dir: os.Getenv(dirVariable), ranks: ranks}
	r.openVerdict()
	if err := mpi.Init(); err != nil {
		r.report(failed)
		t.Fatal(err)
	}
	stop := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() { r.watch(stop) })

	// Cleanups run after parallel subtests, and this one after f's own.
	returned := false
	t.Cleanup(func() {
		close(stop)
		watcher.Wait()
		// During a panic t is neither, and the process is about to print it and die.
		if returned || t.Failed() || t.Skipped() {
			r.finish(!returned && t.Skipped())
		}
	})
	f(t, mpi.CommWorld)
	returned = true
}

// A rank is the state of one process of a job.
type rank struct {
	t       *testing.T
	dir     string
	ranks   int
	verdict *os.File
}

func (r *rank) openVerdict() {
	name := cmp.Or(os.Getenv(rankVariable), spawned+strconv.Itoa(os.Getpid()))
	file, err := os.Create(verdictFile(r.dir, name))
	if err == nil {
		err = debug.SetCrashOutput(file, debug.CrashOptions{}) // so that a crash reads as a failure
	}
	if err != nil {
		r.t.Fatal(err)
	}
	r.verdict = file
}

func (r *rank) report(v verdict) {
	_, _ = r.verdict.WriteAt([]byte(v), 0) // a missing verdict fails the test anyway
}

// watch ends the job soon after a failure, even if this rank goes on and blocks.
func (r *rank) watch(stop <-chan struct{}) {
	tick := time.Tick(patience / 10)
	for !r.t.Failed() {
		select {
		case <-stop:
			return
		case <-tick:
		}
	}
	r.report(failed)
	select {
	case <-stop:
	case <-time.After(patience):
		os.Exit(1)
	}
}

// finish finalizes MPI, unless another rank may still be waiting for this one.
func (r *rank) finish(skip bool) {
	switch {
	case r.t.Failed():
		r.report(failed)
		r.othersFinish()
		return // exiting without Finalize ends the job
	case skip:
		r.report(skipped)
		if !r.othersFinish() {
			os.Exit(1)
		}
	default:
		r.report(passed)
	}
	if err := mpi.Finalize(); err != nil {
		r.report(failed)
		r.t.Error(err)
	}
}

func (r *rank) othersFinish() bool {
	for start := time.Now(); time.Since(start) < patience; time.Sleep(patience / 200) {
		if !slices.Contains(readVerdicts(r.dir, r.ranks), unfinished) {
			return true
		}
	}
	return false
}

func verdictFile(dir, rank string) string { return filepath.Join(dir, rank+".verdict") }

// spawned begins the file names of spawned processes, which have no rank in the job.
const spawned = "spawned-"

// readVerdicts returns those of the ranks, and then those of spawned processes.
func readVerdicts(dir string, ranks int) []verdict {
	var files []string
	for i := range ranks {
		files = append(files, verdictFile(dir, strconv.Itoa(i)))
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), spawned) {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	verdicts := make([]verdict, len(files))
	for i, file := range files {
		text, _ := os.ReadFile(file) // a rank may not have started
		if verdicts[i] = verdict(text); !slices.Contains([]verdict{unfinished, passed, skipped}, verdicts[i]) {
			verdicts[i] = failed
		}
	}
	return verdicts
}

func ranksWith(verdicts []verdict, v verdict) (ranks []int) {
	for i := range verdicts {
		if verdicts[i] == v {
			ranks = append(ranks, i)
		}
	}
	return ranks
}
