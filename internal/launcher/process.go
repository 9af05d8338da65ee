package launcher

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/mpigen/mpigen/internal/process"
)

// launcherOf walks up the process tree from a process, past wrappers such as shells and debuggers,
// to the program that started it. It also returns the processes that it passed.
func launcherOf(child int) (pid int, program string, passed []int) {
	for pid, _ = process.System.Describe(child); pid > 0; {
		parent, executable := process.System.Describe(pid)
		if programs[filepath.Base(executable)] != 0 {
			return pid, executable, passed
		}
		pid, passed = parent, append(passed, pid)
	}
	return 0, "", passed
}

// Siblings returns the processes on this host that the same PMI launcher started as this one, and their children.
func Siblings() []int {
	own, _, _ := launcherOf(os.Getpid())
	return slices.DeleteFunc(process.System.WithEnv("PMI_RANK="), func(pid int) bool {
		other, _, _ := launcherOf(pid)
		return own == 0 || other != own
	})
}

// A tag is an environment entry that only one job's processes have. Launchers
// give each rank a process group or session of its own, and ranks can outlive
// their parents, so nothing else identifies them all.
type tag string

// processes returns the ids of the live processes that carry the tag.
func (t tag) processes() []int { return process.System.WithEnv(string(t)) }

func signalAll(pids []int, signal syscall.Signal) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, signal) // it may have just exited
	}
}

// await polls until done reports true, and reports whether it did so in time.
func await(limit time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(limit); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
