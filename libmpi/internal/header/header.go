// Package header asks a C compiler what a real mpi.h defines.
package header

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/internal/launcher"
	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/libmpi/identity"
)

//go:embed probe.c.txt
var probe string

// Facts is what the probe prints, as JSON.
type Facts struct {
	Release     identity.Release
	HandleSizes map[string]int // by C type
	Status      abi.StatusLayout
	Definitions []abi.Definition // Value is set for every kind: its value in that process
}

// BuildProbe builds, in dir, a shared object that prints the [Facts] of an
// installation's header when it is loaded, and returns its path.
func BuildProbe(ctx context.Context, in launcher.Installation, dir string) (string, error) {
	cc, err := in.C(ctx)
	if err != nil {
		return "", err
	}
	// Constants may be macros, enumerators or variables, so #ifdef cannot find them.
	preprocess := exec.CommandContext(ctx, cc.Command, slices.Concat(cc.CompileFlags, []string{"-E", "-dD", "-xc", "-"})...)
	preprocess.Stdin = strings.NewReader("#include <mpi.h>\n")
	text, err := preprocess.Output()
	if err != nil {
		return "", fmt.Errorf("reading the mpi.h of %s: %w", in.Name, err)
	}
	words := regexp.MustCompile(`\bMPI_\w+`).FindAllString(string(text), -1)
	var calls strings.Builder
	for _, c := range abi.Constants {
		if slices.Contains(words, c.Name) {
			fmt.Fprintf(&calls, " CONSTANT(%s);", c.Name)
		}
	}
	source, object := filepath.Join(dir, "probe.c"), filepath.Join(dir, "probe.so")
	if err := os.WriteFile(source, []byte("#define CONSTANTS"+calls.String()+"\n"+probe), 0o600); err != nil {
		return "", err
	}
	return object, cc.Build(ctx, object, "-shared", "-fPIC", source, "-Wl,--no-as-needed", "-ldl")
}

// Read returns the facts of an installation's header.
func Read(ctx context.Context, in launcher.Installation) (facts Facts, err error) {
	dir, err := os.MkdirTemp("", "mpigen-probe")
	if err != nil {
		return facts, err
	}
	defer os.RemoveAll(dir)
	object, err := BuildProbe(ctx, in, dir)
	if err != nil {
		return facts, err
	}
	cmd := exec.CommandContext(ctx, "true")
	cmd.Env = append(os.Environ(), "LD_PRELOAD="+object)
	printed, err := cmd.Output()
	if err != nil {
		return facts, fmt.Errorf("running the probe of %s: %w", in.Name, err)
	}
	return facts, json.Unmarshal(printed, &facts)
}
