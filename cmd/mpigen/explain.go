package main

import (
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/mpigen/mpigen/facts"
	"github.com/mpigen/mpigen/gen/plan"
	"github.com/mpigen/mpigen/ir"
	"github.com/mpigen/mpigen/parser"
	"github.com/mpigen/mpigen/specs"
)

func runExplain(args []string, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("explain", flag.ContinueOnError)
	folders := pathsFlag(flags, "specs")
	if err := parseFlags(flags, args); err != nil {
		return err
	}
	if flags.NArg() == 0 {
		return fmt.Errorf("%w: explain needs the name of a procedure", errUsage)
	}
	pages := specs.Pages()
	if len(*folders) > 0 {
		pages = parser.Load(*folders...)
	}
	for _, d := range slices.Concat(pages.Errors, pages.Omissions) {
		_, _ = fmt.Fprintln(stderr, d)
	}
	p := plan.New(pages.Procedures, specs.Checked(), pages.Declarations...)
	for _, name := range flags.Args() {
		i := slices.IndexFunc(p.Bindings, func(b *plan.Binding) bool {
			return slices.ContainsFunc(b.Covers, func(covered string) bool { return strings.EqualFold(covered, name) })
		})
		if i < 0 {
			return whyNotBound(p, name)
		}
		if err := explain(stdout, p.Bindings[i]); err != nil {
			return err
		}
	}
	return nil
}

func whyNotBound(p *plan.Plan, name string) error {
	for _, d := range p.Refusals {
		if strings.HasPrefix(strings.ToLower(d.Message), strings.ToLower(name)+" ") {
			return fmt.Errorf("%s", d)
		}
	}
	return fmt.Errorf("no page declares %s", name)
}

func explain(out io.Writer, b *plan.Binding) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	say := func(format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }
	tell := func(subject string, known ir.Facts) {
		for _, f := range known {
			source := "implied"
			if f.Stated() {
				source = f.Pos.String()
			}
			say("  %s\t%s\t%s\n", subject, facts.Phrase(f), source)
		}
	}
	say("%s is %s\nfacts:\n", b.Covers[0], b.FullName())
	tell("the call", b.Why.Facts)
	for _, param := range b.Why.Params {
		tell(param.Name, param.Facts)
	}
	say("rules:\n")
	for _, r := range b.Why.Rules {
		if r.Takes == nil {
			r.Takes = []string{"the call"}
		}
		if r.Exception {
			r.Name = "exception: " + r.Name
		}
		say("  %s\t%s\n", strings.Join(r.Takes, ", "), r.Name)
	}
	return w.Flush()
}
