package main

import (
	"encoding/json"
	"flag"
	"io"

	"github.com/mpigen/mpigen/ir"
	"github.com/mpigen/mpigen/parser"
)

func runIR(args []string, stdout, stderr io.Writer) error {
	return withPages(flag.NewFlagSet("ir", flag.ContinueOnError), args, stderr, func(result parser.Result) error {
		return printJSON(stdout, "procedures", result.Procedures)
	})
}

// printJSON prints an object that holds one list, which is [] if it is empty.
func printJSON[T *ir.Procedure | ir.Diagnostic](w io.Writer, key string, list []T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(map[string][]T{key: append([]T{}, list...)})
}
