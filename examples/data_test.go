package examples

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/internal/launcher"
	"github.com/mpigen/mpigen/internal/launcher/launchertest"
	"github.com/mpigen/mpigen/mpitest"
)

func TestSampleSort(t *testing.T) {
	program := mpitest.Build(t, "./samplesort")
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		expect(t, output(t, lib, 3, program, "-n", "100000"), "100000 of 100000 keys are in their place")
		expect(t, output(t, lib, 3, program, "-n", "2"), "2 of 2 keys are in their place")
	})
}

func TestWordCount(t *testing.T) {
	command := []string{mpitest.Build(t, "./wordcount"), "-top", "3"}
	for k, text := range []string{"A rank, a word.", "One word a rank", "", "word; WORD! émigré a a"} {
		command = append(command, filepath.Join(t.TempDir(), fmt.Sprint(k)))
		if err := os.WriteFile(command[len(command)-1], []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		expect(t, output(t, lib, 3, command...), "5 a\n4 word\n2 rank")
	})
}

// The levels are those of a real chessboard.
func TestBreadthFirstSearch(t *testing.T) {
	program := mpitest.Build(t, "./bfs")
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		expect(t, output(t, lib, 3, program, "-side", "8"), `the farthest square takes 6 moves; the first levels hold \[1 2 9 20 21 10 1\]`)
	})
}

func TestConjugateGradients(t *testing.T) {
	const (
		size = 31
		// The exact solution peaks at 0.07367.
		solved = `(\d+) iterations: the peak is 0\.0736\d\d, and the residual \d\.\de-09`
	)
	program := mpitest.Build(t, "./cg")
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		path := filepath.Join(t.TempDir(), "cg.npy")
		command := []string{program, "-size", fmt.Sprint(size), "-checkpoint", path}
		var whole, rest int
		_, _ = fmt.Sscan(expect(t, output(t, lib, 1, command[:3]...), solved), &whole)
		expect(t, output(t, lib, 3, slices.Concat(command, []string{"-iterations", "10"})...), "10 iterations.*")
		if _, _ = fmt.Sscan(expect(t, output(t, lib, 2, command...), solved), &rest); 10+rest != whole {
			t.Errorf("10 and %d iterations did the work of %d", rest, whole)
		}

		file, err := os.ReadFile(path)
		if err != nil || len(file) != 128+3*size*size*8 {
			t.Fatalf("got %d bytes and %v", len(file), err)
		}
		const header = "\x93NUMPY\x01\x00v\x00{'descr': '<f8', 'fortran_order': False, 'shape': (3, 31, 31), }"
		middle := math.Float64frombits(binary.LittleEndian.Uint64(file[128+8*(size*size/2):]))
		if strings.TrimRight(string(file[:127]), " ") != header || file[127] != '\n' || math.Abs(middle-0.07367) > 1e-4 {
			t.Errorf("got the header %q, and %v in the middle", file[:128], middle)
		}
	})
}

// TestGonum also starts a job as the guide does, with go run.
func TestGonum(t *testing.T) {
	if testing.Short() {
		t.Skip("it fetches and builds gonum")
	}
	in, dir := launchertest.Find(t)[0], t.TempDir()
	root, err := filepath.Abs("..")
	if err == nil {
		err = os.CopyFS(dir, os.DirFS("testdata/gonum"))
	}
	if err != nil {
		t.Fatal(err)
	}
	goTool := func(args ...string) (string, error) {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir, cmd.Env = dir, slices.Concat(os.Environ(), launcher.LocalEnv(), in.Env(), []string{"GOGC=100", "MPIEXEC_TIMEOUT=60"})
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	const module = "github.com/mpigen/mpigen"
	for _, args := range [][]string{
		{"mod", "init", "matrices"},
		{"mod", "edit", "-require=" + module + "@v0.0.0", "-replace=" + module + "=" + root, "-require=gonum.org/v1/gonum@v0.16.0"},
		{"list", "-mod=mod", "-deps", "."},
	} {
		if out, err := goTool(args...); err != nil {
			launchertest.Missing(t, fmt.Errorf("go %v: %w\n%s", args, err, out))
		}
	}
	out, err := goTool("run", "-exec", in.Launcher+" -n 2", ".")
	if expect(t, out, `\[1 2 4 6 16 20 12 28 2\]`); err != nil {
		t.Error(err)
	}
}
