package parser_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/mpigen/mpigen/ir"
	"github.com/mpigen/mpigen/parser"
)

// load parses files that are given as a name, a text, a name and so on.
func load(files ...string) parser.Result {
	fsys := fstest.MapFS{}
	for file := range slices.Chunk(files, 2) {
		fsys[file[0]] = &fstest.MapFile{Data: []byte(file[1])}
	}
	return parser.LoadFS(fsys)
}

// sketch spells the procedures' forms and directions on a line each.
func sketch(result parser.Result) string {
	var lines []string
	for _, p := range result.Procedures {
		var params []string
		for _, param := range p.Params {
			params = append(params, fmt.Sprintf("%s %s", param.Direction, param.Declaration()))
		}
		lines = append(lines, fmt.Sprintf("%s %s(%s) %s", p.Returns, p.Name, strings.Join(params, ", "), p.Syntaxes))
	}
	return strings.Join(lines, "\n")
}

func sketchArgs(s *ir.Subroutine) string {
	var args []string
	for _, a := range s.Args {
		args = append(args, strings.Join(strings.Fields(fmt.Sprint(a.Name, " ", a.Type, " ", a.Dims, " ", a.Intent)), " "))
	}
	return strings.Join(args, "; ")
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%v\nwant\n%v", got, want)
	}
}

// samples returns one page in every format, by file name.
func samples(t testing.TB) map[string]string {
	names, _ := filepath.Glob("testdata/formats/*")
	if len(names) == 0 {
		t.Fatal("no samples")
	}
	pages := map[string]string{}
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		pages[filepath.Base(name)] = string(text)
	}
	return pages
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func checkTileFill(t *testing.T, name, text string) *ir.Procedure {
	t.Helper()
	result := load(name, text)
	equal(t, sketch(result), "int MPIX_Tile_fill(out void *tile, in const int shape[], in MPI_Comm comm, out int *filled) [c fortran]")
	if t.Failed() {
		t.FailNow()
	}
	p := result.Procedures[0]
	equal(t, sketchArgs(p.Fortran), "TILE <type> *; SHAPE INTEGER *; COMM INTEGER; FILLED INTEGER; IERROR INTEGER")
	equal(t, p.Summary, "Fills a tile with one value.")
	equal(t, strings.Join(p.Description, "|"), "Every owner must call it.")
	for i, doc := range []string{"First cell.", "Rows and columns of the tile (array).", "The owners.", "Cells written."} {
		equal(t, p.Params[i].Doc, doc)
	}
	equal(t, len(result.Errors)+len(result.Warnings)+len(result.Pages[0].Slips), 0)
	return p
}

func TestEveryFormatGivesTheSameProcedure(t *testing.T) {
	replace := func(from, to string) func(string) string {
		return func(s string) string { return strings.ReplaceAll(s, from, to) }
	}
	variants := map[string]func(string) string{
		"as is":  strings.Clone,
		"colour": replace("Fills", "\x1b[32mFills\x1b[0m"),
		"gzip":   gzipped,
		"CRLF":   replace("\n", "\r\n"),
		"CR":     replace("\n", "\r"),
		"NBSP":   replace(" ", "\u00a0"),
		"tabs":   replace("\n        ", "\n\t"),
		"BOM":    func(s string) string { return "\ufeff" + s },
		"UTF-16": func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return s
		},
	}
	for name, text := range samples(t) {
		before, _, _ := strings.Cut(text, "filled")
		line := 1 + strings.Count(before, "\n")
		for variant, change := range variants {
			t.Run(name+"/"+variant, func(t *testing.T) {
				equal(t, checkTileFill(t, name, change(text)).Params[3].Pos, ir.Pos{File: name, Line: line})
			})
		}
		t.Run(name+"/no extension", func(t *testing.T) { checkTileFill(t, "page", text) })
	}
}

func TestTerminalText(t *testing.T) {
	text := samples(t)["MPIX_Tile_fill.txt"]
	for _, style := range []string{"$0\b$0", "_\b$0", "\x1b[1;4m$0\x1b[0m"} {
		checkTileFill(t, "page.txt", regexp.MustCompile(`\S`).ReplaceAllString(text, style))
	}
}

func TestTerminalTextInHTML(t *testing.T) {
	text := regexp.MustCompile(`(?m)^(Tiles|MPIX).*$`).ReplaceAllString(samples(t)["MPIX_Tile_fill.txt"], "")
	checkTileFill(t, "page.html", "<pre>"+html.EscapeString(text)+"</pre>")
}

func TestPrototypes(t *testing.T) {
	for code, want := range map[string]string{
		"MPI_A(int n)":                                     "int MPI_A(in int n) [c]",
		"double MPI_A(void);":                              "double MPI_A() [c]",
		"int MPI_A(MPI_Comm)":                              "int MPI_A(in MPI_Comm) [c]",
		"int\nMPI_A(MPI_Comm\ncomm /* who */,\n...)":       "int MPI_A(in MPI_Comm comm, in ...) [c]",
		"int MPI_A(ROMIO_CONST void * b, char const *s)":   "int MPI_A(in const void *b, in const char *s) [c]",
		"OMPI_DECLSPEC int MPIAPI MPI_A(_In_ MPI_Op op)":   "int MPI_A(in MPI_Op op) [c]",
		"int MPI_A(int r[][3], int (*s)[3], char ***v)":    "int MPI_A(inout int r[][3], inout int s[][3], inout char ***v) [c]",
		"int MPI_A(void (*f)(int *a, MPI_Op), unsigned n)": "int MPI_A(in void (*f)(int*,MPI_Op), in unsigned n) [c]",
		"int MPI_A(MPI_User_function *f)":                  "int MPI_A(in MPI_User_function *f) [c]",
		"int MPI_A(int a MPI_Op b":                         "int MPI_A(in int a, in MPI_Op b) [c]",
		"C:\nint MPI_A (a, b, c)\nint a, *b;\nMPI_Op c;":   "int MPI_A(in int a, inout int *b, in MPI_Op c) [c]",
		"int ACME_Go(MPI_Comm c)":                          "int ACME_Go(in MPI_Comm c) [c]",
		"#include <mpi.h>\nint ACME_Count(int *n)":         "int ACME_Count(inout int *n) [c]",
		"int acme_count(int *n)":                           "",
		"typedef int MPI_A_function(int n);":               "",
		"int MPI_A(int n) { return n; }":                   "",
		"MPI_Bcast(array, 100, MPI_INT, root, comm);":      "",
		"USE mpi_f08\nMPI_A(x)\nINTEGER :: x":              " MPI_A() [f08]",
	} {
		t.Run(code, func(t *testing.T) { equal(t, sketch(load("a.md", "# SYNOPSIS\n```\n"+code+"\n```")), want) })
	}
}

func TestFortranDeclarations(t *testing.T) {
	for code, want := range map[string]string{
		"MPI_A(FUNCTION, TYPE)\nEXTERNAL FUNCTION\nINTEGER TYPE":                 "FUNCTION EXTERNAL; TYPE INTEGER",
		"CALL MPI_A(S, &\n & N)\nCHARACTER*(*) S\nINTEGER*8 N ! size":            "S CHARACTER*(*); N INTEGER*8",
		"MPI_A(R, N)\ninteger (MPI_COUNT_KIND) R(3, *),\nINTEGER N":              "R INTEGER(KIND=MPI_COUNT_KIND) 3,*; N INTEGER",
		"MPI_A(p)\nUSE, INTRINSIC :: ISO_C_BINDING\nTYPE(C_PTR), INTENT(OUT)::p": "p TYPE(C_PTR) out",
		"MPI_A(b, n)\nTYPE(*), DIMENSION(..), INTENT(IN OUT) :: b":               "b TYPE(*) .. inout; n",
	} {
		result := load("a.md", "# Fortran Syntax\n```\n"+code+"\n```")
		if len(result.Procedures) != 1 {
			t.Fatalf("%q gave %q", code, sketch(result))
		}
		equal(t, sketchArgs(result.Procedures[0].Fortran), want)
	}
}

func TestRelativesShareAPage(t *testing.T) {
	result := load("a.md", `# NAME
- MPI_Fill - fills.
- MPI_Ifill - starts to fill.

# SYNTAX
    int MPI_Fill(int n)
    int MPI_Fill_c(MPI_Count n)
    MPI_Aint MPI_Ifill(int n)
    USE mpi_f08
    MPI_Fill(n, ierror)
        INTEGER, INTENT(IN) :: n, ierror
    MPI_Fill(n, ierror) !(_c)
        INTEGER(KIND=MPI_COUNT_KIND), INTENT(IN) :: n
    INTEGER(KIND=MPI_ADDRESS_KIND) MPI_Ifill(n)
        INTEGER :: n
    #include <mpi.h>
    void MPI::Comm::Ifill(const MPI::Op& op) const = 0

# DESCRIPTION
    typedef int (*MPI_Fill_function)(int n);
`)
	equal(t, sketch(result), "int MPI_Fill(in int n) [c f08]\nint MPI_Fill_c(in MPI_Count n) [c f08]\nMPI_Aint MPI_Ifill(in int n) [c f08 cxx]")
	large, nonblocking := result.Procedures[1], result.Procedures[2]
	equal(t, large.F08.Args[0].Type, "INTEGER(KIND=MPI_COUNT_KIND)")
	equal(t, large.Summary+nonblocking.Summary, "fills.starts to fill.")
	equal(t, nonblocking.F08.Result, "INTEGER(KIND=MPI_ADDRESS_KIND)")
	equal(t, nonblocking.CXX[0].Params[0].CType, "const MPI::Op&")
	equal(t, result.Pages[0].Callbacks[0].Name, "MPI_Fill_function")
}

func TestPastedPages(t *testing.T) {
	chatty := load("a.txt", "hello all πŸ’–\n\n✨ NAME ✨\n\nMPI_Peek β€” Looks.\n\nπŸŽ€ C Syntax πŸŽ€\n\nhere it is (finally):\n\n"+
		"int MPI_Peek(int key, void *value)\n\nπŸ’œ OUTPUT PARAMETERS πŸ’œ\n\n  • value β€” what we saw.\n")
	equal(t, sketch(chatty), "int MPI_Peek(in int key, out void *value) [c]")
	equal(t, chatty.Procedures[0].Summary, "Looks.")

	headless := load("a.txt", "MPI_Poke - Sets.\n\n  #include <mpi.h>\n  int MPI_Poke(MPI_Datatype type, void *value)\n\n"+
		"  USE mpi_f08\n  MPI_Poke(datatype, val, ierror)\n  \tTYPE(MPI_Datatype), INTENT(IN) :: datatype\n  \tINTEGER, INTENT(IN) :: val\n\n"+
		"type\n\nKey value (handle).\n\nFor example:\n\n    int helper(int n);\n\nMPI_Peek\n")
	equal(t, sketch(headless), "int MPI_Poke(in MPI_Datatype type, in void *value) [c f08]")
	equal(t, headless.Procedures[0].Params[0].Doc, "Key value (handle).")

	garbled := load("a.txt", "NAME\n    MPI_Drop -SYNTAX MPI_DropSYNTAX\n\nC Syntax\n    int MPI_Drop(MPI_Win win)\n\nINPUT/OUTPUT PARAMETER\n    win  Window.\n")
	equal(t, sketch(garbled), "int MPI_Drop(inout MPI_Win win) [c]")
	equal(t, garbled.Procedures[0].Summary, "")
}

func TestDirections(t *testing.T) {
	const head = "# SYNTAX\n```\nint MPI_A(%s x, MPI_Datatype t)\n%s\n```\n%s"
	f08 := func(decl string) string { return "USE mpi_f08\nMPI_A(y, t)\n" + decl + " :: y" }
	for _, c := range []struct {
		ctype, fortran, lists string
		want                  ir.Direction
	}{
		{"int*", "", "# Input Parameters\n- x: text", ir.In},
		{"int*", "", "# Input Parameters\n- x: text\n# Output Parameters\n- x: text", ir.InOut},
		{"int*", "", "# Parameters\n- OUT x text", ir.Out},
		{"int*", "", "# Arguments\nx [in]\n\ntext", ir.In},
		{"int*", "", "# Output Parameters\n- xs: misnamed\n- t: text", ir.Out},
		{"int*", f08("INTEGER, INTENT(OUT)"), "", ir.Out},
		{"int*", f08("INTEGER"), "# Output Parameters\n- y: by its Fortran name", ir.Out},
		{"int*", f08("INTEGER, INTENT(INOUT)"), "# Input Parameters\n- x: wrong", ir.InOut},
		{"int*", "USE MPI\nMPI_A(X, T)\nINTEGER X", "# Input Parameters\n- x: wrong", ir.InOut},
		{"int*", "USE MPI\nMPI_A(X, T)\nINTEGER X(*)", "# Input Parameters\n- x: text", ir.In},
		{"void*", f08("TYPE(*), DIMENSION(..)"), "# Input Parameters\n- x: wrong", ir.InOut},
		{"const void*", "", "# Output Parameters\n- x: wrong", ir.In},
		{"int", f08("INTEGER, INTENT(OUT)"), "# Input Parameters\n- x: text", ir.In},
	} {
		page := fmt.Sprintf(head, c.ctype, c.fortran, c.lists)
		if got := load("a.md", page).Procedures[0].Params[0].Direction; got != c.want {
			t.Errorf("got %s, want %s for\n%s", got, c.want, page)
		}
	}
}

func TestInstalledOpenMPIPages(t *testing.T) {
	const folder = "/usr/share/man/man3"
	pages, _ := filepath.Glob(folder + "/MPI_*.openmpi.3.gz")
	if len(pages) == 0 {
		const reason = "Debian's openmpi-doc is not installed, or dpkg excludes /usr/share/man"
		if os.Getenv("CI") != "" {
			t.Fatal(reason)
		}
		t.Skip(reason)
	}
	result := parser.Load(folder)
	if len(result.Errors) > 0 {
		t.Errorf("errors: %v", result.Errors)
	}
	found := map[string]*ir.Procedure{}
	for _, p := range result.Procedures {
		if found[p.Name] = p; !strings.Contains(p.Name, "MPI") {
			t.Errorf("%s is no MPI procedure", p.Pos)
		}
	}
	missing := slices.DeleteFunc(slices.Clone(pages), func(page string) bool {
		return found[strings.TrimSuffix(filepath.Base(page), ".openmpi.3.gz")] != nil
	})
	if len(missing) > len(pages)/50 {
		t.Fatalf("no procedure from %v", missing)
	}
	rank := sketch(parser.Result{Procedures: []*ir.Procedure{found["MPI_Comm_rank"]}})
	if want := "int MPI_Comm_rank(in MPI_Comm comm, out int *rank) [c fortran f08"; !strings.HasPrefix(rank, want) {
		t.Errorf("got %s, want %s", rank, want)
	}
}

func ExampleLoad() {
	for _, p := range parser.Load("testdata/formats/MPIX_Tile_fill.3").Procedures {
		fmt.Println(p.Name, p.Syntaxes, p.Params[0].CType, p.Params[0].Direction)
	}
	// Output: MPIX_Tile_fill [c fortran] void* out
}
