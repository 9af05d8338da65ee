package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestGenerate(t *testing.T) {
	dir := t.TempDir()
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
		{"no pages", func() {}, false, 1, "no procedure to bind"},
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

func TestVersion(t *testing.T) {
	var stdout strings.Builder
	if status := run([]string{"-version"}, &stdout, &stdout); status != 0 || !strings.HasPrefix(stdout.String(), "mpigen ") {
		t.Errorf("got status %d and %q", status, &stdout)
	}
}
