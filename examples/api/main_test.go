package api_test

import (
	"errors"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
)

var asRank = flag.Bool("rank", false, "run the examples, as one rank of a job")

// TestMain keeps the examples for the ranks that TestExamples starts.
func TestMain(m *testing.M) {
	flag.Parse()
	if !*asRank {
		check(flag.Set("test.skip", strings.TrimSuffix("^Example|"+flag.Lookup("test.skip").Value.String(), "|")))
		os.Exit(m.Run())
	}
	mpi.Main(func(mpi.Comm) error {
		if m.Run() != 0 {
			return errors.New("an example failed")
		}
		return nil
	})
}

func TestExamples(t *testing.T) {
	self, err := os.Executable()
	check(err)
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		result := lib.Exec(t, mpitest.Job{Ranks: 2}, self, "-rank", "-test.run=^Example", "-test.v")
		if result.ExitCode != 0 || !strings.Contains(result.Output, "PASS: Example") {
			t.Errorf("exit status %d\n%s", result.ExitCode, result.Output)
		}
	})
}

// check stands for a program's own handling of errors.
func check(err error) {
	if err != nil {
		panic(err)
	}
}
