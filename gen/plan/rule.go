package plan

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A rule says how a run of C parameters becomes Go, or, with no pattern, adds to
// whole procedures. The first rule that matches a parameter takes it.
//
// In its code, $2 is the name of the third parameter matched, @2 its position, and
// #1 the rule's second result. $on is the handle that the procedure acts on, $H
// the first handle type matched, and $C and $K the types of the handle and of the
// attribute key that the procedure is named after. api stands for mpi or mpit.
type rule struct {
	// procs is a regular expression for the procedures that the rule is for, in
	// lower case and without their prefix. Empty means all.
	procs string
	// match is a list of patterns, each "<", ">" or "&" for in, out or both (or
	// nothing for any), types, and a regular expression for the name. Types are
	// those of [shape], with H for any handle and N for any count. "_" skips a parameter.
	match string
	// receiver restricts the rule to runs that hold the parameter that becomes the receiver.
	receiver bool

	in  []value
	out []value
	// put passes the arguments, invoke calls the library, and get reads the results.
	put, invoke, get string
	// direct replaces all three with one expression. infallible says that it gives no error.
	direct     string
	infallible bool
	// async says that the library keeps the memory past the call, although there is no request.
	async bool
	// blind says that the rule trusts a buffer's count to be all that the library touches.
	blind bool

	// when is the phases in which the procedure may be called. $proc, in direct, is its descriptor.
	when       string
	typeParams []string

	// fortranTypes lists the Fortran-style types of the matched parameters. Empty
	// entries follow from the C type, and "-" marks one that Fortran lacks.
	fortranTypes string
	// need lists "count, lengths..." of arrays that must hold a count.
	need []string
	// always runs after the call, whether or not it failed.
	always string
	// fortranCall replaces the call of the typed API.
	fortranCall string
}

// A value is a Go parameter or result, with the Fortran-style code that makes or stores it.
type value struct{ name, goType, fortran string }

func one(name, goType, fortran string) []value { return []value{{name, goType, fortran}} }

// family matches a collective or transfer in its blocking, nonblocking and persistent forms.
func family(stems string) string { return "i?(" + stems + ")(_init)?" }

// rules holds the exceptions before the general rules that they override.
var rules = sync.OnceValue(func() []*compiled {
	var all []*compiled
	for _, r := range slices.Concat(environmentRules, attributeRules, requestRules, collectiveRules, datatypeRules,
		groupRules, oneSidedRules, fileRules, toolRules, generalRules, vendorRules) {
		all = append(all, compile(r))
	}
	return all
})

type compiled struct {
	rule
	stems    *regexp.Regexp
	patterns []pattern
}

type pattern struct {
	skip      bool
	direction byte
	types     []string
	name      *regexp.Regexp
}

func whole(expression string) *regexp.Regexp { return regexp.MustCompile("^(?:" + expression + ")$") }

func compile(r rule) *compiled {
	c := &compiled{rule: r}
	if r.procs != "" {
		c.stems = whole(r.procs)
	}
	for text := range strings.SplitSeq(r.match, ", ") {
		if text == "" {
			break
		}
		p := pattern{skip: text == "_"}
		if strings.ContainsRune("<>&", rune(text[0])) {
			p.direction, text = text[0], text[1:]
		}
		types, name, named := strings.Cut(text, " ")
		if p.types = strings.Split(types, "|"); named {
			p.name = whole(name)
		}
		c.patterns = append(c.patterns, p)
	}
	return c
}

func (p *pattern) matches(s *shape) bool {
	if p.skip {
		return true
	}
	if p.direction != 0 && p.direction != s.direction {
		return false
	}
	return slices.ContainsFunc(p.types, s.hasType) && (p.name == nil || p.name.MatchString(s.name))
}
