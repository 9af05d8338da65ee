// Package exampletest runs a package's Example functions on two ranks, under each library.
package exampletest

import (
	"errors"
	"flag"
	"log"
	"os"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/mpitest"
)

var asRank = flag.Bool("rank", false, "run the examples, as one rank of a job")

// Main is the package's TestMain. It keeps the examples for the ranks that [Run] starts.
func Main(m *testing.M) {
	flag.Parse()
	if !*asRank {
		if err := flag.Set("test.skip", strings.TrimSuffix("^Example|"+flag.Lookup("test.skip").Value.String(), "|")); err != nil {
			log.Fatal(err)
		}
		os.Exit(m.Run())
	}
	mpi.Main(func(mpi.Comm) error {
		if m.Run() != 0 {
			return errors.New("an example failed")
		}
		return nil
	})
}

// Run is the body of the test that runs the examples. Each must print the same on both ranks.
func Run(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		result := lib.Exec(t, mpitest.Job{Ranks: 2}, self, "-rank", "-test.run=^Example", "-test.v")
		if result.ExitCode != 0 || !strings.Contains(result.Output, "PASS: Example") {
			t.Errorf("exit status %d\n%s", result.ExitCode, result.Output)
		}
	})
}
