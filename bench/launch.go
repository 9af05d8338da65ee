package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mpigen/mpigen/bench/internal/protocol"
	"github.com/mpigen/mpigen/internal/launcher"
	"github.com/mpigen/mpigen/libmpi/abi"
)

const ranksDir = "./bench/internal/ranks"

func (o options) measureLibrary(ctx context.Context, in launcher.Installation, progress io.Writer) (*library, error) {
	fmt.Fprintf(progress, "%s: building\n", in.Name)
	program, err := o.buildRanks(ctx, in)
	if err != nil {
		return nil, err
	}
	// A launch without cases names the library.
	plan := protocol.Plan{Run: "^$", Side: o.side, Time: o.time, Dir: o.work, Output: filepath.Join(o.work, "round.json")}
	named, err := o.launch(ctx, in, plan, program)
	if err != nil {
		return nil, err
	}
	lib, python := &library{name: in.Name, version: named.Library, mpi4py: "not run"}, ""
	if o.hasSide(protocol.Python) && o.profile == "" {
		python, lib.mpi4py = o.findMpi4py(ctx, in, lib.version)
	}
	if plan.Run = o.run; o.short {
		plan.Only = shortCases
	}
	if err := o.measureTogether(ctx, in, plan, lib, program, python, progress); err != nil || o.profile != "" {
		return lib, err
	}
	peers, err := o.buildPeers(ctx, in, python)
	if err == nil {
		lib.apart, err = o.measureApart(ctx, in, peers, progress)
	}
	return lib, err
}

// shortCases are those that -short keeps of the cases in one process: all that move little data, and one that moves much.
const shortCases = `/\d+B$|^[^/]+/[^/]+$|^p2p/PingPong/1MiB$`

// measureTogether times the cases in which the sides take turns in one process.
func (o options) measureTogether(ctx context.Context, in launcher.Installation, plan protocol.Plan, lib *library, program, python string, progress io.Writer) error {
	if o.profile != "" {
		plan.Profile = o.profile + "." + in.Name + ".prof"
	}
	for round := range o.roundsWithin(30 * time.Second) {
		fmt.Fprintf(progress, "%s: round %d of %d\n", in.Name, round+1, o.rounds)
		multiple, err := o.launch(ctx, in, plan, program)
		if err != nil || len(multiple.Cases) == 0 {
			return err
		}
		err = lib.multiple.add(multiple.Cases)
		if again := plan; python != "" && err == nil {
			again.Cases = multiple.Cases
			err = o.launchInto(ctx, in, again, &lib.multiple, python, filepath.Join(o.root, ranksDir, "ranks.py"))
		}
		// A profile of one side would mix two thread levels.
		if again := plan; o.side == ".*" && o.profile == "" && !o.short && err == nil {
			again.Serialized = true
			err = o.launchInto(ctx, in, again, &lib.serialized, program)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// roundsWithin counts the rounds. With -short it begins none but the first that would end
// after the budget, so that a library takes less than two minutes.
func (o options) roundsWithin(budget time.Duration) iter.Seq[int] {
	return func(yield func(int) bool) {
		began := time.Now()
		for round := 0; round < o.rounds && yield(round); round++ {
			if spent := time.Since(began); o.short && spent+spent/time.Duration(round+1) > budget {
				return
			}
		}
	}
}

func (o options) hasSide(side string) bool {
	return regexp.MustCompile("^(" + o.side + ")$").MatchString(side)
}

func (o options) buildRanks(ctx context.Context, in launcher.Installation) (string, error) {
	c, err := in.C(ctx)
	if err != nil {
		return "", err
	}
	// The flags go to this package alone, so that ours is built as a user's program has it.
	flags := filepath.Join(o.work, in.Name+"-flags.go")
	source := fmt.Sprintf("package main\n\n// #cgo CFLAGS: -O2 %s\n// #cgo LDFLAGS: %s\nimport \"C\"\n",
		strings.Join(c.CompileFlags, " "), strings.Join(c.LinkFlags, " "))
	overlay := filepath.Join(o.work, "overlay.json")
	if err := writeJSON(overlay, map[string]map[string]string{"Replace": {filepath.Join(o.root, ranksDir, "flags.go"): flags}}); err != nil {
		return "", err
	}
	if err := os.WriteFile(flags, []byte(source), 0o666); err != nil {
		return "", err
	}
	program := filepath.Join(o.work, in.Name)
	_, err = o.command(ctx, []string{"CGO_CFLAGS_ALLOW=.*", "CGO_LDFLAGS_ALLOW=.*"},
		"go", "build", "-buildvcs=false", "-tags", "mpibench", "-overlay", overlay, "-o", program, ranksDir)
	return program, err
}

// findMpi4py returns the Python that has it, if one does, and a note for the report.
func (o options) findMpi4py(ctx context.Context, in launcher.Installation, version string) (python, note string) {
	python = filepath.Join(filepath.Dir(in.Launcher), "python3")
	output, err := o.command(ctx, launcher.LocalEnv(), python, "-c", `import mpi4py, numpy
mpi4py.rc.initialize = False
from mpi4py import MPI
print(mpi4py.__version__, "with numpy", numpy.__version__ + ";", MPI.Get_library_version())`)
	if err != nil {
		return "", "missing, since " + python + " cannot import it and numpy"
	}
	note, linked, _ := strings.Cut(output, "; ")
	if !strings.HasPrefix(linked, version) || in.Family == abi.Standard {
		return "", "missing, since that of " + python + " uses another library"
	}
	return python, note
}

func (o options) launchInto(ctx context.Context, in launcher.Installation, plan protocol.Plan, t *table, command ...string) error {
	round, err := o.launch(ctx, in, plan, command...)
	if err != nil {
		return err
	}
	return t.add(round.Cases)
}

// asInstalled has the settings for a job on this host, less those that suit tests but
// change what a message costs. UCX gets all its ways through shared memory back.
func asInstalled() (env []string) {
	sharesCores := regexp.MustCompile("binding_policy|yield_when_idle|PROGRESS_THROTTLE")
	for _, setting := range launcher.LocalEnv() {
		if strings.HasPrefix(setting, "UCX_TLS=") {
			setting = "UCX_TLS=self,sm"
		}
		if !sharesCores.MatchString(setting) {
			env = append(env, setting)
		}
	}
	return env
}

// runJob returns the output of a job that succeeds.
func (o options) runJob(ctx context.Context, in launcher.Installation, job launcher.Job) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, o.timeout)
	defer cancel()
	result, err := in.Run(ctx, job)
	switch {
	case err != nil:
	case result.Interrupted:
		err = fmt.Errorf("%s was stopped (-timeout is %v): %w\n%s", job.Command[0], o.timeout, ctx.Err(), result.Output)
	case result.ExitCode != 0:
		err = fmt.Errorf("%s exited with %d:\n%s", job.Command[0], result.ExitCode, result.Output)
	}
	return result.Output, err
}

func (o options) launch(ctx context.Context, in launcher.Installation, plan protocol.Plan, command ...string) (round protocol.Round, err error) {
	path := filepath.Join(o.work, "plan.json")
	if err := writeJSON(path, plan); err != nil {
		return round, err
	}
	if _, err := o.runJob(ctx, in, launcher.Job{Ranks: 2, Command: append(slices.Clone(command), path), Env: asInstalled()}); err != nil {
		return round, err
	}
	defer os.Remove(plan.Output)
	data, err := os.ReadFile(plan.Output)
	if err == nil {
		err = json.Unmarshal(data, &round)
	}
	return round, err
}

func writeJSON[T any](path string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

// command runs a program in the module's folder, and returns its standard output.
func (o options) command(ctx context.Context, env []string, name string, args ...string) (string, error) {
	output, _, err := o.execute(ctx, env, name, args...)
	return output, err
}

func (o options) execute(ctx context.Context, env []string, name string, args ...string) (string, *os.ProcessState, error) {
	ctx, cancel := context.WithTimeout(ctx, o.timeout)
	defer cancel()
	var messages strings.Builder
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = o.root, append(os.Environ(), env...), &messages
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", cmd, err, &messages)
	}
	return string(output), cmd.ProcessState, err
}
