package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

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
	lib := &library{name: in.Name, mpi4py: "not run"}
	var python []string
	for round := range o.rounds {
		fmt.Fprintf(progress, "%s: round %d of %d\n", in.Name, round+1, o.rounds)
		plan := protocol.Plan{Run: o.run, Side: o.side, Time: o.time, Dir: o.work, Output: filepath.Join(o.work, "round.json")}
		if o.profile != "" {
			plan.Profile = o.profile + "." + in.Name + ".prof"
		}
		multiple, err := o.launch(ctx, in, plan, program)
		if err != nil {
			return nil, err
		}
		lib.version = multiple.Library
		if err := lib.multiple.add(multiple.Cases); err != nil {
			return nil, err
		}
		if len(multiple.Cases) == 0 {
			break
		}
		if o.profile != "" {
			continue
		}

		if round == 0 && regexp.MustCompile("^("+o.side+")$").MatchString(protocol.Python) {
			python, lib.mpi4py = o.findMpi4py(ctx, in, lib.version)
		}
		if python != nil {
			plan.Cases = multiple.Cases
			if err := o.launchInto(ctx, in, plan, &lib.multiple, python...); err != nil {
				return nil, err
			}
		}
		if o.side == ".*" { // or a profile of one side would mix two thread levels
			plan.Cases, plan.Serialized = nil, true
			if err := o.launchInto(ctx, in, plan, &lib.serialized, program); err != nil {
				return nil, err
			}
		}
	}
	return lib, nil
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

// findMpi4py returns the command for the mpi4py sides, or nil, and a note for the report.
func (o options) findMpi4py(ctx context.Context, in launcher.Installation, version string) (command []string, note string) {
	python, script := filepath.Join(filepath.Dir(in.Launcher), "python3"), filepath.Join(o.root, ranksDir, "ranks.py")
	output, err := o.command(ctx, launcher.LocalEnv(), python, "-c", `import mpi4py
mpi4py.rc.initialize = False
from mpi4py import MPI
print(mpi4py.__version__, MPI.Get_library_version())`)
	if err != nil {
		return nil, "missing, since " + python + " cannot import it"
	}
	note, linked, _ := strings.Cut(output, " ")
	if !strings.HasPrefix(linked, version) || in.Family == abi.Standard {
		return nil, "missing, since that of " + python + " uses another library"
	}
	return []string{python, script}, note
}

func (o options) launchInto(ctx context.Context, in launcher.Installation, plan protocol.Plan, t *table, command ...string) error {
	round, err := o.launch(ctx, in, plan, command...)
	if err != nil {
		return err
	}
	return t.add(round.Cases)
}

// sharesCores matches the settings that suit tests, but change what a message costs.
var sharesCores = regexp.MustCompile("binding_policy|yield_when_idle|PROGRESS_THROTTLE")

func (o options) launch(ctx context.Context, in launcher.Installation, plan protocol.Plan, command ...string) (round protocol.Round, err error) {
	path := filepath.Join(o.work, "plan.json")
	if err := writeJSON(path, plan); err != nil {
		return round, err
	}
	ctx, cancel := context.WithTimeout(ctx, o.timeout)
	defer cancel()
	result, err := in.Run(ctx, launcher.Job{
		Ranks:   2,
		Command: append(slices.Clone(command), path),
		Env:     slices.DeleteFunc(launcher.LocalEnv(), sharesCores.MatchString),
	})
	switch {
	case err != nil:
		return round, err
	case result.Interrupted:
		return round, fmt.Errorf("%s was stopped (-timeout is %v): %w\n%s", command[0], o.timeout, ctx.Err(), result.Output)
	case result.ExitCode != 0:
		return round, fmt.Errorf("%s exited with %d:\n%s", command[0], result.ExitCode, result.Output)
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
