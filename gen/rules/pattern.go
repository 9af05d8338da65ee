package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/ir"
)

// A Param is a C parameter as rules see it.
type Param struct {
	Name      string
	Direction ir.Direction
	// Base is a handle's or a struct's Go type, or else the C type without const and MPI_. Logicals are "bool",
	// ints that widen in the large-count form are "wide", and the length of input arrays is "length".
	Base string
	// Suffix is the type's stars and brackets.
	Suffix string
	// Classes holds the letters that stand for its type in a pattern.
	Classes string
	Facts   ir.Facts
}

// The facts that rules can ask for besides those of the pages.
const (
	// Receiver marks the parameter that the procedure acts on.
	Receiver ir.FactName = "receiver"
	// On is the type of that parameter, and Makes that of each handle that comes out.
	On    ir.FactName = "on"
	Makes ir.FactName = "makes"
	// Returns is the C type of the result, and Parameters their number, unless there are none.
	Returns    ir.FactName = "returns"
	Parameters ir.FactName = "parameters"
	// Some, before the name of a fact, asks whether any parameter has it.
	Some = "some-"
)

type compiled struct {
	Rule
	exception *Exception
	patterns  []pattern
	when      []condition
	// asks holds all that the rule demands, to compare it with another for the same parameters.
	asks []string
	// exact says that it spells out its types.
	exact bool
}

type pattern struct {
	skip       bool
	direction  ir.Direction
	types      []string
	conditions []condition
}

type condition struct {
	not    bool
	name   ir.FactName
	values []string
}

var directions = map[byte]ir.Direction{'<': ir.In, '>': ir.Out, '&': ir.InOut}

func compileAll(rules []Rule, e *Exception) (all []*compiled) {
	for _, r := range rules {
		c := &compiled{Rule: r, exception: e, exact: true}
		c.when = c.conditions("procedure", strings.Fields(r.When))
		taken := 0
		for text := range strings.SplitSeq(r.Match, ", ") {
			if text == "" {
				break
			}
			var p pattern
			text, p.skip = strings.CutPrefix(text, "_")
			if p.direction = directions[text[0]]; p.direction != "" {
				text = text[1:]
			}
			words := strings.Fields(text)
			p.types, p.conditions = strings.Split(words[0], "|"), c.conditions(fmt.Sprint(p.skip, taken), words[1:])
			if p.skip {
				c.asks = append(c.asks, text)
			} else {
				taken++
			}
			c.exact = c.exact && len(strings.TrimRight(p.types[0], "*[]")) > 1
			c.patterns = append(c.patterns, p)
		}
		all = append(all, c)
	}
	return all
}

func (c *compiled) conditions(place string, words []string) (conditions []condition) {
	for _, word := range words {
		text, not := strings.CutPrefix(word, "!")
		name, values, _ := strings.Cut(text, "=")
		conditions = append(conditions, condition{not, ir.FactName(name), strings.FieldsFunc(values, func(r rune) bool { return r == '|' })})
		if c.asks = append(c.asks, place+word); values != "" && !not {
			c.asks = append(c.asks, place+name)
		}
	}
	return conditions
}

// names reports whether the condition is about a fact. run holds the parameters that @ counts from.
func (c condition) names(f ir.Fact, run []Param) bool {
	return f.Name == c.name && (len(c.values) == 0 || slices.ContainsFunc(c.values, func(value string) bool {
		return value == f.Value || value[0] == '@' && run[value[1]-'0'].Name == f.Value
	}))
}

func hold(conditions []condition, facts ir.Facts, run []Param) bool {
	return !slices.ContainsFunc(conditions, func(c condition) bool {
		return c.not == slices.ContainsFunc(facts, func(f ir.Fact) bool { return c.names(f, run) })
	})
}

func (p *Param) is(t string) bool {
	if t == "?" {
		return true
	}
	if base, ok := strings.CutSuffix(t, p.Suffix); ok {
		return base == p.Base || len(base) == 1 && strings.Contains(p.Classes, base)
	}
	return false
}

func (c *compiled) fits(run []Param) bool {
	if len(run) < len(c.patterns) {
		return false
	}
	for k := range c.patterns {
		p, param := &c.patterns[k], &run[k]
		if p.direction != "" && p.direction != param.Direction || !slices.ContainsFunc(p.types, param.is) || !hold(p.conditions, param.Facts, run) {
			return false
		}
	}
	return true
}
