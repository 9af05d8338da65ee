package mpitest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi/loader"
	"github.com/mpigen/mpigen/mpitest"
)

func TestSeveralJobsInOneTest(t *testing.T) {
	for _, ranks := range []int{1, 3} {
		mpitest.Run(t, ranks, func(t *testing.T, world mpi.Comm) {
			dir := mpitest.SharedDir(t)
			if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(world.Rank())), nil, 0o600); err != nil {
				t.Fatal(err)
			}
			if err := world.Barrier(); err != nil {
				t.Fatal(err)
			}
			if files, _ := os.ReadDir(dir); len(files) != ranks || world.Size() != ranks {
				t.Errorf("%d files and %d ranks, want %d", len(files), world.Size(), ranks)
			}
		})
	}
}

func TestCallRunsOnTheLibraryWithTheEnvironment(t *testing.T) {
	t.Setenv("UCX_TLS", "the user's")
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		result := lib.Call(t, mpitest.Job{Ranks: 2, Env: []string{"HYDRA_IFACE=lo", "WORD=the job's"}}, func() {
			l, err := loader.Load()
			if err != nil {
				t.Fatal(err)
			}
			fmt.Println(l.Family, os.Getenv("UCX_TLS"), os.Getenv("WORD"))
		})
		if want := fmt.Sprintf("rank 0: %[1]v the user's the job's\nrank 1: %[1]v the user's the job's\n", lib.Family); result != (mpitest.Result{Output: want}) {
			t.Errorf("got %+v, want %q", result, want)
		}
	})
}

func TestExecRunsSeveralPrograms(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		c := lib.C(t).Build(t, "testdata/size.c")
		t.Run("C", func(t *testing.T) {
			if got := lib.Exec(t, mpitest.Job{Ranks: 1}, c, "3"); got.ExitCode != 3 || !strings.Contains(got.Output, "C:1") {
				t.Errorf("got %+v", got)
			}
		})
		fortran := lib.Fortran(t).Build(t, "testdata/size.f90")
		got := lib.Exec(t, mpitest.Job{}, "-n", "2", c, "0", ":", "-n", "1", fortran)
		if words := slices.Sorted(strings.FieldsSeq(got.Output)); got.ExitCode != 0 || !slices.Equal(words, []string{"C:3", "C:3", "Fortran:3"}) {
			t.Errorf("got %+v", got)
		}
	})
}
