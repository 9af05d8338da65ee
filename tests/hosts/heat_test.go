package hosts

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/libmpi/workaround"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

const hosts, size, steps = 3, 96, 200

// overTCP replaces the settings that keep other tests on shared memory and loopback.
var overTCP = []string{
	"OMPI_MCA_btl=self,tcp", "OMPI_MCA_btl_tcp_if_include=eth0", "OMPI_MCA_oob_tcp_if_include=eth0",
	"HYDRA_IFACE=eth0", "UCX_TLS=self,tcp", "UCX_NET_DEVICES=eth0", "FI_PROVIDER=tcp", "FI_TCP_IFACE=eth0",
}

// launch runs a program with one rank on each host, from the first, and returns its output.
func (c *cluster) launch(t *testing.T, lib mpitest.Library, program ...string) string {
	t.Helper()
	hostFile := filepath.Join(t.TempDir(), "hosts")
	slot, options := ":1\n", []string{"-f", hostFile, "-launcher", "rsh", "-launcher-exec", c.agent}
	if lib.Family == abi.OpenMPI {
		// When it may oversubscribe, Open MPI 5 ignores the slots unless it maps by node.
		slot, options = " slots=1\n", []string{"--hostfile", hostFile, "--map-by", "node", "--mca", "plm_rsh_agent", c.agent}
	}
	if err := os.WriteFile(hostFile, []byte(strings.Join(c.hosts, slot)+slot), 0o600); err != nil {
		t.Fatal(err)
	}
	line := c.on(c.hosts[0], slices.Concat([]string{lib.Launcher}, options, []string{"-n", strconv.Itoa(len(c.hosts))}, program)...)
	lib.Launcher = line[0]
	return succeeded(t, lib.Exec(t, mpitest.Job{Env: overTCP}, line[1:]...))
}

func succeeded(t *testing.T, result mpitest.Result) string {
	t.Helper()
	if result.ExitCode != 0 {
		t.Fatalf("exit status %d\n%s", result.ExitCode, result.Output)
	}
	return result.Output
}

func TestHeatAcrossHosts(t *testing.T) {
	requireNamespaces(t)
	program := mpitest.Build(t, "../../examples/heat")
	heat := func(dir string) []string {
		return []string{program, "-size", strconv.Itoa(size), "-steps", strconv.Itoa(steps),
			"-checkpoint", filepath.Join(dir, "state"), "-png", filepath.Join(dir, "plate.png")}
	}
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		c, alone, spread := newCluster(t, hosts), t.TempDir(), t.TempDir()
		names := strings.Fields(c.launch(t, lib, "hostname"))
		for _, host := range c.hosts {
			if !slices.Contains(names, host) {
				t.Fatalf("no rank runs on %s: they print %q", host, names)
			}
		}

		if fault := workaround.FinalizeHangsOverTCP; expect.Affects(t, fault, lib) {
			t.Skip(fault.Fault)
		}
		want := succeeded(t, lib.Exec(t, mpitest.Job{Ranks: 1}, heat(alone)...))
		if got := c.launch(t, lib, heat(spread)...); !strings.Contains(want, "mean temperature") || !strings.Contains(got, want) {
			t.Errorf("three hosts printed\n%s\none printed\n%s", got, want)
		}
		for _, name := range []string{"state", "plate.png"} {
			if !bytes.Equal(read(t, spread, name), read(t, alone, name)) {
				t.Errorf("%s differs from that of one host", name)
			}
		}

		// The plate is cut into three bands, and at each step a row crosses each cut both ways.
		// That is several times what the launcher sends.
		const perCut = steps * size * 8
		for i, cuts := range [hosts]int{1, 2, 1} {
			sent, received := c.traffic(t, c.hosts[i])
			t.Logf("host %d sent %d bytes and received %d", i, sent, received)
			if min(sent, received) < cuts*perCut {
				t.Errorf("its halos alone are %d bytes each way", cuts*perCut)
			}
		}
	})
}

func read(t *testing.T, dir, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}
