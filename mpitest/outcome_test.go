package mpitest_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/mpitest"
)

// An outcome is what a user should see of one test in testdata/subject.
type outcome struct {
	run    string
	passes bool
	want   []string // patterns
}

func (o outcome) check(t *testing.T, cmd *exec.Cmd, env ...string) {
	t.Helper()
	cmd.Env = append(os.Environ(), env...)
	output, err := cmd.CombinedOutput()
	if passed := err == nil; passed != o.passes {
		t.Errorf("got %v", err)
	}
	for _, want := range o.want {
		if !regexp.MustCompile(want).Match(output) {
			t.Errorf("the output lacks %q", want)
		}
	}
	if o.run != "TestDeadlock" && regexp.MustCompile("timed out|the job left").Match(output) {
		t.Error("the job did not end by itself")
	}
	if t.Failed() {
		t.Logf("%s", output)
	}
}

func buildSubject(t *testing.T) string {
	t.Helper()
	mpitest.Libraries(t)
	if testing.Short() {
		t.Skip("builds the bindings again")
	}
	subject := filepath.Join(t.TempDir(), "subject.test")
	if output, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-o", subject, "./testdata/subject").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return subject
}

func TestOutcomes(t *testing.T) {
	subject := buildSubject(t)
	outcomes := []outcome{
		{"TestError", false, []string{`rank 1: +subject_test.go:\d+: the wrong sum`, `failed on ranks \[1\] of 2`}},
		{"TestFatal", false, []string{`rank 1: .*no way on`, `failed on ranks \[1\]`}},
		{"TestPanic", false, []string{`rank 1: panic: out of range`, `failed on ranks \[1\]`}},
		{"TestExit", false, []string{`before ranks \[0\] of 1 finished`}},
		{"TestSkip", true, []string{`rank 1: .*not here`, `--- SKIP: TestSkip/`}},
		{"TestFailThenBlock", false, []string{`rank 1: in TestFailThenBlock/\w+/inner:\s+rank 1: .*no way on`}},
		{"TestSkipHidesNoCrash", false, []string{`rank 1: panic: out of range`}},
		{"TestChildFails", false, []string{`the wrong sum(?s:.*)failed in a spawned process|cannot spawn`}},
		{"TestMistake", false, []string{`rank 0: mpigen: ranks disagree in the root`, `rank 1 calls Bcast at subject_test.go:\d+ with root 1`}},
		{"TestDeadlock", false, []string{`timed out after 4s`, `rank 0: .*stuckInBarrier`, `rank 1: .*stuckInGo`}},
		{"TestSubtests//good", true, []string{`rank 0: .*ran with flags`, `rank 1: .*ran with flags`}},
		{"TestSubtests", false, []string{`rank 0: .*ran too`, `failed on ranks \[0 1\]`}},
	}
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		if lib.Family == abi.Standard {
			t.Skip("its launcher is tested with the native library")
		}
		t.Parallel() // most of these wait
		for _, o := range outcomes {
			t.Run(o.run, func(t *testing.T) {
				run := regexp.MustCompile(`^(\w+)/?`).ReplaceAllString(o.run, "^$1$$/^[^-]+$$")
				o.check(t, exec.CommandContext(t.Context(), subject, "-test.v", "-test.run="+run, "-word=flags"), "MPIEXECS="+lib.Launcher)
			})
		}
	})

	t.Run("no launcher", func(t *testing.T) {
		none := []string{"MPIEXECS=", "PATH=" + t.TempDir()}
		want := []string{"no MPI launcher"}
		outcome{"", true, want}.check(t, exec.CommandContext(t.Context(), subject), append(none, "CI=")...)
		outcome{"", false, want}.check(t, exec.CommandContext(t.Context(), subject), append(none, "CI=1")...)
	})
}

func TestGoTestFlags(t *testing.T) {
	launcher := mpitest.Libraries(t)[0].Launcher
	if testing.Short() {
		t.Skip("builds the bindings twice")
	}
	for flag, o := range map[string]outcome{
		"-cover": {"TestCovered", true, []string{`coverage: 100.0%`}},
		"-race":  {"TestRace", false, []string{`rank 1: WARNING: DATA RACE`, `failed on ranks \[1\]`}},
	} {
		t.Run(flag, func(t *testing.T) {
			o.check(t, exec.CommandContext(t.Context(), "go", "test", "-count=1", "-vet=off", flag, "-run", o.run, "./testdata/subject"), "MPIEXECS="+launcher)
		})
	}
}
