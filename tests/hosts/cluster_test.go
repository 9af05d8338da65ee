package hosts

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/internal/launcher/launchertest"
)

// A cluster is a set of hosts on one switch, with no route to anywhere else.
type cluster struct {
	hosts []string
	// agent runs a command on a host, as ssh does. It works only within the cluster.
	agent string
	// keeper is the id of the process whose namespaces hold the cluster.
	keeper int
}

func newCluster(t *testing.T, size int) *cluster {
	t.Helper()
	requireNamespaces(t)
	scripts, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	c := &cluster{agent: filepath.Join(scripts, "agent")}
	// Launchers name their temporary files after the host, so two tests must not share names.
	prefix := "node" + strings.ToLower(rand.Text()[:8])
	for i := range size {
		c.hosts = append(c.hosts, fmt.Sprint(prefix, "-", i))
	}

	var messages bytes.Buffer
	cmd := exec.Command("unshare", append([]string{"--net", "--mount", filepath.Join(scripts, "cluster")}, c.hosts...)...)
	cmd.Dir, cmd.Stderr = t.TempDir(), &messages
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := errors.Join(stdin.Close(), cmd.Wait()); err != nil {
			t.Errorf("the cluster: %v\n%s", err, &messages)
		}
	})
	if line, _ := bufio.NewReader(stdout).ReadString('\n'); line != "ready\n" {
		t.Fatal("the cluster did not start")
	}
	c.keeper = cmd.Process.Pid
	return c
}

func requireNamespaces(t *testing.T) {
	t.Helper()
	if os.Geteuid() != 0 {
		launchertest.Missing(t, errors.New("making network namespaces needs root"))
	}
	for _, tool := range []string{"ip", "unshare", "nsenter"} {
		if _, err := exec.LookPath(tool); err != nil {
			launchertest.Missing(t, fmt.Errorf("install iproute2 and util-linux: %w", err))
		}
	}
	// Root in a container often may not.
	if messages, err := exec.CommandContext(t.Context(), "unshare", "--net", "--mount", "true").CombinedOutput(); err != nil {
		launchertest.Missing(t, fmt.Errorf("cannot make namespaces: %w: %s", err, bytes.TrimSpace(messages)))
	}
}

// on returns the command line that runs a command on a host, from outside the cluster.
func (c *cluster) on(host string, command ...string) []string {
	line := []string{"nsenter", "--mount", "--net", "--target", strconv.Itoa(c.keeper), c.agent, host}
	for _, word := range command {
		line = append(line, "'"+strings.ReplaceAll(word, "'", `'\''`)+"'")
	}
	return line
}

// traffic returns the bytes that a host has sent and received on its link.
func (c *cluster) traffic(t *testing.T, host string) (sent, received int) {
	t.Helper()
	line := c.on(host, "ip", "-json", "-statistics", "link", "show", "eth0")
	report, err := exec.CommandContext(t.Context(), line[0], line[1:]...).Output()
	var links [1]struct {
		Stats64 struct{ Tx, Rx struct{ Bytes int } }
	}
	if err := errors.Join(err, json.Unmarshal(report, &links)); err != nil {
		t.Fatal(err)
	}
	return links[0].Stats64.Tx.Bytes, links[0].Stats64.Rx.Bytes
}
