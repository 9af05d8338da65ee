package plan

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/mpigen/mpigen/gen/rules"
	"github.com/mpigen/mpigen/ir"
)

var (
	placeholder = regexp.MustCompile(`[$@#~]\d+|\$on|\$proc|\$[HOR]|\$\{[\w-]+\}`)
	ofType      = regexp.MustCompile(`\b(api\.|libmpi\.Kind)(\w+)`)
)

// A scope gives the names that a use's code refers to.
type scope struct {
	// params has a name for each C parameter, and results for each of the use's results.
	params, results []string
	on              string
}

// expand fills in the placeholders of a use's code, which [rules.Rule] describes.
func (p *procedure) expand(u rules.Use, code string, s scope) Code {
	if strings.ContainsAny(code, "$@#") {
		code = placeholder.ReplaceAllStringFunc(code, func(token string) string { return p.fill(u, token, s) })
	}
	if !strings.Contains(code, "api.") && len(p.types.vendor) == 0 {
		return Code(code)
	}
	return Code(ofType.ReplaceAllStringFunc(code, func(reference string) string {
		if name, ok := strings.CutPrefix(reference, "api."); ok {
			return p.types.packageOf(name) + "." + name
		}
		if name := strings.TrimPrefix(reference, "libmpi.Kind"); p.types.vendor[name] {
			return Extension + ".kind" + name
		}
		return reference
	}))
}

func (p *procedure) fill(u rules.Use, token string, s scope) string {
	switch token {
	case "$on":
		return s.on
	case "$proc":
		return p.descriptorName()
	case "$H":
		return p.firstType(u)
	case "$O":
		return p.types.handle(p.firstType(u)).owner
	case "$R":
		if h := p.types.handle(p.Returns); h != nil {
			return h.Name
		}
	case "${lengths}":
		var lengths []string
		for _, i := range p.counted(p.params[u.At].Name) {
			lengths = append(lengths, "len("+s.params[i]+")")
		}
		return strings.Join(lengths, ", ")
	}
	switch k, _ := strconv.Atoi(token[1:]); {
	case token[1] == '{':
		name := ir.FactName(strings.Trim(token, "${}"))
		value := p.params[u.At].Facts.Get(name)
		if name == ir.Length || name == ir.Filled {
			return s.params[p.Index(value)]
		}
		return value
	case token[0] == '$':
		return s.params[u.At+k]
	case token[0] == '~':
		return "&staging, fortran." + intents[p.params[u.At+k].Direction]
	case token[0] == '@':
		return strconv.Itoa(u.At + k)
	default:
		return s.results[k]
	}
}

var intents = map[ir.Direction]string{ir.In: "In", ir.Out: "Out", ir.InOut: "InOut"}

// firstType returns the first handle or struct type that a use takes.
func (p *procedure) firstType(u rules.Use) string {
	for _, i := range u.Takes {
		if strings.ContainsAny(p.params[i].Classes, "HKS") {
			return p.params[i].Base
		}
	}
	return ""
}
