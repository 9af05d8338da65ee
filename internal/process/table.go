package process

import "runtime"

// A Table is the system's list of processes. It answers with zeros for one that has gone or is hidden.
type Table interface {
	// Describe returns the id of a process's parent, and the path of its own executable.
	Describe(pid int) (parent int, executable string)
	// WithEnv returns the live processes that started with an environment entry that has the prefix.
	WithEnv(prefix string) []int
}

// System is the table of this system.
var System = func() Table {
	if runtime.GOOS == "linux" {
		return procfs{}
	}
	return ps{}
}()
