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
		return printJSON(stdout, struct {
			Procedures   []*ir.Procedure   `json:"procedures"`
			Declarations []*ir.Declaration `json:"declarations,omitempty"`
		}{append([]*ir.Procedure{}, result.Procedures...), result.Declarations})
	})
}

func printJSON(w io.Writer, object any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(object)
}
