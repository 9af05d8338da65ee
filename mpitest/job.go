package mpitest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/mpigen/mpigen/internal/launcher"
)

// DefaultTimeout bounds a job that sets no Timeout. The variable MPITEST_TIMEOUT,
// such as "5m", replaces it.
const DefaultTimeout = time.Minute

// A Job says how to launch ranks.
type Job struct {
	Ranks   int
	Env     []string      // NAME=value, over the user's environment and the defaults
	Dir     string        // the ranks' folder; by default the test's
	Timeout time.Duration // at which the test fails, with each rank's stacks
	// Unchecked turns off the checking of Run, for a test that makes a mistake with MPI on
	// purpose, or that counts allocations.
	Unchecked bool
}

// A Result says how a job ended.
type Result struct {
	Output   string // standard output and standard error, the launcher's too
	ExitCode int    // the launcher's
}

// Exec runs a program on the job's ranks. With no Ranks, command is the whole
// command line of the launcher, as in "-n 1 a : -n 2 b".
//
// The job may fail. The test fails only if the job times out or leaves a process.
func (lib Library) Exec(t testing.TB, job Job, command ...string) Result {
	t.Helper()
	if inRank() {
		t.Fatal("mpitest: a rank came to Exec; give Exec a subtest of its own, apart from Run and Call")
	}
	return lib.launch(t, job, command, func(output string) string { return output })
}

// launch runs a job. The launcher's output goes through render.
func (lib Library) launch(t testing.TB, job Job, command []string, render func(string) string) Result {
	t.Helper()
	timeout := job.timeout(t)
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	result, err := lib.installation().Run(ctx, launcher.Job{
		Ranks: job.Ranks, Command: command, Dir: job.Dir,
		Env: slices.Concat(launcher.LocalEnv(), raceEnv(), processorsEnv(), job.Env),
	})
	output := render(result.Output)
	switch {
	case err != nil:
		t.Fatal(err)
	case result.Interrupted:
		t.Fatalf("the job timed out after %v\n%s", timeout, output)
	case result.Leftovers > 0:
		t.Errorf("the job left %d processes, which are now killed\n%s", result.Leftovers, output)
	}
	return Result{output, result.ExitCode}
}

// raceEnv drops the second for which the race detector sleeps at every exit.
func raceEnv() []string { return []string{"GORACE=atexit_sleep_ms=0 " + os.Getenv("GORACE")} }

func (job Job) timeout(t testing.TB) time.Duration {
	t.Helper()
	standard, err := time.ParseDuration(cmp.Or(os.Getenv("MPITEST_TIMEOUT"), DefaultTimeout.String()))
	if err != nil {
		t.Fatalf("MPITEST_TIMEOUT: %v", err)
	}
	timeout := cmp.Or(job.Timeout, standard)
	// At its own deadline, go test would exit and leave the ranks running.
	if t, ok := t.(*testing.T); ok {
		if deadline, ok := t.Deadline(); ok {
			left := time.Until(deadline)
			timeout = min(timeout, max(left-10*time.Second, left/2))
		}
	}
	return timeout
}

// processorsEnv leaves each rank all the test's processors, so that its goroutines do run at once.
func processorsEnv() []string { return []string{fmt.Sprint("GOMAXPROCS=", runtime.GOMAXPROCS(0))} }
