package parser_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"
)

var (
	identifier = regexp.MustCompile(`^\w*$`)
	cType      = regexp.MustCompile(`^[\w *&:,.+=()\[\]-]*$`)
)

// checkInert fails if a page's text could be more than text in generated code or a file name.
func checkInert(t *testing.T, name, text string) {
	result := load(name, text)
	for _, page := range result.Pages {
		if page.Name == "" || !identifier.MatchString(page.Name) {
			t.Errorf("page name %q", page.Name)
		}
	}
	for _, p := range result.Procedures {
		names, types, prose := p.Name, p.Returns, p.Summary+strings.Join(p.Description, "")
		for _, param := range p.Params {
			names, types, prose = names+param.Name, types+param.CType, prose+param.Doc
		}
		if !identifier.MatchString(names) || !cType.MatchString(types) || strings.ContainsFunc(prose, func(r rune) bool { return !unicode.IsGraphic(r) && !unicode.Is(unicode.Join_Control, r) }) {
			t.Errorf("names %q, types %q, prose %q", names, types, prose)
		}
		if lines := 1 + strings.Count(text, "\n") + strings.Count(text, "\r"); p.Pos.Line < 1 || p.Pos.Line > lines && text[0] != 0x1f {
			t.Errorf("%s is not in the page", p.Pos)
		}
	}
}

// FuzzReaders has a seed for each format's reader.
func FuzzReaders(f *testing.F) {
	for name, text := range samples(f) {
		f.Add(filepath.Ext(name)[1], text)
	}
	f.Add(byte('m'), "# NAME\nMPI_A - a&#10;//go:generate b\u2028#cgo c\n# SYNTAX\n    int MPI_A(int a[*/ 1], char *b/../c)")
	f.Fuzz(func(t *testing.T, format byte, text string) {
		checkInert(t, "MPI_A"+map[byte]string{'m': ".md", 'r': ".rst", 'h': ".html"}[format], text)
	})
}

// FuzzSyntaxes goes straight to the parsers of C, C++, Fortran and the lists.
func FuzzSyntaxes(f *testing.F) {
	f.Add("int MPI_A(const int r[][3], void (*f)(int), ...)\nint MPI_B(a, b) int a, *b;\ntypedef int (*MPI_F)(int);", "IN r - text")
	f.Add("int MPI_A(int *a)\nvoid MPI::Comm::A(MPI::Op& op) const = 0", "* a, b [out]: text\n   more")
	f.Add("USE mpi_f08\nINTEGER(KIND=K) MPI_A(a, b) BIND(C)\nTYPE(*), DIMENSION(..), INTENT(IN) :: a\nCHARACTER*(*) b(3,*)", "a\n\nText")
	f.Fuzz(func(t *testing.T, code, list string) {
		checkInert(t, "MPI_A.txt", "SYNTAX\n"+code+"\n\nINPUT PARAMETERS\n"+list)
	})
}
