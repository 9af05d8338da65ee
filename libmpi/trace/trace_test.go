package trace_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/internal/report"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/value"
)

func do(err error) {
	if err != nil {
		panic(err)
	}
}

func got[T any](value T, err error) T {
	do(err)
	return value
}

func bytes(n int) mpi.Buffer { return mpi.Slice(make([]byte, n)) }

// traced runs a program on two ranks, and reads its trace.
func traced(t *testing.T, lib mpitest.Library, program func()) (*report.Report, map[string]*report.Row) {
	t.Helper()
	dir := t.TempDir()
	result := lib.Call(t, mpitest.Job{Ranks: 2, Env: []string{"MPIGEN_TRACE=" + dir}}, program)
	r, err := report.Read(dir)
	if err != nil {
		t.Fatal(err, result.Output)
	}
	rows, source := map[string]*report.Row{}, strings.Split(string(got(os.ReadFile("trace_test.go"))), "\n")
	for _, row := range r.Rows {
		rows[row.Name] = row
		call := strings.ReplaceAll(strings.ToLower(row.Name[strings.LastIndexByte(row.Name, '_')+1:]), "finalize", "mpi.main")
		if filepath.Base(row.File) != "trace_test.go" || !strings.Contains(strings.ToLower(source[row.Line-1]), call) {
			t.Errorf("%s is said to be at %s", row.Name, row.Place())
		}
	}
	return r, rows
}

func everyKindOfCall(world mpi.Comm) error {
	// Ranks in the trace are the world's, which this turns round.
	turned := got(world.Split(0, -world.Rank()))
	other := 1 - turned.Rank()
	for range 3 {
		got(turned.Sendrecv(bytes(100*(1+world.Rank())), other, 0, bytes(1000), mpi.AnySource, mpi.AnyTag))
	}
	requests := []mpi.Request{got(world.Irecv(bytes(1000), 1-world.Rank(), 0)), got(world.SendInit(bytes(7), 1-world.Rank(), 0))}
	do(requests[1].Start())
	do(mpi.Waitall(requests, nil))
	for range 10_000 {
		_, _, _ = world.Iprobe(mpi.AnySource, 99)
	}
	do(world.Barrier()) // on a busy machine, the polls take one rank much longer
	time.Sleep(time.Duration(world.Rank()) * 300 * time.Millisecond)
	do(world.Allreduce(mpi.InPlace, mpi.Slice(make([]float64, 2)), mpi.Sum))
	if world.Rank() == 1 {
		time.Sleep(300 * time.Millisecond)
		return errors.Join(value.Send(context.Background(), world, "late", 0, 0), requests[1].Free(), turned.Free())
	}
	_, _, err := value.Recv[string](context.Background(), world, 1, 0)
	return errors.Join(err, requests[1].Free(), turned.Free())
}

func TestCalls(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		r, rows := traced(t, lib, func() { mpi.Main(everyKindOfCall) })
		for name, want := range map[string]string{
			"Sendrecv": "6 1800", "Irecv": "2 14", "Send_init": "2 14", "Waitall": "2 0", "Iprobe": "20000 0", "Allreduce": "2 32",
		} {
			if row := rows[name]; row == nil || fmt.Sprint(row.Calls, row.Bytes) != want {
				t.Errorf("%s: got %+v, want the calls and bytes %s", name, row, want)
			}
		}
		for _, name := range []string{"Allreduce", "value.Recv"} {
			if row := rows[name]; row == nil || row.WaitedFor != 1 {
				t.Errorf("%s: got %+v, want a wait for rank 1", name, row)
			}
		}
		if r.Notes != nil || r.Traffic[report.Route{From: 0, To: 1}] != 307 || r.Traffic[report.Route{From: 1, To: 0}] != 607+rows["value.Send"].Bytes {
			t.Errorf("got %v and %q", r.Traffic, r.Notes)
		}
		var timeline strings.Builder
		do(r.WritePerfetto(&timeline))
		ids := map[string]int{}
		for line := range strings.Lines(timeline.String()) {
			if _, id, ok := strings.Cut(line, `"id":`); ok {
				ids[strings.TrimRight(id, ",\n")]++
			}
		}
		if len(ids) != 9 || strings.Count(timeline.String(), `"id":`) != 18 || timeline.Len() > 20_000 {
			t.Errorf("got the arrows %v in %d bytes, want 9 with two ends", ids, timeline.Len())
		}
	})
}

func TestAKilledJobLeavesItsCalls(t *testing.T) {
	const calls = 40_000 // more than a window of the file holds
	r, rows := traced(t, mpitest.Libraries(t)[0], func() {
		mpi.Main(func(world mpi.Comm) error {
			if world.Rank() == 0 {
				got(world.Recv(bytes(1), 1, 0))
			}
			for range calls {
				do(mpi.CommSelf.Barrier())
			}
			time.Sleep(300 * time.Millisecond)
			return syscall.Kill(os.Getpid(), syscall.SIGKILL)
		})
	})
	notes := strings.Join(r.Notes, "\n")
	if rows["Barrier"].Calls != calls || !strings.Contains(notes, "rank 0 had not returned from Recv at trace_test.go") || strings.Contains(notes, "damaged") {
		t.Errorf("got %d calls, and %s", rows["Barrier"].Calls, notes)
	}
}

func TestAFolderThatCannotBeMadeStopsOnlyTheTrace(t *testing.T) {
	result := mpitest.Libraries(t)[0].Call(t, mpitest.Job{Ranks: 1, Env: []string{"MPIGEN_TRACE=" + os.DevNull}}, func() {
		mpi.Main(mpi.Comm.Barrier)
	})
	if result.ExitCode != 0 || !strings.Contains(result.Output, "rank 0 is not traced from here on: mkdir") {
		t.Errorf("got %+v", result)
	}
}
