package messaging_test

import (
	"strings"
	"testing"

	"github.com/mpigen/mpigen/mpitest"
)

func TestGoAndCInOneJob(t *testing.T) {
	inGo := mpitest.Build(t, "./testdata/peer")
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		inC := lib.C(t).Build(t, "testdata/peer.c")
		result := lib.Exec(t, mpitest.Job{}, "-n", "1", inGo, ":", "-n", "1", inC)
		for _, want := range []string{
			"message: from C 1 8",
			"structs: [{1 [2 2 3] -10 true} {2 [1 0.5 0.25] -20 false}]",
			"collectives: [11 22 33] {4.5 0} [4 5 6] 7",
			"C is done",
		} {
			if result.ExitCode != 0 || !strings.Contains(result.Output, want) {
				t.Fatalf("want status 0 and %q, got status %d and\n%s", want, result.ExitCode, result.Output)
			}
		}
	})
}
