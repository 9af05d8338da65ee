package objects

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

// A check is a subtest that all the ranks of a job run.
type check struct {
	name string
	run  func(t *testing.T, world mpi.Comm)
}

// all runs checks in one job. Each must leave Go holding no more than it found.
func all(checks ...check) func(*testing.T, mpi.Comm) {
	return func(t *testing.T, world mpi.Comm) {
		for _, c := range checks {
			t.Run(c.name, func(t *testing.T) {
				before := libmpi.TakeCensus()
				t.Cleanup(func() {
					if after := libmpi.TakeCensus(); after != before && !t.Skipped() && !t.Failed() {
						t.Errorf("Go held %+v before, and %+v after", before, after)
					}
				})
				c.run(t, world)
			})
			expect.OK(t, world.Barrier())
		}
	}
}

// scoped is expect.Must for an object that is freed when the test ends.
func scoped[T interface{ Free() error }](object T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		expect.Supported(t, err)
		t.Cleanup(func() { expect.OK(t, object.Free()) })
		return object
	}
}

func failure[T any](_ T, err error) error          { return err }
func failure2[A, B any](_ A, _ B, err error) error { return err }

// has reports whether the library has a procedure, and checks that err says so if it does not.
func has(t *testing.T, procedure string, err error) bool {
	t.Helper()
	if !libmpi.Has(procedure) {
		expect.Is(t, err, errors.ErrUnsupported)
		return false
	}
	expect.OK(t, err)
	return true
}

func panicOf(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

func contains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q is missing from %q", part, text)
	}
}

func collect() {
	runtime.GC()
	runtime.GC()
}

func pins() int { return libmpi.TakeCensus().Pins }

func neighbours(world mpi.Comm) (left, right int) {
	return (world.Rank() + world.Size() - 1) % world.Size(), (world.Rank() + 1) % world.Size()
}

func newInfo(t *testing.T, pairs ...string) mpi.Info {
	t.Helper()
	info := scoped(mpi.InfoCreate())(t)
	for pair := range slices.Chunk(pairs, 2) {
		expect.OK(t, info.Set(pair[0], pair[1]))
	}
	return info
}

// fixtureVariable spares the ranks from building again what the test has built.
const fixtureVariable = "OBJECTS_FIXTURE"

// fixture returns the path that build gives, and a job that hands it to its ranks.
func fixture(ranks int, build func() string) (string, mpitest.Job) {
	path := os.Getenv(fixtureVariable)
	if path == "" {
		path = build()
	}
	return path, mpitest.Job{Ranks: ranks, Env: []string{fixtureVariable + "=" + path}}
}

// call runs f on ranks that start and end MPI themselves, and expects them to succeed.
func call(t *testing.T, lib mpitest.Library, job mpitest.Job, f func()) {
	t.Helper()
	if result := lib.Call(t, job, f); result.ExitCode != 0 {
		t.Errorf("the job exited with status %d:\n%s", result.ExitCode, result.Output)
	}
}
