package hosts

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/libmpi/workaround"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

// A rank that took a late one on another host for foreign would not make the same exchanges as the rest.
func TestAllRanksLearnWhetherAllAreOurs(t *testing.T) {
	mpitest.Libraries(t)
	program := mpitest.Build(t, "../jobs/testdata/mixed")
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		if fault := workaround.FinalizeHangsOverTCP; expect.Affects(t, fault, lib) {
			t.Skip(fault.Fault)
		}
		c, script := newCluster(t, hosts), filepath.Join(t.TempDir(), "rank")
		for last, want := range map[string]string{
			"sleep 0.3; exec " + program:                                      strings.Repeat("all ours true, agree true, mixed false, multiple true\n", hosts),
			"exec " + lib.C(t).Build(t, "../jobs/testdata/peer.c") + " plain": strings.Repeat("all ours false, agree false, mixed true, multiple true\n", hosts-1),
		} {
			text := fmt.Sprintf("case ${PMI_RANK:-$PMIX_RANK} in %d) %s;; *) exec %s;; esac\n", hosts-1, last, program)
			expect.OK(t, os.WriteFile(script, []byte(text), 0o600))
			if got := c.launch(t, lib, "sh", script); !strings.Contains(got, want) {
				t.Errorf("got\n%swant\n%s", got, want)
			}
		}
	})
}
