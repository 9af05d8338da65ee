package launcher

import (
	"bytes"
	"fmt"
	"os"
)

// A process is what /proc says of one. It is zero for a process that is gone.
type process struct {
	state  rune
	parent int
}

func readProcess(pid int) (p process) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	// The fields follow the command's name, which may hold anything.
	_, _ = fmt.Sscanf(string(stat[bytes.LastIndexByte(stat, ')')+1:]), " %c %d", &p.state, &p.parent)
	return p
}
