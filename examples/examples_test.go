package examples

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/mpigen/mpigen/mpitest"
)

// output runs a job that must succeed.
func output(t *testing.T, lib mpitest.Library, ranks int, command ...string) string {
	t.Helper()
	result := lib.Exec(t, mpitest.Job{Ranks: ranks}, command...)
	if result.ExitCode != 0 {
		t.Fatalf("%q on %d ranks: exit status %d\n%s", command, ranks, result.ExitCode, result.Output)
	}
	return result.Output
}

// expect checks that lines, a regular expression, matches whole lines of got.
// A library may print others around them.
func expect(t *testing.T, got, lines string) string {
	t.Helper()
	match := regexp.MustCompile("(?m)^" + lines + "$").FindString(got)
	if match == "" {
		t.Errorf("got\n%s\nwant\n%s", got, lines)
	}
	return match
}

func TestPi(t *testing.T) {
	program := mpitest.Build(t, "./pi")
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		expect(t, output(t, lib, 3, program), `pi is 3\.1415926536, from 3 ranks`)
	})
}

func TestSweep(t *testing.T) {
	program := mpitest.Build(t, "./sweep")
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		journal := filepath.Join(t.TempDir(), "journal")
		got := output(t, lib, 3, program, "-journal", journal)
		expect(t, got, `pool: 34 of 34 done, 0 failed, .*`)
		answer := expect(t, got, `the longest throw is \d+\.\d m, at 4\d\.\d degrees`)
		got = output(t, lib, 1, program, "-journal", journal)
		expect(t, got, `pool: 34 of 34 done \(34 from the journal\), 0 failed`)
		expect(t, got, regexp.QuoteMeta(answer))
		// In a vacuum it is v²/g, at 45 degrees.
		expect(t, output(t, lib, 2, program, "-journal", journal, "-drag", "0"), `the longest throw is 163\.1 m, at 45\.0 degrees`)
	})
}

func TestAttributes(t *testing.T) {
	program := mpitest.Build(t, "./attributes")
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		expect(t, output(t, lib, 3, program), `team 0, shift 1: token 2; states: 1
team 0, shift 2: token 1; states: 1
team 0 is freed; states: 0
team 1, shift 1: token 2; states: 1
team 1, shift 2: token 1; states: 1
team 1 is freed; states: 0`)
	})
}

func TestFortranPort(t *testing.T) {
	const want = `rank 1 found 3076
rank 2 found 2947
9592 primes below 100000
the largest tag is \d+
there is no rank 3`
	port := mpitest.Build(t, "./fortran/port")
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		ours := expect(t, output(t, lib, 3, port), want)
		t.Run("original", func(t *testing.T) {
			original := lib.Fortran(t).Build(t, "fortran/primes.f90")
			expect(t, output(t, lib, 3, original), regexp.QuoteMeta(ours))
		})
	})
}

func TestExtension(t *testing.T) {
	program := mpitest.Build(t, "./extension")
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		if lib.Path == "" {
			t.Skip("the library does not lie beside its launcher, so its symbols cannot be listed")
		}
		symbols, err := exec.CommandContext(t.Context(), "nm", "-D", "--defined-only", lib.Path).Output()
		if err != nil {
			t.Fatal(err)
		}
		want := "this library has no streams"
		if regexp.MustCompile(` MPIX_Stream_create\b`).Match(symbols) {
			want = "the sum is 3 on our own stream: true"
		}
		t.Setenv("MPIR_CVAR_CH4_RESERVE_VCIS", "1")
		expect(t, output(t, lib, 2, program), want)
	})
}

func TestExtensionBindingsAreCurrent(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the generator")
	}
	mpigen := mpitest.Build(t, "../cmd/mpigen")
	cmd := exec.CommandContext(t.Context(), mpigen, "-specs", "extension/pages", "-out", "extension/generated", "-check")
	if messages, err := cmd.CombinedOutput(); err != nil || len(messages) > 0 {
		t.Errorf("run go generate ./examples/extension: %v\n%s", err, messages)
	}
}
