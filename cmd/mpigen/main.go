// Mpigen reads MPI man pages and writes Go bindings.
//
// Run "mpigen help" for the commands.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/mpigen/mpigen/parser"
)

const usage = `usage:
  mpigen -specs DIR -out DIR [-check]   generate bindings; -check writes nothing and fails if they are stale
    -specs DIR                          may be repeated
    -strict                             write nothing and fail if a page gets a warning or a procedure is refused
    -names FILE                         also write the table from MPI names to Go names
  mpigen -version
  mpigen ir PATH...                     print what the pages say, as JSON
  mpigen lint [-json] PATH...           find mistakes in the pages
  mpigen import -out DIR PATH...        write the pages as Markdown
  mpigen explain [-specs DIR] NAME...   show the facts and the rules that bind a procedure
  mpigen doctor                         show the MPI library and launcher found
  mpigen vet PACKAGE...                 find mistakes with MPI in Go source; takes -tags and -test=false
  mpigen report DIR                     print the call sites in the trace that MPIGEN_TRACE=DIR gave
    -html FILE                          also write a page with charts
    -perfetto FILE                      also write a timeline, for ui.perfetto.dev
`

// A command runs with the arguments after its name.
type command func(args []string, stdout, stderr io.Writer) error

// commands has the form without a subcommand under "".
var commands = map[string]command{
	"":        runGenerate,
	"ir":      runIR,
	"lint":    runLint,
	"explain": runExplain,
	"import":  runImport,
	"doctor":  runDoctor,
	"report":  runReport,
	"vet":     runVet,
}

var (
	// errReported ends a command that has already said what is wrong.
	errReported = errors.New("failed")
	// errUsage ends a command that was called wrongly.
	errUsage = errors.New("wrong arguments")
)

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

// run returns the exit status: 1 for a failure or a finding, 2 for wrong arguments.
func run(args []string, stdout, stderr io.Writer) int {
	err := errUsage
	switch {
	case len(args) == 0:
	case args[0] == "help":
		err = flag.ErrHelp
	case commands[args[0]] != nil:
		err = commands[args[0]](args[1:], stdout, stderr)
	case len(args[0]) > 1 && args[0][0] == '-' && commands[""] != nil:
		err = commands[""](args, stdout, stderr)
	default:
		err = fmt.Errorf("%w: there is no command %q", errUsage, args[0])
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, flag.ErrHelp):
		_, _ = fmt.Fprint(stdout, usage)
		return 0
	case errors.Is(err, errUsage):
		_, _ = fmt.Fprintf(stderr, "mpigen: %v\n%s", err, usage)
		return 2
	case !errors.Is(err, errReported):
		_, _ = fmt.Fprintf(stderr, "mpigen: %v\n", err)
	}
	return 1
}

// withPages calls use with the pages that args name. Bad pages go to stderr, and
// fail the command once the good ones have been used.
func withPages(flags *flag.FlagSet, args []string, stderr io.Writer, use func(parser.Result) error) error {
	if err := parseFlags(flags, args); err != nil {
		return err
	}
	if flags.NArg() == 0 {
		return fmt.Errorf("%w: %s needs a page or a folder of pages", errUsage, flags.Name())
	}
	result := parser.Load(flags.Args()...)
	for _, d := range slices.Concat(result.Warnings, result.Errors) {
		_, _ = fmt.Fprintln(stderr, d)
	}
	switch err := use(result); {
	case err != nil:
		return err
	case len(result.Errors) > 0:
		return errReported
	case len(result.Pages) == 0:
		return fmt.Errorf("found no MPI page in %q", flags.Args())
	}
	return nil
}
