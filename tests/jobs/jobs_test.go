package jobs

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// printSize is a whole program.
func printSize() {
	mpi.Main(func(world mpi.Comm) error {
		fmt.Println("my world has", world.Size())
		return world.Barrier()
	})
}

func wantSuccess(t *testing.T, got mpitest.Result, text string, times int) {
	t.Helper()
	if got.ExitCode != 0 || strings.Count(got.Output, text) != times {
		t.Errorf("want status 0 and %q %d times; got status %d and\n%s", text, times, got.ExitCode, got.Output)
	}
}

func wantFailure(t *testing.T, got mpitest.Result, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if got.ExitCode == 0 || !regexp.MustCompile(pattern).MatchString(got.Output) {
			t.Errorf("want a failure and %q; got status %d and\n%s", pattern, got.ExitCode, got.Output)
		}
	}
}
