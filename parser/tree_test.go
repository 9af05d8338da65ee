package parser_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/parser"
)

const (
	goodRoff   = ".SH SYNOPSIS\nint MPI_Good(int n)\n"
	goodSketch = "int MPI_Good(in int n) [c]"
)

func TestAliasesAreNotPages(t *testing.T) {
	for name, files := range map[string][]string{
		"in man3":        {"man3/MPI_Good.3", goodRoff, "man3/MPI_Alias.3", ".so man3/MPI_Good.3"},
		"renamed folder": {"pages/MPI_Good.3", goodRoff, "pages/MPI_Alias.3", ".so man3/MPI_Good.3"},
		"packaged":       {"MPI_Good.acme.3.gz", gzipped(goodRoff), "MPI_Alias.acme.3.gz", gzipped(".so man3/MPI_Good.3")},
		"rst": {
			"MPI_Good.3.rst", "MPI_Good\n===\n.. body\n\nMPI_Good - Works.\n\n.. include:: ./parts/good.rst\n",
			"parts/good.rst", "SYNTAX\n---\n.. code-block:: c\n\n  int MPI_Good(int n)\n",
			"MPI_Alias.3.rst", "MPI_Alias\n===\n.. include:: ../man3/MPI_Good.3.rst\n    :start-after: .. body\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := load(files...)
			equal(t, sketch(result), goodSketch)
			equal(t, fmt.Sprint(len(result.Pages), result.Errors, result.Warnings), "1 [] []")
			equal(t, result.Pages[0].File, files[0])
		})
	}
}

func TestTheFullerPageWins(t *testing.T) {
	fuller := goodRoff + "USE MPI\nMPI_GOOD(N)\n"
	equal(t, load("a.3", goodRoff, "b.3", fuller).Procedures[0].Pos.File, "b.3")
	equal(t, load("a.3", fuller, "b.3", goodRoff).Procedures[0].Pos.File, "a.3")
}

func TestUnrelatedFilesAreSilent(t *testing.T) {
	result := load("MPI_Good.3", goodRoff, "puts.3", ".SH SYNOPSIS\nint puts(const char *s); /* COMPILE */", "FD_SET.3", ".so man2/select.2",
		"mpi.h", "int MPI_Header(int n);", "MPI_T.3", ".SH NAME\nMPI_T - An overview.", ".git/MPI_Old.3", "\x00")
	equal(t, sketch(result), goodSketch)
	equal(t, fmt.Sprint(result.Errors), "[]")
}

func TestABadPageHidesNoOther(t *testing.T) {
	chain := []string{"MPI_Bad.3", ".so 0.inc"}
	for i := range 20 {
		chain = append(chain, fmt.Sprint(i, ".inc"), fmt.Sprint(".so ", i+1, ".inc"))
	}
	var many strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&many, "int MPI_A%d(int n)\n", i)
	}
	for want, files := range map[string][]string{
		"MPI_Bad.3:1: the file is larger than the limit": {"MPI_Bad.3", strings.Repeat("x", 3<<20)},
		"MPI_Bad.3.gz:1: the page, unpacked and with":    {"MPI_Bad.3.gz", gzipped(strings.Repeat("x", 5<<20))},
		"MPI_Bad.3.gz:1: reading: unexpected EOF":        {"MPI_Bad.3.gz", gzipped(goodRoff)[:20]},
		"MPI_Bad.3:1: found no MPI procedure":            {"MPI_Bad.3", "\x00\x01\xff"},
		"MPI_Bad.3:2: found no MPI procedure":            {"MPI_Bad.3", "\n.SH SYNOPSIS\nlost"},
		"the includes form a cycle":                      {"MPI_Bad.3", goodRoff + ".so b.inc", "b.inc", ".so MPI_Bad.3"},
		"nested deeper than the limit of 16":             chain,
		"more than 256 includes":                         {"MPI_Bad.3", strings.Repeat(".so b.inc\n", 300), "b.inc", ""},
		"more than 4096 declarations":                    {"MPI_Bad.3", ".SH SYNOPSIS\n" + strings.Repeat(many.String(), 5)},
		"repeated for each of its procedures":            {"MPI_Bad.3", ".SH SYNOPSIS\n" + many.String() + ".SH DESCRIPTION\n" + strings.Repeat("x", 1<<16)},
		`"MPI_Gone.3": there is no such file`:            {"MPI_Bad.3", ".so MPI_Gone.3"},
		"limit of 1024 marks":                            {"MPI_Bad.md", strings.Repeat(">", 2000)},
	} {
		t.Run(want, func(t *testing.T) {
			result := load(append(files, "MPI_Good.3", goodRoff)...)
			equal(t, sketch(result), goodSketch)
			if len(result.Errors) != 1 || !strings.Contains(result.Errors[0].String(), want) {
				t.Errorf("got %v", result.Errors)
			}
		})
	}
}

func TestAMissingIncludeIsAWarningIfThePageStands(t *testing.T) {
	result := load("MPI_Good.3", goodRoff+".so errors.inc")
	equal(t, sketch(result), goodSketch)
	equal(t, fmt.Sprint(result.Errors, result.Warnings), `[] [MPI_Good.3:3: cannot include "errors.inc": there is no such file]`)
}

func TestNothingLeavesTheTree(t *testing.T) {
	outer := t.TempDir()
	inner, outside := filepath.Join(outer, "pages"), filepath.Join(outer, "outside.3")
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	must(os.Mkdir(inner, 0o777))
	must(os.WriteFile(outside, []byte(goodRoff), 0o666))
	must(os.Symlink(outside, filepath.Join(inner, "MPI_Link.3")))
	for name, target := range map[string]string{"Up": "../outside.3", "Absolute": outside, "Through": "man3/../../outside.3", "Linked": "MPI_Link.3"} {
		must(os.WriteFile(filepath.Join(inner, "MPI_"+name+".3"), []byte(".so "+target), 0o666))
	}
	result := parser.Load(inner)
	equal(t, sketch(result), "")
	equal(t, len(result.Errors), 5)
	equal(t, sketch(parser.Load(filepath.Join(inner, "MPI_Up.3"))), "")
	equal(t, sketch(parser.Load(filepath.Join(inner, "MPI_Link.3"))), goodSketch)
}

func TestANamedFileGetsAnAnswer(t *testing.T) {
	result := parser.Load("doc.go", "testdata/absent")
	equal(t, fmt.Sprint(result.Errors), "[doc.go:1: found no MPI procedure: a page needs a C prototype or a Fortran interface "+
		"testdata/absent:1: no such file or directory]")
}
