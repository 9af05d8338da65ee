package jobs

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/workaround"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

const longMessage = 1 << 20

type receive func(comm mpi.Comm, into mpi.Buffer, from int) error

var receives = map[string]receive{
	"Recv": func(comm mpi.Comm, into mpi.Buffer, from int) error {
		_, err := comm.Recv(into, from, 0)
		return err
	},
	"Mrecv": func(comm mpi.Comm, into mpi.Buffer, from int) error {
		message, _, err := comm.Mprobe(from, 0)
		if err == nil {
			_, err = message.Mrecv(into)
		}
		return err
	},
	"RecvInit": func(comm mpi.Comm, into mpi.Buffer, from int) error {
		request, err := comm.RecvInit(into, from, 0)
		if err = errors.Join(err, request.Start()); err == nil {
			_, err = request.Wait()
			_ = request.Free()
		}
		return err
	},
}

// fillsOnlyItsRoom exchanges long messages with a peer, into buffers that are long enough or not.
func fillsOnlyItsRoom(t *testing.T, comm mpi.Comm, peer int, forms ...string) {
	sent := mpi.Slice(bytes.Repeat([]byte{1}, longMessage))
	for _, form := range forms {
		for _, room := range []int{longMessage + 1, longMessage - 1, longMessage, longMessage / 8} {
			all := make([]byte, 2*longMessage)
			send := expect.Must(comm.Isend(sent, peer, 0))(t)
			err := receives[form](comm, mpi.Slice(all[:room]), peer)
			expect.Must(send.Wait())(t)
			if bytes.Contains(all[room:], []byte{1}) || room < longMessage && !errors.Is(err, mpi.ErrTruncate) ||
				room >= longMessage && (err != nil || bytes.Count(all, []byte{1}) != longMessage) {
				t.Errorf("%s from %d into %d bytes wrote %d: %v", form, peer, room, bytes.Count(all, []byte{1}), err)
			}
		}
	}
}

func TestTooLongAMessage(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		for name, env := range map[string][]string{"shared memory": nil, "TCP": {"OMPI_MCA_btl=self,tcp"}} {
			t.Run(name, func(t *testing.T) {
				lib.Run(t, mpitest.Job{Ranks: 2, Env: env, Unchecked: true}, func(t *testing.T, world mpi.Comm) {
					fillsOnlyItsRoom(t, world, 1-world.Rank(), "Recv", "Mrecv", "RecvInit")
					fillsOnlyItsRoom(t, world, world.Rank(), "Recv")
				})
			})
		}
		// Open MPI reaches another job by TCP, even on one host.
		t.Run("spawned", func(t *testing.T) {
			lib.Run(t, mpitest.Job{Ranks: 2, Unchecked: true}, func(t *testing.T, world mpi.Comm) {
				if !workaround.SingleCopyOverruns.On() {
					t.Skip("the library keeps within a receive")
				}
				others := expect.Must(mpi.CommGetParent())(t)
				if !others.Valid() {
					others, _ = expect.Must2(world.Spawn(os.Args[0], os.Args[1:], 2, mpi.Info{}, 0))(t)
				}
				fillsOnlyItsRoom(t, others, world.Rank(), "Recv")
				expect.OK(t, others.Disconnect())
			})
		})
	})
}

// A message that takes one copy arrives while its sender stays out of MPI.
func TestTheGuardKeepsTheSingleCopy(t *testing.T) {
	mpitest.Job{Ranks: 2, Unchecked: true}.Run(t, sendAndStayAway)
}

func sendAndStayAway(t *testing.T, world mpi.Comm) {
	// Yama may forbid ranks to read each other's memory.
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope")
	if !workaround.SingleCopyOverruns.On() || runtime.GOOS != "linux" || string(scope) >= "2" {
		t.Skip("there is no single copy to guard")
	}
	data, sign := mpi.Slice(make([]byte, longMessage)), filepath.Join(mpitest.SharedDir(t), "arrived")
	if world.Rank() == 1 {
		_, err := world.Recv(data, 0, 0)
		expect.OK(t, errors.Join(err, os.WriteFile(sign, nil, 0o600)))
		return
	}
	request := expect.Must(world.Isend(data, 1, 0))(t)
	_, err := os.Stat(sign)
	for began := time.Now(); err != nil && time.Since(began) < 20*time.Second; time.Sleep(time.Millisecond) {
		_, err = os.Stat(sign)
	}
	expect.Must(request.Wait())(t)
	expect.OK(t, err)
}
