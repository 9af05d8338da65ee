package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/mpigen/mpigen/gen"
	"github.com/mpigen/mpigen/gen/output"
	"github.com/mpigen/mpigen/parser"
)

func runGenerate(args []string, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("mpigen", flag.ContinueOnError)
	specs, out, names := pathsFlag(flags, "specs"), pathFlag(flags, "out"), pathFlag(flags, "names")
	check, strict, version := flags.Bool("check", false, ""), flags.Bool("strict", false, ""), flags.Bool("version", false, "")
	switch err := parseFlags(flags, args); {
	case err != nil:
		return err
	case *version:
		info, _ := debug.ReadBuildInfo()
		_, err = fmt.Fprintln(stdout, "mpigen", info.Main.Version, info.GoVersion)
		return err
	case flags.NArg() > 0:
		return fmt.Errorf("%w: %q follows no flag; each folder of pages needs its own -specs", errUsage, flags.Arg(0))
	case len(*specs) == 0 || *out == "":
		return fmt.Errorf("%w: generating needs -specs and -out", errUsage)
	}
	for _, path := range *specs {
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("-specs %s: %w", path, errors.Unwrap(err))
		}
	}

	generator, err := gen.New(*out)
	if err != nil {
		return fmt.Errorf("-out %s: %w", *out, err)
	}
	pages := parser.Load(*specs...)
	for _, d := range pages.Errors {
		_, _ = fmt.Fprintln(stderr, d)
	}
	if len(pages.Errors) > 0 {
		return errors.New("nothing was written, since the bindings of those pages would be lost; mend or remove them")
	}
	if len(pages.Pages) == 0 {
		return fmt.Errorf("found no MPI page in %q", *specs)
	}
	result, err := generator.Generate(pages.Procedures, pages.Declarations, *names)
	warnings := slices.Concat(pages.Warnings, pages.Omissions, result.Plan.Warnings, result.Plan.Refusals)
	for _, d := range warnings {
		_, _ = fmt.Fprintf(stderr, "%s: warning: %s\n", d.Pos, d.Message)
	}
	if err != nil {
		return err
	}
	if added := result.Plan.Added; added != nil && !*check {
		_, _ = fmt.Fprintf(stdout, "mpigen: added these, to start MPI and to make, use and free the objects that the pages name:\n%s\n", strings.Join(added, " "))
	}
	if result.Unchecked != nil {
		_, _ = fmt.Fprintf(stderr, "mpigen: warning: the code was not type-checked: %v\n", result.Unchecked)
	}
	switch {
	case *strict && len(warnings) > 0:
		return errors.New("nothing was written, since -strict makes errors of those warnings")
	case *check:
		return reportStale(result.Changes, stderr)
	}
	return uninterrupted(func() error { return output.Apply(result.Changes...) })
}

// uninterrupted holds back the signals that would end the program while it writes.
func uninterrupted(write func() error) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := write()
	signal.Stop(signals)
	if err == nil && len(signals) > 0 {
		return fmt.Errorf("%v, after all files were written", <-signals)
	}
	return err
}

func reportStale(changes []*output.Change, stderr io.Writer) (err error) {
	for _, change := range changes {
		for _, path := range change.Stale() {
			_, _ = fmt.Fprintln(stderr, path, "is stale")
			err = errors.New("run the same command without -check")
		}
	}
	return err
}
