package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"runtime/debug"
	"slices"

	"github.com/mpigen/mpigen/gen"
	"github.com/mpigen/mpigen/gen/output"
	"github.com/mpigen/mpigen/parser"
)

func runGenerate(args []string, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("mpigen", flag.ContinueOnError)
	specs, out, names := flags.String("specs", "", ""), flags.String("out", "", ""), flags.String("names", "", "")
	check, version := flags.Bool("check", false, ""), flags.Bool("version", false, "")
	switch err := parseFlags(flags, args); {
	case err != nil:
		return err
	case *version:
		info, _ := debug.ReadBuildInfo()
		_, err = fmt.Fprintln(stdout, "mpigen", info.Main.Version, info.GoVersion)
		return err
	case *specs == "" || *out == "" || flags.NArg() > 0:
		return fmt.Errorf("%w: generating needs -specs and -out, and nothing after them", errUsage)
	}

	generator, err := gen.New(*out)
	if err != nil {
		return err
	}
	pages := parser.Load(*specs)
	for _, d := range pages.Errors {
		_, _ = fmt.Fprintln(stderr, d)
	}
	if len(pages.Errors) > 0 {
		return errors.New("nothing was written, since the bindings of those pages would be lost; mend or remove them")
	}
	result, err := generator.Generate(pages.Procedures, *names)
	for _, d := range slices.Concat(pages.Warnings, result.Plan.Warnings, result.Plan.Refusals) {
		_, _ = fmt.Fprintf(stderr, "%s: warning: %s\n", d.Pos, d.Message)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", *specs, err)
	}
	if result.Unchecked != nil {
		_, _ = fmt.Fprintf(stderr, "mpigen: warning: the code was not type-checked, since its run time did not load: %v\n", result.Unchecked)
	}
	if *check {
		return reportStale(result.Changes, stderr)
	}
	return output.Apply(result.Changes...)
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
