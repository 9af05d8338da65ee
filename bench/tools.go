package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"
)

// toolCosts are in seconds and megabytes. What was not measured is zero.
type toolCosts struct{ generation, generationMemory, firstBuild float64 }

func (o options) measureTools(ctx context.Context, progress io.Writer) (costs toolCosts, err error) {
	chosen := regexp.MustCompile(o.run)
	if chosen.MatchString("tools/Generate") {
		fmt.Fprintln(progress, "generating")
		if costs.generation, costs.generationMemory, err = o.generate(ctx); err != nil {
			return costs, err
		}
	}
	if chosen.MatchString("tools/FirstBuild") {
		fmt.Fprintln(progress, "building from scratch")
		costs.firstBuild, err = o.firstBuild(ctx)
	}
	return costs, err
}

func (o options) generate(ctx context.Context) (seconds, megabytes float64, err error) {
	mpigen := filepath.Join(o.work, "mpigen")
	if _, err := o.command(ctx, nil, "go", "build", "-buildvcs=false", "-o", mpigen, "./cmd/mpigen"); err != nil {
		return 0, 0, err
	}
	// The output must lie in a module that requires ours.
	module := fmt.Sprintf("module bench\ngo 1.26.0\nrequire %s v0.0.0\nreplace %[1]s => %q\n", "github.com/mpigen/mpigen", o.root)
	if err := os.WriteFile(filepath.Join(o.work, "go.mod"), []byte(module), 0o666); err != nil {
		return 0, 0, err
	}
	return o.cost(ctx, mpigen, func(unique string) []string {
		return []string{"-specs", "specs", "-out", filepath.Join(o.work, unique)}
	})
}

func (o options) firstBuild(ctx context.Context) (seconds float64, err error) {
	const hello = "./bench/testdata/hello"
	// With -export, this also puts what the program needs of the standard library in the cache.
	packages, err := o.command(ctx, nil, "go", "list", "-buildvcs=false", "-export", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", hello)
	if err != nil {
		return 0, err
	}
	seconds, _, err = o.cost(ctx, "go", func(unique string) []string {
		args := []string{"build", "-buildvcs=false", "-o", filepath.Join(o.work, unique)}
		for path := range strings.FieldsSeq(packages) {
			// A flag that changes nothing here but the package's key in the build cache.
			args = append(args, "-gcflags="+path+"=-D="+unique)
		}
		return append(args, hello)
	})
	return seconds, err
}

// cost returns the median time and peak memory of a program, whose arguments differ on each run.
func (o options) cost(ctx context.Context, program string, args func(unique string) []string) (seconds, megabytes float64, err error) {
	var times, peaks []float64
	for range min(o.rounds, 3) {
		start := time.Now()
		_, state, err := o.execute(ctx, nil, program, args(rand.Text())...)
		if err != nil {
			return 0, 0, err
		}
		times = append(times, time.Since(start).Seconds())
		peaks = append(peaks, float64(state.SysUsage().(*syscall.Rusage).Maxrss)*1024/1e6)
	}
	return median(times), median(peaks), nil
}
