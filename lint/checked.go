package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/facts"
	"github.com/mpigen/mpigen/ir"
)

// Contradiction says how page differs from the checked procedure, in its C signature, its directions
// or its facts, or returns "" if they agree.
func Contradiction(page, checked *ir.Procedure) string {
	var texts []string
	for _, d := range slices.Concat(contradictions(page, checked), misdirections(page, checked), misstatements(page, checked)) {
		texts = append(texts, d.text)
	}
	return strings.Join(texts, "; ")
}

// SameSignature reports whether two C signatures agree. Names, const, and the spellings
// [] for * and _fn for _function make no difference.
func SameSignature(page, checked *ir.Procedure) bool { return contradictions(page, checked) == nil }

// misdirections finds the parameters that C lets a procedure write, and that a page gives another direction.
func misdirections(page, checked *ir.Procedure) (found []contradiction) {
	if len(page.Params) != len(checked.Params) {
		return nil
	}
	intents := page.Counterparts(page.F08)
	for i, p := range page.Params {
		said := p.Entry != nil && p.Entry.Direction != "" || intents[i] != nil && intents[i].Intent != ""
		if want := checked.Params[i]; said && p.Writable() && sameType(p, want) && p.Direction != want.Direction {
			found = append(found, contradiction{i, p.Pos, fmt.Sprintf("%s is %s, but is %s in the standard", label(p, i), roles[p.Direction], roles[want.Direction])})
		}
	}
	return found
}

// misstatements finds the properties of a page that the checked procedure does not have.
func misstatements(page, checked *ir.Procedure) (found []contradiction) {
	compare := func(i int, subject string, got, want ir.Facts) {
		for _, f := range got {
			if k := page.Index(f.Value); k >= 0 && (f.Name == ir.Length || f.Name == ir.Filled) {
				f.Value = checked.Params[k].Name
			}
			if f.Stated() && f.Name != ir.GoName && f.Name != ir.Chapter && !slices.Contains(want.All(f.Name), f.Value) {
				found = append(found, contradiction{i, f.Pos, fmt.Sprintf("%s has the property %q, which it lacks in the standard", subject, facts.Phrase(f))})
			}
		}
	}
	if len(page.Params) == len(checked.Params) {
		compare(ofFacts, "the procedure", page.Facts, checked.Facts)
		for i, p := range page.Params {
			compare(i, label(p, i), p.Facts, checked.Params[i].Facts)
		}
	}
	return found
}

// A contradiction is about the parameter of an index or, below 0, about the whole.
type contradiction struct {
	param int
	pos   ir.Pos
	text  string
}

const (
	ofResult = -1 - iota
	ofCount
	ofFacts
)

func contradictions(page, checked *ir.Procedure) []contradiction {
	if page.Returns == "" || checked.Returns == "" {
		return nil
	}
	var found []contradiction
	add := func(param int, pos ir.Pos, format string, args ...any) {
		found = append(found, contradiction{param, pos, fmt.Sprintf(format, args...)})
	}
	if page.Returns != checked.Returns {
		add(ofResult, page.Pos, "returns %s, but the standard's returns %s", page.Returns, checked.Returns)
	}
	if len(page.Params) != len(checked.Params) {
		var want []string
		for _, p := range checked.Params {
			want = append(want, p.Declaration())
		}
		add(ofCount, page.Pos, "has %d C parameters, but the standard has %d: (%s)", len(page.Params), len(want), strings.Join(want, ", "))
		return found
	}
	for i, got := range page.Params {
		if want := checked.Params[i]; !sameType(got, want) {
			add(i, got.Pos, "parameter %d is `%s`, but the standard has `%s`", i+1, got.Declaration(), want.Declaration())
		}
	}
	return found
}

func sameType(a, b ir.Param) bool {
	if a.IsCallback() && b.IsCallback() {
		// C passes a function as a pointer, with or without the star.
		spelledOut := strings.Contains(a.CType+b.CType, "(")
		return spelledOut || strings.TrimSuffix(strings.TrimSuffix(a.Base(), "_fn"), "_function") ==
			strings.TrimSuffix(strings.TrimSuffix(b.Base(), "_fn"), "_function")
	}
	return a.Base() == b.Base() && a.Depth() == b.Depth()
}

// standard compares the procedure with the checked one.
func (c *checker) standard() {
	if c.checked == nil {
		return
	}
	for _, d := range append(contradictions(c.Procedure, c.checked), misstatements(c.Procedure, c.checked)...) {
		c.fault(d.param, d.pos, "%s", d.text)
	}
	for i, p := range c.Params {
		if p.Entry != nil && p.Entry.Direction != "" && p.Writable() && c.differsInDirection(i, p.Entry.Direction) {
			c.fault(i, p.Entry.Pos, "%s is listed as %s, but is %s in the standard", label(p, i), roles[p.Entry.Direction], roles[c.checked.Params[i].Direction])
		}
	}
}

// differsInDirection reports whether only one of d and the checked direction of parameter i is written.
func (c *checker) differsInDirection(i int, d ir.Direction) bool {
	return len(c.Params) == len(c.checked.Params) && (d == ir.In) != (c.checked.Params[i].Direction == ir.In)
}
