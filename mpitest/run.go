package mpitest

import (
	"cmp"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
)

// Run runs f on each of a number of ranks, between Init and Finalize, in a
// subtest for each library.
//
// The test fails if any rank fails, and is skipped if any skips; either ends the
// job. Subtests of f run on every rank in step, so all must skip the same ones.
// A rank that spawns os.Args runs f in the children too.
//
// The ranks run with MPIGEN_CHECK=1, so a deadlock or another mistake with MPI fails the
// test with a report. [Job.Unchecked] turns that off for one job, and MPIGEN_CHECK=0 for all.
func Run(t *testing.T, ranks int, f func(t *testing.T, world mpi.Comm)) {
	t.Helper()
	Job{Ranks: ranks}.Run(t, f)
}

// Run is like the function [Run], with the job's settings.
func (job Job) Run(t *testing.T, f func(t *testing.T, world mpi.Comm)) {
	t.Helper()
	Each(t, func(t *testing.T, lib Library) { lib.Run(t, job, f) })
}

// Run is like the function [Run], on one library and in t itself.
func (lib Library) Run(t *testing.T, job Job, f func(t *testing.T, world mpi.Comm)) {
	t.Helper()
	if isTarget(t) {
		begin()
		runRank(t, job.Ranks, f)
		t.SkipNow() // the rest of the test is not the rank's
	}
	job.Env = slices.Insert(slices.Clip(job.Env), 0, job.checkSetting())
	// Verbose ranks print each message at once, before anything can kill them.
	result, dir := lib.launchTest(t, job, "-test.v=true")
	_, _ = io.WriteString(t.Output(), result.Output)
	all := readVerdicts(dir, job.Ranks)
	verdicts, children := all[:job.Ranks], all[job.Ranks:]
	switch {
	case slices.Contains(verdicts, failed):
		t.Fatalf("failed on ranks %v of %d", ranksWith(verdicts, failed), job.Ranks)
	case slices.Contains(children, failed):
		t.Fatal("failed in a spawned process")
	case slices.Contains(all, skipped):
		t.Skipf("skipped on ranks %v of %d", ranksWith(verdicts, skipped), job.Ranks)
	case slices.Contains(verdicts, unfinished):
		t.Fatalf("the job exited with status %d before ranks %v of %d finished", result.ExitCode, ranksWith(verdicts, unfinished), job.Ranks)
	case slices.Contains(children, unfinished):
		t.Fatal("a spawned process did not finish")
	case result.ExitCode != 0:
		t.Fatalf("every rank passed, but the job exited with status %d", result.ExitCode)
	}
}

func (job Job) checkSetting() string {
	if job.Unchecked {
		return "MPIGEN_CHECK=0"
	}
	return "MPIGEN_CHECK=" + cmp.Or(os.Getenv("MPIGEN_CHECK"), "1")
}
