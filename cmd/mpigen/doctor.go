//go:build cgo && (linux || darwin) && !android && !ios && (amd64 || arm64)

package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/internal/doctor"
	"github.com/mpigen/mpigen/specs"
)

func runDoctor(args []string, stdout, _ io.Writer) error {
	flags := flag.NewFlagSet("doctor", flag.ContinueOnError)
	asRank := flags.Bool("rank", false, "be one rank of the two-rank check")
	if err := parseFlags(flags, args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("%w: doctor takes none", errUsage)
	}
	// A large-count form is part of its procedure, which works without it.
	procedures := slices.DeleteFunc(slices.Sorted(maps.Keys(specs.Checked())), func(name string) bool { return strings.HasSuffix(name, "_c") || !strings.HasPrefix(name, "MPI_") })
	if *asRank {
		return doctor.Rank(stdout, procedures)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return doctor.Doctor{Out: stdout, Procedures: procedures, RankArgs: []string{self, "doctor", "-rank"}}.Run(context.Background())
}
