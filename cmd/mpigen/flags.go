package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
)

// parseFlags parses args, in which flags may also follow paths, up to a "--".
// It leaves the printing of errors to run.
func parseFlags(flags *flag.FlagSet, args []string) error {
	flags.SetOutput(io.Discard)
	var paths, literal []string
	if i := slices.Index(args, "--"); i >= 0 {
		args, literal = args[:i], args[i+1:]
	}
	for {
		switch err := flags.Parse(args); {
		case errors.Is(err, flag.ErrHelp):
			return err
		case err != nil:
			return fmt.Errorf("%w: %w", errUsage, err)
		case flags.NArg() == 0:
			return flags.Parse(slices.Concat([]string{"--"}, paths, literal))
		}
		paths, args = append(paths, flags.Arg(0)), flags.Args()[1:]
	}
}

// pathFlag defines a flag that takes one path. A second is an error, since it would silently replace the first.
func pathFlag(flags *flag.FlagSet, name string) *string {
	var path string
	flags.Func(name, "", func(value string) error {
		if path != "" {
			return fmt.Errorf("it is already %q", path)
		}
		path = value
		return nil
	})
	return &path
}

// pathsFlag defines a flag that may be repeated.
func pathsFlag(flags *flag.FlagSet, name string) *[]string {
	var paths []string
	flags.Func(name, "", func(value string) error {
		paths = append(paths, value)
		return nil
	})
	return &paths
}
