package facts_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mpigen/mpigen/lint"
	"github.com/mpigen/mpigen/parser"
	"github.com/mpigen/mpigen/specs"
)

const page = "# MPIX_Deal\n\n## C Syntax\n\n```c\n" +
	"int MPIX_Deal(const void *cards, int ncards, MPI_Datatype type, int shares[], int root, MPI_Comm comm)\n" +
	"int MPIX_Ideal(const void *cards, int ncards, MPI_Datatype type, int source, int tag, MPI_Comm comm, MPI_Request *request)\n" +
	"```\n\n## OUTPUT PARAMETERS\n\n- `shares`: The shares.\n- `request`: The request.\n"

func load(files ...string) parser.Result {
	folder := fstest.MapFS{}
	for i := 0; i < len(files); i += 2 {
		folder[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	return parser.LoadFS(folder)
}

// known spells all the facts of a result, by subject.
func known(result parser.Result) map[string]string {
	all := map[string]string{}
	add := func(subject string, facts json.Marshaler) {
		text, _ := facts.MarshalJSON()
		all[subject] = strings.NewReplacer(`"`, "", "{", "", "}", "").Replace(string(text))
	}
	for _, p := range result.Procedures {
		add(p.Name, p.Facts)
		for _, param := range p.Params {
			add(p.Name+" "+param.Name, param.Facts)
		}
	}
	for _, d := range result.Declarations {
		add(d.Name, d.Facts)
	}
	return all
}

func TestEachWayToStateFactsGivesTheSame(t *testing.T) {
	want := map[string]string{
		"MPIX_Deal":        "result:error,scope:collective",
		"MPIX_Deal cards":  "kind:buffer,length:ncards,significant:root",
		"MPIX_Deal ncards": "kind:count",
		"MPIX_Deal shares": "after-error:valid,per:rank",
		"MPIX_Deal root":   "kind:root",
		"MPIX_Ideal":       "result:error",
		"MPIX_Ideal cards": "kept:request,kind:buffer,length:ncards",
		"MPIX_Ideal tag":   "kind:matched-tag",
		"MPIX_JOKER":       "declares:constant,value:-0x10",
	}
	const markdown = "## PROPERTIES\n\n- `MPIX_Deal`: collective.\n- `cards`: of length `ncards`.\n- `cards` of `MPIX_Deal`: Significant only\n  at the root.\n" +
		"- `ncards`: a count\n- `shares`: a part for each rank; valid after an error.\n- `MPIX_JOKER`: a constant; equal to -0x10.\n"
	const plain = "MPIX_Deal: collective.\ncards: of length ncards.\ncards of MPIX_Deal: significant only\n    at the root.\nncards: a count.\n" +
		"shares: a part for each rank; valid after an error.\nMPIX_JOKER: a constant; equal to -0x10.\n"
	for name, result := range map[string]parser.Result{
		"on the page":    load("a.md", page+markdown),
		"Markdown side":  load("a.md", page, "b.md", "## NAME\n\nMPIX_Deal, MPIX_Ideal - more\n\n"+markdown),
		"text side page": load("a.md", page, "b.txt", "NAME\n    MPIX_Deal, MPIX_Ideal - more\n\nPROPERTIES\n    "+strings.ReplaceAll(plain, "\n", "\r\n    ")),
		"roff side page": load("a.md", page, "b.3", ".TH B 3\n.SH NAME\nMPIX_Deal, MPIX_Ideal \\- more\n.SH PROPERTIES\n.IP \\(bu\n"+strings.ReplaceAll(plain, ".\n", ".\n.IP \\(bu\n")),
	} {
		if len(result.Errors)+len(result.Omissions) > 0 {
			t.Errorf("%s: %v %v", name, result.Errors, result.Omissions)
		}
		got := known(result)
		for subject := range want {
			if got[subject] != want[subject] {
				t.Errorf("%s: %s has %q, want %q", name, subject, got[subject], want[subject])
			}
		}
	}
}

func TestLintFindsWrongProperties(t *testing.T) {
	for item, want := range map[string]string{
		"`cards`: kept until Tuesday":                                     `"kept until Tuesday" is not a phrase`,
		"`card`: a buffer":                                                "no procedure here has such a parameter",
		"`MPIX_Dael`: local":                                              "no page declares such a procedure",
		"`cards` of `MPIX_Dael`: a buffer":                                "no page declares such a procedure",
		"`comm`: a rank":                                                  "does not suit its type, MPI_Comm",
		"`cards`: of length size":                                         "needs an integer parameter of that name",
		"`cards`: significant only at the root":                           "needs a root, which MPIX_Ideal lacks",
		"`cards`: kept until the request completes":                       "needs a request, which MPIX_Deal lacks",
		"`cards`: valid after an error":                                   "does not suit an input",
		"All: local; collective":                                          `"collective" contradicts "local" at a.md:16`,
		"All: returns seconds":                                            "does not suit its result, of type int",
		"All: in the chapter main_test":                                   "there is no chapter main_test",
		"Dealing is fair":                                                 "has the form",
		"`MPIX_Deck`: a handle type":                                      "no property gives what it is in C",
		"`MPIX_Deck`: an int in C":                                        "no property says what it is",
		"`MPIX_ACE`: a constant; equal to one":                            "one is not a number",
		"`MPIX_ACE`: a constant; an int in C":                             `"an int in C" does not suit a constant`,
		"`MPIX_D`: a handle type; an int in C; its null handle is MPIX_N": "is not declared as a constant",
	} {
		result := load("a.md", page+"\n## PROPERTIES\n- "+item+".\n")
		found := fmt.Sprint(lint.Check(result.Pages, nil))
		if !strings.Contains(found, want) || !strings.Contains(fmt.Sprint(result.Omissions), "a.md:16: ") {
			t.Errorf("%s: got %s, want %s on line 16", item, found, want)
		}
	}
}

func TestLintComparesPropertiesWithTheStandard(t *testing.T) {
	result := load("a.md", "## C Syntax\n\n```c\nint MPI_Barrier(MPI_Comm comm)\n```\n\n## PROPERTIES\n\n- All: local.\n")
	if found := fmt.Sprint(lint.Check(result.Pages, specs.Checked())); !strings.Contains(found, `a.md:9: MPI_Barrier: the procedure has the property "local"`) {
		t.Errorf("got %s", found)
	}
}
