package emit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/ir"
)

type prototype struct{ Name, Returns, Params string }

// plainType is all that a type may hold on its way into C.
var plainType = regexp.MustCompile(`^(\.\.\.|[\w ]+\**(\[\d*\])*)$`)

func prototypes(procedures []*ir.Procedure) (all []prototype) {
	for _, p := range procedures {
		var types []string
		for _, param := range p.Params {
			types = append(types, param.CType)
		}
		if slices.ContainsFunc(append(types, p.Returns), func(t string) bool { return !plainType.MatchString(t) }) {
			continue
		}
		if types == nil {
			types = []string{"void"}
		}
		all = append(all, prototype{p.Name, p.Returns, strings.Join(types, ", ")})
	}
	slices.SortFunc(all, func(a, b prototype) int { return strings.Compare(a.Name, b.Name) })
	return all
}
