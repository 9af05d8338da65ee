package rules

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mpigen/mpigen/ir"
)

func stated(name ir.FactName, value string) ir.Facts {
	return ir.Facts{{Name: name, Value: value, Pos: ir.Pos{File: "page", Line: 1}}}
}

func TestWhichRuleWins(t *testing.T) {
	params := []Param{{Name: "a", Base: "int", Classes: "N", Facts: stated(ir.Kind, "tag")}, {Name: "b", Base: "bool"}}
	var (
		tag     = Rule{Name: "tag", Match: "int kind=tag"}
		logical = Rule{Name: "logical", Match: "bool"}
	)
	for _, c := range []struct {
		rules []Rule
		want  string
	}{
		{[]Rule{{Name: "integer", Match: "int"}, tag, logical}, "[tag logical]"},
		{[]Rule{{Name: "any kind", Match: "int kind"}, tag, logical}, "[tag logical]"},
		{[]Rule{{Name: "any count", Match: "N kind=tag"}, tag, logical}, "[tag logical]"},
		{[]Rule{{Name: "both", Match: "int kind, bool"}, tag, logical}, "[both]"},
		{[]Rule{{Name: "more", Match: "_int"}, tag, logical}, "[tag logical more]"},

		{[]Rule{{Name: "tag", Match: "int kind=tag|rank"}, tag, logical}, `the rules "tag" and "tag" both claim the parameter a`},
		{[]Rule{{Name: "call", Invoke: "x"}, {Name: "call", Direct: "y"}, tag, logical}, `the rules "call" and "call" both claim the call`},
		{[]Rule{tag}, "no rule takes parameter 2"},
		{[]Rule{{Name: "integer", Match: "int"}, logical}, `its parameter "a" is "a tag", and no rule can honour that here`},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		for range 6 {
			random.Shuffle(len(c.rules), func(i, j int) { c.rules[i], c.rules[j] = c.rules[j], c.rules[i] })
			uses, err := match(compileAll(c.rules, nil), nil, params, nil)
			var names []string
			for _, u := range uses {
				names = append(names, u.Name)
			}
			if got := fmt.Sprint(names); err == nil && got != c.want || err != nil && err.Error() != c.want {
				t.Errorf("got %s, %v; want %s", got, err, c.want)
			}
		}
	}
}

func TestAnExceptionThatMatchesNothingIsAnError(t *testing.T) {
	e := except("MPI_X", "because", Rule{Match: "Win"})
	if _, err := match(nil, compileAll(e.Rules, &e), nil, nil); err == nil || !strings.Contains(err.Error(), "matches nothing") {
		t.Errorf("got %v", err)
	}
}

func TestGeneralRulesNameNoProcedureAndDiffer(t *testing.T) {
	procedure := regexp.MustCompile(`MPI_[A-Z][a-z]`)
	var names []string
	for _, r := range General() {
		if procedure.MatchString(fmt.Sprint(r)) || r.Name == "" || slices.Contains(names, r.Name) {
			t.Errorf("the rule %q names a procedure, or has no name of its own", r.Name)
		}
		names = append(names, r.Name)
	}
}
