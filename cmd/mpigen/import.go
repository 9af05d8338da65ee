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
	out := flags.String("out", "", "the folder to write to")
	return withPages(flags, args, stderr, func(result parser.Result) error {
		if *out == "" {
			return fmt.Errorf("%w: import needs -out DIR before the pages", errUsage)
		}
		return importer.Write(*out, result.Pages)
	})
}
