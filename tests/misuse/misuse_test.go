package misuse

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/mpigen/mpigen/gen/emit"
	"github.com/mpigen/mpigen/gen/plan"
	"github.com/mpigen/mpigen/mpitest"
	"github.com/mpigen/mpigen/parser"
	"github.com/mpigen/mpigen/specs"
)

// program is a main package that hands the driver every function of the plan.
func program() string {
	p := plan.New(parser.Load("../../specs").Procedures, specs.Checked())
	var text strings.Builder
	text.WriteString("package main\n")
	for _, path := range []string{"generated/mpi", "generated/mpit", "generated/mpix", "generated/mpif", "generated/mpif08", "tests/misuse/driver"} {
		fmt.Fprintf(&text, "import %q\n", emit.Module+"/"+path)
	}
	text.WriteString("func main() { driver.Main([]driver.Procedure{\n")
	add := func(f *plan.Func) {
		value, params := f.FullName(), f.Params
		if f.Receiver != nil {
			value, params = fmt.Sprintf("(%s).%s", f.Receiver.Type, f.Name), append([]plan.Var{*f.Receiver}, params...)
		}
		var names, types []string
		for _, param := range params {
			names = append(names, param.Name)
		}
		for _, name := range f.TypeParams {
			types = append(types, map[bool]string{true: "int64", false: "[]int64"}[name == "T"])
		}
		if types != nil {
			value += "[" + strings.Join(types, ", ") + "]"
		}
		fmt.Fprintf(&text, "{Package: %q, Name: %q, Func: %s, Params: %#v},\n", f.Package, f.Covers[0], value, names)
	}
	for _, b := range p.Bindings {
		add(&b.Func)
	}
	for _, w := range p.Wrappers {
		add(&w.Func)
	}
	return text.String() + "}) }\n"
}

var (
	finished = regexp.MustCompile(`(?m)^(\d+) calls, (\d+) refused$`)
	crash    = regexp.MustCompile(`(?s)(panic:|SIG[A-Z]+:|Assertion|Abort).*`)
	fault    = regexp.MustCompile(`(?m)^fault: .*`)
)

func TestEveryProcedure(t *testing.T) {
	mpitest.Libraries(t)
	source := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(source, []byte(program()), 0o644); err != nil {
		t.Fatal(err)
	}
	binary := mpitest.Build(t, source)
	mpitest.Each(t, func(t *testing.T, lib mpitest.Library) {
		dir := t.TempDir()
		job := mpitest.Job{Ranks: 1, Dir: dir, Timeout: 5 * time.Minute, Env: []string{"OMPI_MCA_mpi_param_check=0", "MPIR_CVAR_ERROR_CHECKING=0"}}
		// After a crash the driver goes on from the next call, so that one run finds them all.
		for range 150 {
			result := lib.Exec(t, job, binary, os.Getenv("MISUSE_ONLY"))
			for _, line := range fault.FindAllString(result.Output, -1) {
				t.Error(line)
			}
			if counts := finished.FindStringSubmatch(result.Output); counts != nil {
				if t.Log(counts[0]); counts[2] == "0" && !t.Failed() {
					t.Error("no call was refused")
				}
				return
			}
			current, _ := os.ReadFile(filepath.Join(dir, "current"))
			t.Errorf("%s ended the program:\n%.400s", strings.TrimSpace(string(current)), cmp.Or(crash.FindString(result.Output), result.Output))
		}
	})
}
