package launcher

import (
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/mpigen/mpigen/internal/process"
	"github.com/mpigen/mpigen/libmpi/abi"
)

// A Job is one run of a launcher.
type Job struct {
	Ranks   int      // if 0, Command is the launcher's whole command line
	Command []string // the program and its arguments
	Env     []string // added to the environment
	Dir     string
}

// A Result says how a job ended.
type Result struct {
	Output      string // standard output and standard error
	ExitCode    int    // the launcher's; -1 if it was killed
	Interrupted bool   // the context ended first, and the ranks got SIGQUIT
	Leftovers   int    // processes that outlived the launcher, and were killed
}

// grace is how long processes get to exit before they are killed.
const grace = 3 * time.Second

// Run runs a job on this host, and leaves none of its processes behind. When ctx
// ends, the ranks get SIGQUIT, on which a Go program prints its stacks. The error
// is for a launcher that could not be started.
func (in Installation) Run(ctx context.Context, job Job) (Result, error) {
	// A file rather than a pipe, which a leftover process could hold open.
	output, err := os.CreateTemp("", "mpigen-job")
	if err != nil {
		return Result{}, err
	}
	defer os.Remove(output.Name())
	defer output.Close()

	var result Result
	mark := tag("MPIGEN_JOB_" + rand.Text() + "=1")
	args := job.Command
	if job.Ranks > 0 {
		args = slices.Concat([]string{"-n", strconv.Itoa(job.Ranks)}, args)
	}
	cmd := exec.CommandContext(ctx, in.Launcher, args...)
	cmd.Env = slices.Concat(slices.DeleteFunc(os.Environ(), describesRank), in.Env(), job.Env, []string{string(mark)})
	cmd.Dir, cmd.Stdout, cmd.Stderr = job.Dir, output, output
	cmd.WaitDelay = grace
	cmd.Cancel = func() error {
		result.Interrupted = true
		quitRanks(mark)
		return nil
	}
	if err := cmd.Run(); cmd.ProcessState == nil {
		return Result{}, err
	}
	result.ExitCode = cmd.ProcessState.ExitCode()

	if !await(grace, func() bool { return len(mark.processes()) == 0 }) {
		result.Leftovers = len(mark.processes())
		await(grace, func() bool {
			pids := mark.processes()
			signalAll(pids, syscall.SIGKILL)
			return len(pids) == 0
		})
	}
	text, err := os.ReadFile(output.Name())
	result.Output = string(text)
	return result, err
}

// quitRanks makes every rank print its stacks. The launcher is paused meanwhile,
// or it would kill the rest as soon as the first has exited.
func quitRanks(mark tag) {
	launches := func(pid int) bool {
		_, executable := process.System.Describe(pid)
		return programs[filepath.Base(executable)] != 0
	}
	ranks := func() []int { return slices.DeleteFunc(mark.processes(), launches) }
	launchers := slices.DeleteFunc(mark.processes(), func(pid int) bool { return !launches(pid) })
	signalAll(launchers, syscall.SIGSTOP)
	signalAll(ranks(), syscall.SIGQUIT)
	await(grace, func() bool { return len(ranks()) == 0 })
	signalAll(launchers, syscall.SIGCONT)
}

// Env returns the settings that make a Go program choose the installation's
// library. Most need none, because the launcher's own library is the default.
func (in Installation) Env() []string {
	if in.Family == abi.Standard {
		return []string{LibraryVariable + "=" + in.Library}
	}
	return nil
}
