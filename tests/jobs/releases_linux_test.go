package jobs

import (
	"strings"
	"testing"

	"github.com/mpigen/mpigen/mpitest"
)

func TestCachesSeeGoReleaseMemory(t *testing.T) {
	mpitest.Libraries(t)
	program := mpitest.Build(t, "./testdata/releases")
	job := mpitest.Job{Ranks: 1, Env: []string{"GODEBUG=decoratemappings=0"}}
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		for _, command := range [][]string{{program}, {program, lib.Path}} {
			got := lib.Exec(t, job, command...)
			if strings.Contains(got.Output, "no hooks") {
				t.Skip("the library has neither UCX's hooks nor Open MPI's")
			}
			wantSuccess(t, got, "seen: true", 1)
			if strings.Count(got.Output, "\n") != 1 {
				t.Errorf("something else printed:\n%s", got.Output)
			}
		}
	})
}
