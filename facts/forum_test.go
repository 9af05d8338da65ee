package facts_test

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/ir"
	"github.com/mpigen/mpigen/specs"
)

// A forumParam is a parameter in the MPI Forum's data.
type forumParam struct {
	Name, Direction, Kind string
	// Length is a name, or a list of them for an array of arrays.
	Length       json.RawMessage
	Asynchronous bool
	RootOnly     bool `json:"root_only"`
}

// forumKinds gives the Forum's kinds that our facts tell apart, and what we may call each.
var forumKinds = map[string][]string{
	"RANK":                  {"rank", "destination", "source", "root"},
	"RANK_NNI":              {"rank", "destination"},
	"TAG":                   {"tag", "matched-tag"},
	"BUFFER":                {"buffer", "packed"},
	"LOGICAL":               {"logical"},
	"POLYXFER_NUM_ELEM_NNI": {"count"},
	"RMA_DISPLACEMENT_NNI":  {"target-displacement"},
	"ATTRIBUTE_VAL":         {"attribute"},
}

// departures are where our pages differ from the data on purpose.
var departures = regexp.MustCompile(`^(` +
	// Fortran marks these ASYNCHRONOUS to keep its compilers from copying them. The call itself keeps nothing.
	`MPI_(File_.*_end|Free_mem|Get_address|Win_detach|Request_get_status.*) .* kept` +
	// The data has the flag on a parameter that the standard's text does not.
	`|MPI_Scatterv_init recvbuf root` +
	// The data lacks the mark, though the library keeps the buffer until the request is freed.
	`|MPI_P(send|recv)_init buf kept` +
	// Go passes none.
	`|MPI_In(it|fo_create_env) argv length` +
	`)$`)

// TestFactsAgreeWithTheForumsData needs the path of that data, as JSON, in MPIGEN_TEST_FORUM_DATA.
func TestFactsAgreeWithTheForumsData(t *testing.T) {
	path := os.Getenv("MPIGEN_TEST_FORUM_DATA")
	if path == "" {
		t.Skip("the data is not part of this module")
	}
	var forum map[string]struct{ Params []forumParam }
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &forum)
	}
	if err != nil {
		t.Fatal(err)
	}
	compared := 0
	for name, theirs := range forum {
		ours := specs.Checked()[name]
		if ours == nil || len(ours.Params) < len(theirs.Params) {
			t.Errorf("%s is missing, or has too few parameters", name)
			continue
		}
		for i, want := range theirs.Params {
			for _, aspect := range differences(ours, ours.Params[i], want) {
				if where := name + " " + ours.Params[i].Name + " " + aspect; !departures.MatchString(where) {
					t.Errorf("%s: we have %v, and the data %+v", where, ours.Params[i].Facts, want)
				}
			}
			compared++
		}
	}
	t.Logf("%d parameters of %d procedures", compared, len(forum))
}

func differences(p *ir.Procedure, got ir.Param, want forumParam) (aspects []string) {
	differs := func(aspect string, different bool) {
		if different {
			aspects = append(aspects, aspect)
		}
	}
	kind := got.Facts.Get(ir.Kind)
	differs("kind", forumKinds[want.Kind] != nil && !slices.Contains(forumKinds[want.Kind], kind))
	differs("kind", slices.Contains(forumKinds["RANK"], kind) && !strings.HasPrefix(want.Kind, "RANK"))
	differs("root", want.RootOnly != (got.Facts.Get(ir.Significant) != ""))
	// The run time copies arrays, so only for buffers does it matter how long they are kept.
	differs("kept", got.Base() == "void" && want.Asynchronous != (got.Facts.Get(ir.Kept) != ""))
	if length := regexp.MustCompile(`\w+`).FindString(string(want.Length)); strings.HasPrefix(length, "MPI_") {
		differs("length", got.Facts.Get(ir.Limit) != length)
	} else if p.Index(length) >= 0 && length != "" {
		differs("length", got.Facts.Get(ir.Length) != length)
	}
	return aspects
}
