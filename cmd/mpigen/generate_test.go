package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/gen/emit"
)

func TestGenerate(t *testing.T) {
	dir := newModule(t, "1.26.0")
	pages, out := filepath.Join(dir, "pages"), filepath.Join(dir, "out")
	write := func(path, text string) func() {
		return func() {
			if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
	page := func(name, prototype string) func() {
		return write(filepath.Join(pages, name), ".SH SYNOPSIS\n"+prototype+"\n")
	}
	if err := os.Mkdir(pages, 0o777); err != nil {
		t.Fatal(err)
	}
	// The steps build on each other.
	for _, step := range []struct {
		name   string
		change func()
		check  bool
		status int
		stderr string
	}{
		{"no pages", func() {}, false, 1, "found no MPI page"},
		{"nothing generated yet", page("MPI_Barrier.3", "int MPI_Barrier(MPI_Comm comm)"), true, 1, "collectives.go is stale"},
		{"-check wrote nothing", func() {}, true, 1, "collectives.go is stale"},
		{"generate", func() {}, false, 0, ""},
		{"current", func() {}, true, 0, ""},
		{"a refusal is named", page("MPIX_Poke.3", "int MPIX_Poke(void *place)"), true, 0, "MPIX_Poke.3:2: warning: MPIX_Poke is not bound"},
		{"an unreadable page", write(filepath.Join(pages, "MPI_Send.3.gz"), "\x1f\x8b broken"), false, 1, "nothing was written"},
	} {
		step.change()
		args := []string{"-specs", pages, "-out", out}
		if step.check {
			args = append(args, "-check")
		}
		var stdout, stderr strings.Builder
		if status := run(args, &stdout, &stderr); status != step.status || !strings.Contains(stderr.String(), step.stderr) {
			t.Errorf("%s: got status %d and %q, want %d and %q", step.name, status, &stderr, step.status, step.stderr)
		}
	}
}

// newModule makes a module that requires this one.
func newModule(t *testing.T, goVersion string) string {
	t.Helper()
	ours, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	writeFiles(t, dir, "go.mod", fmt.Sprintf("module example.com/user\ngo %s\nrequire %s v0.0.0\nreplace %[2]s => %s\n", goVersion, emit.Module, ours))
	return dir
}

// writeFiles writes files that are given as a name, a text, a name and so on.
func writeFiles(t *testing.T, dir string, files ...string) {
	t.Helper()
	for file := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, file[0])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(file[1]), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

func expect(t *testing.T, status int, message string, args ...string) {
	t.Helper()
	var printed strings.Builder
	if got := run(args, &printed, &printed); got != status || !strings.Contains(printed.String(), message) {
		t.Errorf("%q: got status %d and %q, want %d and %q", args, got, &printed, status, message)
	}
}

const (
	barrierPage = ".SH SYNOPSIS\nint MPI_Barrier(MPI_Comm comm)\n"
	greetPage   = ".SH SYNOPSIS\nint MPIX_Comm_greet(MPI_Comm comm)\n"
)

func TestSeveralSpecs(t *testing.T) {
	t.Chdir(newModule(t, "1.26.0"))
	writeFiles(t, ".", "a/1.3", barrierPage, "b/2.3", greetPage, "c/3.3", barrierPage, "d/4.3", ".SH SYNOPSIS\nint MPIX_Poke(void *place)")
	expect(t, 1, "MPIX_Poke is not bound", "-specs", "a", "-specs", "d", "-out", "out", "-strict")
	expect(t, 1, "MPI_Barrier is declared twice; this page is passed over, and a/1.3:2 is used", "-specs", "a", "-specs", "c", "-out", "out", "-strict")
	if _, err := os.Stat("out"); err == nil {
		t.Error("-strict wrote in spite of a warning")
	}
	expect(t, 0, "", "-specs", "a", "-specs", "b", "-specs", "a", "-out", "out", "-names", "names.md", "-strict")
	if names, _ := os.ReadFile("names.md"); !strings.Contains(string(names), "MPI_Barrier") || !strings.Contains(string(names), "MPIX_Comm_greet") {
		t.Errorf("bound %s", names)
	}
}

func TestMessagesNameTheCause(t *testing.T) {
	outside := t.TempDir()
	t.Chdir(newModule(t, "1.21"))
	writeFiles(t, ".", "a/1.3", barrierPage, "-odd.3", greetPage)
	expect(t, 1, "-specs absent: no such file", "-specs", "absent", "-out", "out")
	expect(t, 1, "-out my out: Go cannot import from that folder", "-specs", "a", "-out", "my out")
	expect(t, 1, `named "vendor"`, "-specs", "a", "-out", "vendor/out")
	expect(t, 1, "1.3 is a file", "-specs", "a", "-out", "a/1.3/out")
	expect(t, 1, "go mod init", "-specs", "a", "-out", outside)
	expect(t, 2, `it is already "one"`, "-specs", "a", "-out", "one", "-out", "two")
	expect(t, 2, `"b" follows no flag`, "-specs", "a", "b", "-out", "out")
	expect(t, 0, "go mod tidy", "-specs", "a", "-out", "out")
	expect(t, 0, `"findings"`, "lint", "a", "-json")
	expect(t, 2, "not defined: -odd.3", "ir", "a", "-odd.3")
	expect(t, 0, "MPIX_Comm_greet", "ir", "a", "--", "-odd.3")
}

func TestWithoutCgo(t *testing.T) {
	t.Setenv("CGO_ENABLED", "0")
	for _, system := range []string{"darwin", "windows"} {
		build := exec.Command("go", "build", "-o", os.DevNull, ".")
		build.Env = append(os.Environ(), "GOOS="+system)
		if printed, err := build.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", system, err, printed)
		}
	}
	if printed, err := exec.Command("go", "run", ".", "doctor").CombinedOutput(); err == nil || !strings.Contains(string(printed), "with cgo") {
		t.Errorf("doctor: %v\n%s", err, printed)
	}
	t.Chdir(newModule(t, "1.26.0"))
	writeFiles(t, ".", "a/1.3", barrierPage)
	expect(t, 0, "only on Linux, with cgo", "-specs", "a", "-out", "out", "-strict")
}

func TestAnInterruptWaitsForTheWriting(t *testing.T) {
	arrived := make(chan os.Signal, 1)
	signal.Notify(arrived, os.Interrupt)
	defer signal.Stop(arrived)
	err := uninterrupted(func() error {
		self, err := os.FindProcess(os.Getpid())
		if err == nil {
			err = self.Signal(os.Interrupt)
			<-arrived
		}
		return err
	})
	if got := fmt.Sprint(err); got != "interrupt, after all files were written" {
		t.Error(got)
	}
}

func TestVersion(t *testing.T) {
	var stdout strings.Builder
	if status := run([]string{"-version"}, &stdout, &stdout); status != 0 || !strings.HasPrefix(stdout.String(), "mpigen ") {
		t.Errorf("got status %d and %q", status, &stdout)
	}
}
