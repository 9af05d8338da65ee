package main

import (
	"flag"
	"fmt"
	"io"

	"github.com/mpigen/mpigen/importer"
	"github.com/mpigen/mpigen/parser"
)

func runImport(args []string, _, stderr io.Writer) error {
	flags := flag.NewFlagSet("import", flag.ContinueOnError)
	out := pathFlag(flags, "out")
	return withPages(flags, args, stderr, func(result parser.Result) error {
		if *out == "" {
			return fmt.Errorf("%w: import needs -out DIR", errUsage)
		}
		return importer.Write(*out, result.Pages)
	})
}
