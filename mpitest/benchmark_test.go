package mpitest_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/mpigen/mpigen/mpitest"
)

func TestBenchmarksAndProfiles(t *testing.T) {
	lib, subject, dir := mpitest.Libraries(t)[0], buildSubject(t), t.TempDir()
	check := func(o outcome, flags ...string) {
		cmd := exec.CommandContext(t.Context(), subject, append(flags, "-test.run=^$", "-test.bench="+o.run)...)
		o.check(t, cmd, "MPIEXECS="+lib.Launcher)
	}
	check(outcome{"Loop", true, []string{`BenchmarkLoop/\S+\s+\d{1,7}\s+[\d.]+ ns/op\s+\d+ B/op\s+\d+ allocs/op`, `profiles are .*cpu.BenchmarkLoop_\w+.rank\*.out`}},
		"-test.benchtime=20ms", "-test.cpuprofile=cpu.out", "-test.outputdir="+dir)
	check(outcome{"Sizes//size", true, []string{`/size-1\S*\s+7\s+101.0 ns/op\s+7.000 rounds\n\S+/size-2\S*\s+7\s+101.0 ns/op\s+7.000 rounds\n(PASS|\S+/size-1)`}}, "-test.benchtime=7x")
	check(outcome{"Fails", false, []string{`rank 1: .*no way on`}})
	for _, rank := range []string{"0", "1"} {
		profile := filepath.Join(dir, "cpu.BenchmarkLoop_"+lib.Name+".rank"+rank+".out")
		if printed, err := exec.CommandContext(t.Context(), "gzip", "-t", "-S", ".out", profile).CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, printed)
		}
	}
}
