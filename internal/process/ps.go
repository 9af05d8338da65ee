package process

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
)

// ps uses only options that mean the same to the ps of macOS and of Linux, where it is tested.
type ps struct{}

func (ps) Describe(pid int) (parent int, executable string) {
	line, _ := exec.Command("ps", "-ww", "-o", "ppid=", "-o", "command=", "-p", strconv.Itoa(pid)).Output()
	var command string
	_, _ = fmt.Sscan(string(line), &parent, &command)
	executable, _ = exec.LookPath(command)
	return parent, executable
}

func (ps) WithEnv(prefix string) (pids []int) {
	lines, _ := exec.Command("ps", "axeww", "-o", "pid=", "-o", "command=").Output()
	for line := range strings.Lines(string(lines)) {
		var pid int
		if _, err := fmt.Sscan(line, &pid); err == nil && strings.Contains(line, " "+prefix) {
			pids = append(pids, pid)
		}
	}
	return pids
}
