package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/mpigen/mpigen/vet"
)

func runVet(args []string, _, stderr io.Writer) error {
	flags := flag.NewFlagSet("vet", flag.ContinueOnError)
	tags, tests := flags.String("tags", "", ""), flags.Bool("test", true, "")
	if err := parseFlags(flags, args); err != nil {
		return err
	}
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadSyntax, Tests: *tests, BuildFlags: []string{"-tags=" + *tags}}, flags.Args()...)
	if err != nil {
		return err
	}
	if len(loaded) == 0 {
		return fmt.Errorf(`found no package in %q; "go list" says why`, flags.Args())
	}
	var lines []string
	for p := range packages.Postorder(loaded) {
		for _, err := range p.Errors {
			lines = append(lines, err.Error())
		}
	}
	graph, err := checker.Analyze([]*analysis.Analyzer{vet.Analyzer}, loaded, nil)
	if err != nil {
		return err
	}
	for _, action := range graph.Roots {
		slices.SortStableFunc(action.Diagnostics, func(a, b analysis.Diagnostic) int { return int(a.Pos - b.Pos) })
		for _, d := range action.Diagnostics {
			lines = append(lines, fmt.Sprintf("%s: %s", action.Package.Fset.Position(d.Pos), d.Message))
		}
	}
	here, _ := os.Getwd()
	// A file with tests beside it is in two packages.
	printed := map[string]bool{}
	for _, line := range lines {
		if !printed[line] {
			printed[line] = true
			_, _ = fmt.Fprintln(stderr, strings.TrimPrefix(line, here+string(filepath.Separator)))
		}
	}
	if len(lines) > 0 {
		return errReported
	}
	return nil
}
