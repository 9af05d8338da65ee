package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/mpigen/mpigen/internal/report"
)

func runReport(args []string, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("report", flag.ContinueOnError)
	html, perfetto := pathFlag(flags, "html"), pathFlag(flags, "perfetto")
	if err := parseFlags(flags, args); err != nil {
		return err
	}
	if flags.NArg() != 1 {
		return fmt.Errorf("%w: report needs one folder, the MPIGEN_TRACE of a job", errUsage)
	}
	r, err := report.Read(flags.Arg(0))
	if err != nil {
		return err
	}
	for _, note := range r.Notes {
		_, _ = fmt.Fprintln(stderr, "mpigen:", note)
	}
	return errors.Join(r.WriteTable(stdout), writeFile(*html, r.WriteHTML), writeFile(*perfetto, r.WritePerfetto))
}

// writeFile does nothing if name is empty.
func writeFile(name string, write func(io.Writer) error) error {
	if name == "" {
		return nil
	}
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}
