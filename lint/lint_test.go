package lint_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mpigen/mpigen/ir"
	"github.com/mpigen/mpigen/lint"
	"github.com/mpigen/mpigen/parser"
	"github.com/mpigen/mpigen/specs"
)

const sound = `# NAME
MPI_Scan_it - Scans.
# SYNTAX
    int MPI_Scan_it(const int ids[], MPI_Info info, int flag, MPI_Request *request)
    USE MPI
    MPI_SCAN_IT(IDS, INFO, FLAG, REQUEST, IERROR)
        INTEGER IDS(*), INFO, REQUEST, IERROR
        LOGICAL FLAG
    USE mpi_f08
    MPI_Scan_it(ids, info, flag, request, ierror)
        INTEGER, INTENT(IN) :: ids(*)
        TYPE(MPI_Info), INTENT(IN) :: info
        LOGICAL, INTENT(IN) :: flag
        TYPE(MPI_Request), INTENT(OUT) :: request
        INTEGER, OPTIONAL, INTENT(OUT) :: ierror
# INPUT PARAMETERS
- ids: Which.
- info: Hints.
- flag: Whether.
# OUTPUT PARAMETERS
- request: The work.
`

// edited parses the sound page after replacing each old text by the new one after it.
func edited(oldNew ...string) parser.Result {
	return parser.LoadFS(fstest.MapFS{"p.md": {Data: []byte(strings.NewReplacer(oldNew...).Replace(sound))}})
}

func TestEachMistakeHasOneFinding(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"Scans", "Looks", ""},
		{"*request", "request", "4: request is an output, but C takes it by value (MPI_Request)"},
		{"MPI_Info info", "MPI_Infoinfo", "4: C parameter 2 has the unknown type MPI_Infoinfo; is MPI_Info meant?"},
		{"MPI_Request *", "MPI_Rrequest *", "4: C parameter 4 has the unknown type MPI_Rrequest; is MPI_Request meant?"},
		{"MPI_Info info", "MPI_Info", "4: C parameter 2 (MPI_Info) has no name"},
		{"int MPI_Scan", "MPI_Scan", "4: the C prototype has no return type"},
		{"info, int", "info int", "4: the C prototype has no comma after MPI_Info info"},
		{"MPI_Request *", "const MPI_Request *", "4: request is an output, but its C type is const MPI_Request*"},
		{"(IN) :: flag", "(OUT) :: flag", "13: flag is listed as an input, but Fortran 2008 marks it INTENT(OUT)"},
		{"TYPE(MPI_Info)", "TYPE(MPI_Comm)", "12: info is MPI_Info in C, but TYPE(MPI_Comm) in Fortran 2008"},
		{"LOGICAL FLAG", "INTEGER FLAG", "8: FLAG is INTEGER in Fortran, but LOGICAL in Fortran 2008"},
		{"LOGICAL FLAG", "", "6: the Fortran argument FLAG is not declared"},
		{"LOGICAL FLAG", "LOGICAL FLAG, OTHER", "8: OTHER is declared but is not an argument"},
		{"IDS(*)", "IDS", "7: ids is an array in C, but a scalar in Fortran"},
		{"MPI_SCAN_IT", "MPI_SCAN", "6: the Fortran form is named MPI_SCAN"},
		{", IERROR", "", "6: the Fortran form has no ierror"},
		{" INFO,", "", "6: the Fortran form has 3 arguments besides ierror, but C has 4"},
		{"INFO, FLAG", "FLAG, INFO", "6: the Fortran form has INFO in another place than C has"},
		{"- info: Hints.", "", "4: info is in no parameter list"},
		{"- info", "- hints", "18: hints is listed, but no syntax has such a parameter; is info meant?"},
		{"- flag", "# INPUT/OUTPUT PARAMETERS\n- flag", "20: flag is listed as an input and output, but C takes it by value"},
		{" - Scans", ", MPI_Lost - Scans", "2: NAME lists it, but no syntax declares it"},
	} {
		var got []string
		for _, d := range lint.Check(edited(c.old, c.new).Pages, nil) {
			_, text, _ := strings.Cut(d.Message, ": ")
			got = append(got, fmt.Sprintf("%d: %s", d.Line, text))
		}
		if strings.Join(got, "\n") != c.want {
			t.Errorf("%q for %q: got %q, want %q", c.new, c.old, got, c.want)
		}
	}
}

func TestAgainstTheCheckedSignature(t *testing.T) {
	checked := map[string]*ir.Procedure{"MPI_Scan_it": edited().Procedures[0]}
	consistent := edited("MPI_Info", "MPI_Comm", "# OUTPUT PARAMETERS\n", "", "(OUT) :: request", "(IN) :: request")
	got := fmt.Sprint(lint.Check(consistent.Pages, checked))
	want := "[p.md:4: MPI_Scan_it: parameter 2 is `MPI_Comm info`, but the standard has `MPI_Info info` " +
		"p.md:20: MPI_Scan_it: request is listed as an input, but is an output in the standard]"
	if got != want {
		t.Errorf("got %s", got)
	}
}

func TestContradiction(t *testing.T) {
	checked := edited("int flag", "MPI_User_function *flag").Procedures[0]
	for _, c := range []struct{ old, new, want string }{
		{"const int ids[]", "int *list", ""},
		{"int flag", "MPI_User_fn flag", ""},
		{"int MPI", "double MPI", "returns double, but the standard's returns int"},
		{"*request", "request", "parameter 4 is `MPI_Request request`, but the standard has `MPI_Request *request`"},
		{"MPI_Info info, ", "", "has 3 C parameters, but the standard has 4: (const int ids[], MPI_Info info, MPI_User_function *flag, MPI_Request *request)"},
	} {
		if got := lint.Contradiction(edited(c.old, c.new, "int flag", "MPI_User_function *flag").Procedures[0], checked); got != c.want {
			t.Errorf("%q: got %q, want %q", c.new, got, c.want)
		}
	}
}

func TestOurPagesAreClean(t *testing.T) {
	result := parser.Load("../specs")
	if len(result.Procedures) == 0 || len(result.Procedures) != len(specs.Checked()) || len(result.Errors) > 0 {
		t.Fatalf("%d procedures, %d embedded, errors %v", len(result.Procedures), len(specs.Checked()), result.Errors)
	}
	for _, d := range lint.Check(result.Pages, specs.Checked()) {
		t.Error(d)
	}
}

func ExampleCheck() {
	page := "# SYNOPSIS\n    int MPI_Barrier(MPI_Group group)\n"
	result := parser.LoadFS(fstest.MapFS{"barrier.md": {Data: []byte(page)}})
	fmt.Println(lint.Check(result.Pages, specs.Checked())[0])
	// Output: barrier.md:2: MPI_Barrier: parameter 1 is `MPI_Group group`, but the standard has `MPI_Comm comm`
}
