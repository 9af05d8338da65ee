package messaging_test

import (
	"maps"
	"path"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/mpitest"
	. "github.com/mpigen/mpigen/tests/internal/expect"
)

// baseline is what was held when the current check began.
var baseline libmpi.Census

// run runs checks in one job, each as a subtest with the name of its function.
func run(t *testing.T, ranks int, checks ...func(*testing.T, mpi.Comm)) {
	t.Helper()
	runJob(t, mpitest.Job{Ranks: ranks}, checks...)
}

// The checker allocates in the background, which would be counted.
func TestAllocations(t *testing.T) {
	runJob(t, mpitest.Job{Ranks: 2, Unchecked: true}, blockingCallsAllocateNothing, checksAllocateNothing, fortranAllocatesNothing, f08AllocatesNothing)
}

func runJob(t *testing.T, job mpitest.Job, checks ...func(*testing.T, mpi.Comm)) {
	t.Helper()
	job.Run(t, func(t *testing.T, world mpi.Comm) {
		for _, check := range checks {
			t.Run(nameOf(check), func(t *testing.T) {
				baseline = libmpi.TakeCensus()
				t.Cleanup(func() {
					if !t.Failed() && !eventually(func() bool { return libmpi.TakeCensus() == baseline }) {
						t.Errorf("held %+v before, and %+v after", baseline, libmpi.TakeCensus())
					}
				})
				OK(t, world.Barrier()) // so that a wildcard cannot match a message of another check
				check(t, world)
			})
		}
	})
}

func nameOf(function any) string {
	name := runtime.FuncForPC(reflect.ValueOf(function).Pointer()).Name()
	return strings.TrimSuffix(path.Ext(name)[1:], "-fm") // which ends the name of a method value
}

// eventually reports whether a condition comes true within a generous time.
func eventually(condition func() bool) bool {
	for start := time.Now(); !condition(); time.Sleep(200 * time.Microsecond) {
		if time.Since(start) > 20*time.Second {
			return false
		}
	}
	return true
}

func until(t *testing.T, condition func() bool) {
	t.Helper()
	if !eventually(condition) {
		t.Fatal("the condition never came true")
	}
}

type freeable interface {
	Free() error
	Valid() bool
}

// own is MustIfSupported for a handle, which it frees when the test ends.
func own[H freeable](h H, err error) func(*testing.T) H {
	return func(t *testing.T) H {
		t.Helper()
		Supported(t, err)
		t.Cleanup(func() {
			if h.Valid() {
				OK(t, h.Free())
			}
		})
		return h
	}
}

// committed is own for a datatype that is to carry data.
func committed(datatype mpi.Datatype, err error) func(*testing.T) mpi.Datatype {
	return func(t *testing.T) mpi.Datatype {
		t.Helper()
		OK(t, own(datatype, err)(t).Commit())
		return datatype
	}
}

func session(t *testing.T) mpi.Session {
	t.Helper()
	s := MustIfSupported(mpi.SessionInit(mpi.InfoNull, mpi.ErrorsReturn))(t)
	t.Cleanup(func() { OK(t, s.Finalize()) })
	return s
}

// errorOf drops the results of a call.
func errorOf(results ...any) error {
	err, _ := results[len(results)-1].(error)
	return err
}

// ring returns the caller's rank, and the ranks before and after it.
func ring(comm mpi.Comm) (rank, left, right int) {
	rank, size := comm.Rank(), comm.Size()
	return rank, (rank + size - 1) % size, (rank + 1) % size
}

func wait(t *testing.T, requests ...mpi.Request) {
	t.Helper()
	OK(t, mpi.Waitall(requests, nil))
}

// sequence returns n numbers that count up from first.
func sequence(first, n int) []int {
	numbers := make([]int, n)
	for k := range numbers {
		numbers[k] = first + k
	}
	return numbers
}

// blank marks memory that nothing should have written.
const blank = -1

func blanks(n int) []int { return slices.Repeat([]int{blank}, n) }

// allocatesNothing checks calls that every rank makes.
func allocatesNothing(t *testing.T, calls map[string]func()) {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("under the race detector, sync.Pool drops items at random")
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a collection empties the pools
	for _, name := range slices.Sorted(maps.Keys(calls)) {
		if n := testing.AllocsPerRun(10, calls[name]); n != 0 {
			t.Errorf("%s allocates %v times", name, n)
		}
	}
}
