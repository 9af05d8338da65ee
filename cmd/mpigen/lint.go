package main

import (
	"flag"
	"fmt"
	"io"

	"github.com/mpigen/mpigen/ir"
	"github.com/mpigen/mpigen/lint"
	"github.com/mpigen/mpigen/parser"
	"github.com/mpigen/mpigen/specs"
)

func runLint(args []string, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("lint", flag.ContinueOnError)
	asJSON := flags.Bool("json", false, "print the findings as JSON")
	return withPages(flags, args, stderr, func(result parser.Result) (err error) {
		findings := lint.Check(result.Pages, specs.Checked())
		if *asJSON {
			err = printJSON(stdout, map[string][]ir.Diagnostic{"findings": append([]ir.Diagnostic{}, findings...)})
		}
		for i := 0; !*asJSON && err == nil && i < len(findings); i++ {
			_, err = fmt.Fprintln(stdout, findings[i])
		}
		if err == nil && len(findings) > 0 {
			return errReported
		}
		return err
	})
}
