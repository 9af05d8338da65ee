package gen_test

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/mpigen/mpigen/gen"
	"github.com/mpigen/mpigen/gen/emit"
	"github.com/mpigen/mpigen/gen/output"
	"github.com/mpigen/mpigen/ir"
	pages "github.com/mpigen/mpigen/parser"
	"github.com/mpigen/mpigen/specs"
)

var update = flag.Bool("update", false, "rewrite the want/ files of testdata")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newModule makes a module that requires this one.
func newModule(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	goMod := fmt.Sprintf("module example.com/user\ngo 1.26.0\nrequire %s v0.0.0\nreplace %[1]s => %s\n", emit.Module, must(filepath.Abs("..")))
	if err := os.WriteFile(filepath.Join(dir, "go.mod"), []byte(goMod), 0o644); err != nil {
		t.Fatal(err)
	}
	return dir
}

func generate(t *testing.T, given pages.Result, out, names string) *gen.Result {
	t.Helper()
	result, err := must(gen.New(out)).Generate(given.Procedures, given.Declarations, names)
	if err != nil || result.Unchecked != nil {
		t.Fatalf("error: %v; not type-checked: %v", err, result.Unchecked)
	}
	return result
}

func TestCommittedBindingsAreCurrent(t *testing.T) {
	for _, change := range generate(t, pages.Load("../specs"), "../generated", "../docs/names.md").Changes {
		if stale := change.Stale(); stale != nil {
			t.Errorf("run go generate: %v", stale)
		}
	}
}

// Each archive holds pages, and under want/ some of the files that they give in another module.
func TestGoldens(t *testing.T) {
	for _, name := range must(filepath.Glob("testdata/*.txtar")) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, dir := must(txtar.ParseFile(name)), newModule(t)
			if err := os.CopyFS(dir, must(txtar.FS(archive))); err != nil {
				t.Fatal(err)
			}
			out := filepath.Join(dir, "bindings")
			if err := output.Apply(generate(t, pages.Load(filepath.Join(dir, "pages")), out, "").Changes...); err != nil {
				t.Fatal(err)
			}
			for i, file := range archive.Files {
				if generated, ok := strings.CutPrefix(file.Name, "want/"); ok {
					archive.Files[i].Data = must(os.ReadFile(filepath.Join(out, generated)))
					if got := string(archive.Files[i].Data); got != string(file.Data) && !*update {
						t.Errorf("%s: got\n%s\nwant\n%s", generated, got, file.Data)
					}
				}
			}
			if *update {
				_ = os.WriteFile(name, txtar.Format(archive), 0o644)
			}
			vet := exec.Command("go", "vet", "./bindings/...")
			vet.Dir = dir
			if text, err := vet.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, text)
			}
		})
	}
}

func TestTextOfAPageStaysText(t *testing.T) {
	barrier := *specs.Checked()["MPI_Barrier"]
	barrier.Summary = "waits */ func init() { panic(1) } /*\n//go:generate false"
	barrier.Description = []string{"+build ignore", "go:build ignore", "#cgo LDFLAGS: -lx", "a\rb\x00c\ufeffd\xffe\u2028//line x.go:1", strings.Repeat("+build ", 40)}
	barrier.Errors, barrier.Params = barrier.Description, []ir.Param{{Name: "comm", CType: "MPI_Comm", Doc: barrier.Summary}}
	out := filepath.Join(newModule(t), "out")
	if err := output.Apply(generate(t, pages.Result{Procedures: []*ir.Procedure{&barrier}}, out, "").Changes...); err != nil {
		t.Fatal(err)
	}
	file := must(parser.ParseFile(token.NewFileSet(), filepath.Join(out, "mpi/collectives.go"), nil, parser.ParseComments))
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if text := comment.Text; text != "//" && !strings.HasPrefix(text, "// ") || strings.HasPrefix(text, "// +build") {
				t.Errorf("got the comment %q", text)
			}
		}
	}
	for _, declaration := range file.Decls {
		if f, ok := declaration.(*ast.FuncDecl); ok && (f.Name.Name != "Barrier" || !strings.Contains(f.Doc.Text(), "panic(1)")) {
			t.Errorf("got the function %s, with the comment %q", f.Name, f.Doc.Text())
		}
	}
}

func BenchmarkGenerate(b *testing.B) {
	for b.Loop() {
		given := pages.Load("../specs")
		must(must(gen.New("../generated")).Generate(given.Procedures, given.Declarations, ""))
	}
}
