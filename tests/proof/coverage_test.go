package proof

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/cover"

	"github.com/mpigen/mpigen/gen/emit"
	"github.com/mpigen/mpigen/gen/plan"
	"github.com/mpigen/mpigen/mpitest"
	pages "github.com/mpigen/mpigen/parser"
	"github.com/mpigen/mpigen/specs"
	"github.com/mpigen/mpigen/tests/internal/expect"
)

// uncalled gives the reason for each procedure that those tests do not call.
var uncalled = map[string]string{
	"MPI_Abort": "it ends the process, and the record with it; a test of its own sees its exit status",
}

// recordCalls runs the tests that assert results, and returns the functions of which every
// statement ran. For one that has results, that means the library has reported success.
func recordCalls(t *testing.T) map[string]bool {
	profile := filepath.Join(t.TempDir(), "profile")
	suite := exec.Command("go", "test", "-timeout=15m", "-coverpkg=./generated/mpi,./generated/mpit", "-coverprofile="+profile, "./tests/messaging", "./tests/objects")
	suite.Dir = "../.."
	if out, err := suite.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	functions := map[string]bool{}
	for _, p := range expect.Must(cover.ParseProfiles(profile))(t) {
		fset := token.NewFileSet()
		file := expect.Must(parser.ParseFile(fset, "../.."+strings.TrimPrefix(p.FileName, emit.Module), nil, 0))(t)
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok {
				first, last := fset.Position(f.Pos()).Line, fset.Position(f.End()).Line
				functions[fullName(path.Base(path.Dir(p.FileName)), f)] = !slices.ContainsFunc(p.Blocks, func(b cover.ProfileBlock) bool {
					return b.StartLine >= first && b.EndLine <= last && b.Count == 0
				})
			}
		}
	}
	return functions
}

func fullName(pkg string, f *ast.FuncDecl) string {
	if f.Recv == nil {
		return pkg + "." + f.Name.Name
	}
	receiver := f.Recv.List[0].Type
	if pointer, ok := receiver.(*ast.StarExpr); ok {
		receiver = pointer.X
	}
	return pkg + "." + receiver.(*ast.Ident).Name + "." + f.Name.Name
}

func TestTheSuiteCallsNearlyEveryProcedure(t *testing.T) {
	libraries := mpitest.Libraries(t)
	if testing.Short() || len(libraries) < 5 {
		t.Skip("this runs most of the suite again, and is judged on all five libraries")
	}
	available := map[string]bool{}
	for _, lib := range libraries {
		maps.Copy(available, declared(t, lib))
	}
	functions := recordCalls(t)
	total, called := 0, 0
	for _, b := range plan.New(pages.Load("../../specs").Procedures, specs.Checked()).Bindings {
		for _, name := range b.Covers {
			if strings.HasSuffix(name, "_c") || !available[name] || b.Package == plan.Extension {
				continue
			}
			switch total++; {
			case functions[b.FullName()]:
				called++
			case uncalled[name] == "":
				t.Errorf("no test calls %s, and there is no reason for that", name)
			default:
				t.Logf("%s: %s", name, uncalled[name])
			}
		}
	}
	t.Logf("%d of %d procedures are called", called, total)
	if called*100 < total*95 {
		t.Error("that is less than 95%")
	}
}
