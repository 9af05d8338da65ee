package check_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
)

// A class is a kind of mistake in the first level of MPI-CorrBench (github.com/tudasc/MPI-Corrbench).
// The classes and their numbers of programs are model-labelled, from the programs' file names. The cases are ours.
type class struct {
	name     string
	programs int
	// refused is a call that must fail without checking, and found is one of the mistakes.
	refused func(w mpi.Comm, win mpi.Win) error
	found   string
	// missed is a program that checking lets pass. With none of the three, the API has no way to write it.
	missed func(w mpi.Comm)
}

func errorOf[T any](_ T, err error) error { return err }

// locked runs a call within an epoch on the caller's own part of the window.
func locked(call func(win mpi.Win, own int) error) func(mpi.Comm, mpi.Win) error {
	return func(w mpi.Comm, win mpi.Win) error {
		do(win.Lock(mpi.LockShared, w.Rank(), 0))
		defer func() { do(win.Unlock(w.Rank())) }()
		return call(win, w.Rank())
	}
}

var classes = []class{
	{name: "a null pointer for a result", programs: 7},
	{name: "a window's memory is freed", programs: 1},

	{name: "a null buffer", programs: 18, refused: func(w mpi.Comm, _ mpi.Win) error { return w.Send(mpi.Raw(nil, 1, mpi.Int32T), 0, 0) }},
	{name: "a null or invalid communicator", programs: 16, refused: func(mpi.Comm, mpi.Win) error { return mpi.CommNull.Barrier() }},
	{name: "a count that is negative or past the buffer", programs: 24, refused: func(w mpi.Comm, _ mpi.Win) error {
		return w.Bcast(mpi.SliceAs(make([]int32, 1), 2, mpi.Int32T), 0)
	}},
	{name: "no such rank or root", programs: 14, refused: func(w mpi.Comm, _ mpi.Win) error { return w.Send(ints(1), w.Size(), 0) }},
	{name: "an invalid tag", programs: 6, refused: func(w mpi.Comm, _ mpi.Win) error { return w.Send(ints(1), 0, -5) }},
	{name: "a datatype that is null or does not suit the buffer", programs: 31, refused: func(w mpi.Comm, _ mpi.Win) error {
		return w.Bcast(mpi.SliceAs(make([]int32, 1), 1, mpi.Double), 0)
	}},
	{name: "an invalid operation", programs: 2, refused: func(w mpi.Comm, _ mpi.Win) error { return w.Reduce(ints(1), ints(1), mpi.Replace, 0) }},
	{name: "a wrong count in a datatype", programs: 7, refused: func(mpi.Comm, mpi.Win) error { return errorOf(mpi.Int32T.Vector(1, -1, 1)) }},
	{name: "a datatype that reaches past the buffer", programs: 3, refused: func(w mpi.Comm, _ mpi.Win) error {
		return w.Bcast(mpi.SliceAs(make([]int32, 2), 1, committed(mpi.Int32T.CreateHvector(2, 1, 64))), 0)
	}},
	{name: "a datatype that is not committed", programs: 1, refused: func(w mpi.Comm, _ mpi.Win) error {
		return w.Bcast(mpi.SliceAs(make([]int32, 2), 1, got(mpi.Int32T.Contiguous(2))), 0)
	}},
	{name: "an invalid size, unit or assertion of a window", programs: 3, refused: func(_ mpi.Comm, win mpi.Win) error { return win.Fence(1) }},
	{name: "an access outside the window", programs: 2, refused: locked(func(win mpi.Win, own int) error { return win.Put(ints(1), own, 1000, 1, mpi.Int32T) })},
	{name: "an origin and a target that differ", programs: 4, refused: locked(func(win mpi.Win, own int) error { return win.Put(ints(2), own, 0, 1, mpi.Int32T) })},
	{name: "an access outside an epoch", programs: 2, refused: func(_ mpi.Comm, win mpi.Win) error { return win.Put(ints(1), 0, 0, 1, mpi.Int32T) }},
	{name: "a fence within a lock", programs: 1, refused: locked(func(win mpi.Win, _ int) error { return win.Fence(0) })},

	{name: "tags that differ", programs: 5, found: "wrong tag"},
	{name: "communicators that differ", programs: 3, found: "wrong communicator"},
	{name: "basic types that differ", programs: 3, found: "message of another type"},
	{name: "derived types that differ", programs: 5, found: "message of another struct"},
	{name: "receives that overlap", programs: 1, found: "receives overlap"},
	{name: "receives in a cycle", programs: 3, found: "both receive"},
	{name: "a send's buffer is changed", programs: 1, found: "send buffer changed"},
	{name: "no receive", programs: 1, found: "receive is missing"},
	{name: "no send", programs: 1, found: "send is missing"},
	{name: "no wait", programs: 1, found: "request never waited for"},
	{name: "a collective's types differ", programs: 2, found: "different types"},
	{name: "a collective's counts differ", programs: 1, found: "different counts"},
	{name: "a collective's operations differ", programs: 1, found: "different operations"},
	{name: "a collective's roots differ", programs: 1, found: "different roots"},
	{name: "a barrier out of place", programs: 2, found: "receive against barrier"},
	{name: "a put's buffer is changed", programs: 1, found: "put buffer changed"},
	{name: "a fence on only some ranks", programs: 3, found: "fence is missing"},
	{name: "a window on only some ranks", programs: 1, found: "window is missing"},

	{name: "a get's buffer is changed", programs: 1, missed: func(w mpi.Comm) {
		win, data := window(w), make([]int32, 1)
		do(win.Fence(0))
		do(win.Get(mpi.Slice(data), 0, 0, 1, mpi.Int32T))
		data[0]++
		do(win.Fence(0))
		do(win.Free())
	}},
	{name: "windows that overlap", programs: 1, missed: func(w mpi.Comm) {
		shared := ints(4)
		for _, win := range []mpi.Win{got(w.WinCreate(shared, mpi.InfoNull)), got(w.WinCreate(shared, mpi.InfoNull))} {
			do(win.Free())
		}
	}},
	{name: "a window's handle is overwritten", programs: 1, missed: func(w mpi.Comm) {
		window(w)
		do(window(w).Free())
	}},
}

// lifecycleClasses counts the two programs that TestCallsOutsideMPI stands for: a call before Init, and no Finalize.
const lifecycleClasses = 2

func TestCallsOutsideMPI(t *testing.T) {
	result := mpitest.Libraries(t)[0].Call(t, mpitest.Job{Ranks: 2}, func() {
		fmt.Println(mpi.CommWorld.Barrier())
		do(mpi.Init())
	})
	if !strings.Contains(result.Output, "called before Init") || result.ExitCode == 0 {
		t.Errorf("got %+v", result)
	}
}

func TestCorrBenchClasses(t *testing.T) {
	lib := mpitest.Libraries(t)[0]
	t.Run("refused", func(t *testing.T) {
		lib.Run(t, mpitest.Job{Ranks: 2, Unchecked: true}, func(t *testing.T, w mpi.Comm) {
			win := window(w)
			for _, c := range classes {
				if c.refused != nil && c.refused(w, win) == nil {
					t.Errorf("%s is not refused", c.name)
				}
			}
			do(win.Free())
		})
	})
	t.Run("missed", func(t *testing.T) {
		result := checked(t, lib, 2, time.Minute, func(w mpi.Comm) {
			for _, c := range classes {
				if c.missed != nil {
					c.missed(w)
				}
			}
		})
		if !strings.Contains(result.Output, "warning: rank 0 has not freed the window") || strings.Count(result.Output, "mpigen:") != 1 {
			t.Errorf("if one is found now, move it\n%s", result.Output)
		}
	})
	t.Run("the manual", func(t *testing.T) {
		totals := map[string][2]int{"Refused by default": {lifecycleClasses, lifecycleClasses}}
		for _, c := range classes {
			outcome := "Cannot be written in Go"
			switch {
			case c.refused != nil:
				outcome = "Refused by default"
			case mistakes[c.found].program != nil:
				outcome = "Found by checking"
			case c.missed != nil:
				outcome = "Missed"
			}
			totals[outcome] = [2]int{totals[outcome][0] + 1, totals[outcome][1] + c.programs}
		}
		for outcome, n := range totals {
			if row := fmt.Sprintf("| %s | %d | %d |", outcome, n[0], n[1]); !strings.Contains(string(got(os.ReadFile("../../docs/debugging.md"))), row) {
				t.Errorf("docs/debugging.md lacks %q", row)
			}
		}
	})
}
