package jobs

import (
	"slices"
	"testing"
	"time"

	"github.com/mpigen/mpigen/mpitest"
)

func TestBesideC(t *testing.T) {
	mpitest.Libraries(t)
	program := mpitest.Build(t, "./testdata/mixed")
	job := mpitest.Job{Timeout: 30 * time.Second}
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		t.Run("alone", func(t *testing.T) {
			wantSuccess(t, lib.Exec(t, job, "-n", "1", program, ":", "-n", "1", "sh", "-c", `sleep 0.2; "$0"`, program), "all ours true, agree true", 2)
			wantSuccess(t, lib.Exec(t, job, "-n", "1", program, ":", "-n", "1", "env", "MPIGEN_CHECK=0", program), "all ours true, agree false", 2)
		})
		peer := lib.C(t).Build(t, "testdata/peer.c")
		for _, c := range []struct {
			name, level string
			steps       []string
			want        string
		}{
			{"collectives", "plain", []string{"collectives"}, "mixed true"},
			{"collectives with threads", "multiple", []string{"collectives"}, "mixed true, multiple true"},
			{"long-messages", "plain", []string{"long-messages"}, "mixed true"},
		} {
			t.Run(c.name, func(t *testing.T) {
				command := slices.Concat([]string{"-n", "2", program}, c.steps, []string{":", "-n", "1", peer, c.level}, c.steps)
				wantSuccess(t, lib.Exec(t, job, command...), c.want, 2)
			})
		}
	})
}
