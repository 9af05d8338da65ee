package facts

import (
	"regexp"
	"strings"
	"sync"

	"github.com/mpigen/mpigen/ir"
)

// A subject is the sort of thing that a phrase can be said of.
type subject int

const (
	parameter subject = iota
	procedure
	declaration
)

// A meaning is a term, ready for use.
type meaning struct {
	term
	of subject
	// words matches a phrase that has a %s.
	words *regexp.Regexp
	types func() *regexp.Regexp
}

type dictionary struct {
	// fixed holds the phrases without a %s, in lower case.
	fixed map[string]*meaning
	open  []*meaning
}

var phrases = sync.OnceValue(func() dictionary {
	d := dictionary{fixed: map[string]*meaning{}}
	for of, terms := range [...][]term{parameter: parameterTerms, procedure: procedureTerms, declaration: declarationTerms} {
		for _, t := range terms {
			m := &meaning{term: t, of: subject(of), types: sync.OnceValue(func() *regexp.Regexp { return whole(t.fits) })}
			if strings.Contains(t.phrase, "%s") {
				m.words = whole("(?i)" + strings.ReplaceAll(t.phrase, "%s", `(-?\w+\*?)`))
				d.open = append(d.open, m)
				continue
			}
			for spelling := range strings.SplitSeq(t.phrase, "|") {
				d.fixed[strings.ToLower(spelling)] = m
			}
		}
	}
	return d
})

func whole(expression string) *regexp.Regexp { return regexp.MustCompile("^(?:" + expression + ")$") }

// understand returns the fact that a phrase states, and a nil meaning if it states none.
func understand(phrase string, pos ir.Pos) (ir.Fact, *meaning) {
	if m := phrases().fixed[strings.ToLower(strings.ReplaceAll(phrase, "’", "'"))]; m != nil {
		return ir.Fact{Name: m.name, Value: m.value, Pos: pos}, m
	}
	for _, m := range phrases().open {
		if words := m.words.FindStringSubmatch(phrase); words != nil {
			return ir.Fact{Name: m.name, Value: strings.Join(words[1:], " "), Pos: pos}, m
		}
	}
	return ir.Fact{}, nil
}

// suits reports whether the phrase can be said of a C type.
func (m *meaning) suits(ctype string) bool {
	return m.fits == "" || m.types().MatchString(strings.TrimPrefix(ctype, "const "))
}

// Phrase returns the words in which a page would state a fact.
func Phrase(f ir.Fact) string {
	open := ""
	for _, terms := range [][]term{parameterTerms, procedureTerms, declarationTerms} {
		for _, t := range terms {
			switch phrase, _, _ := strings.Cut(t.phrase, "|"); {
			case t.name != f.Name:
			case t.value == f.Value:
				return phrase
			case t.value == "":
				open = phrase
			}
		}
	}
	for word := range strings.FieldsSeq(f.Value) {
		open = strings.Replace(open, "%s", word, 1)
	}
	return open
}
