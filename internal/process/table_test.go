package process

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

func TestBothFormsFindAChild(t *testing.T) {
	entry := "MARK_" + rand.Text() + "="
	child := exec.Command("cat")
	child.Env = []string{"OTHER=1", entry + "1"}
	input, _ := child.StdinPipe()
	output, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	// The echo shows that the child has set up its environment.
	_, _ = input.Write([]byte{0})
	_, _ = output.Read([]byte{0})
	pid, tables := child.Process.Pid, []Table{System, ps{}}
	for _, table := range tables {
		parent, executable := table.Describe(pid)
		if found := table.WithEnv(entry); parent != os.Getpid() || filepath.Base(executable) != "cat" || !slices.Equal(found, []int{pid}) {
			t.Errorf("%T: got the parent %d, %q and the list %v for %d", table, parent, executable, found, pid)
		}
	}
	input.Close()
	if err := child.Wait(); err != nil {
		t.Fatal(err)
	}
	for _, table := range tables {
		if parent, executable := table.Describe(pid); parent != 0 || executable != "" || table.WithEnv(entry) != nil {
			t.Errorf("%T still finds the child", table)
		}
	}
}
