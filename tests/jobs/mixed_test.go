package jobs

import (
	"bytes"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/workaround"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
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
			{"windows", "plain", []string{"windows"}, "mixed true"},
			{"long-messages", "plain", []string{"long-messages"}, "mixed true"},
		} {
			t.Run(c.name, func(t *testing.T) {
				command := slices.Concat([]string{"-n", "2", program}, c.steps, []string{":", "-n", "1", peer, c.level}, c.steps)
				wantSuccess(t, lib.Exec(t, job, command...), c.want, 2)
			})
		}
	})
}

// The receives lie side by side, so that the start of one could be taken for an overrun of another.
func TestTooManyPartitions(t *testing.T) {
	mpitest.Run(t, 2, func(t *testing.T, world mpi.Comm) {
		const room = 1000
		all := make([]byte, 4*room)
		for tag, sent := range []int{room, room, 2 * room} {
			var request mpi.Request
			var err error
			if world.Rank() == 0 {
				request, err = world.PsendInit(mpi.Slice(bytes.Repeat([]byte{byte(tag + 1)}, sent)), 4, 1, tag, mpi.InfoNull)
			} else {
				request, err = world.PrecvInit(mpi.Slice(all[tag*room:][:room]), 2, 0, tag, mpi.InfoNull)
			}
			expect.Supported(t, err)
			must(t, request.Start())
			if world.Rank() == 0 {
				must(t, request.PreadyRange(0, 3))
			}
			if _, err = request.Wait(); world.Rank() == 1 && sent > room {
				expect.Equal(t, errors.Is(err, mpi.ErrTruncate) || err != nil && !workaround.PartitionsOverrun.On(), true) // MPICH has a class of its own
			} else {
				must(t, err)
			}
			defer func() { must(t, request.Free()) }()
		}
		if world.Rank() == 1 {
			expect.Equal(t, []int{bytes.Count(all, []byte{1}), bytes.Count(all, []byte{2}), bytes.Count(all[3*room:], []byte{0})}, []int{room, room, room})
		}
	})
}
