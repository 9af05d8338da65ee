package rules

import (
	"fmt"
	"slices"

	"github.com/mpigen/mpigen/facts"
	"github.com/mpigen/mpigen/ir"
)

// A Use is a rule, applied at a position.
type Use struct {
	*Rule
	At int
	// Takes lists the positions of the parameters that it passes. It is empty if the rule only adds to others.
	Takes []int
	// Exception is the row that the rule is from, or nil for a general rule.
	Exception *Exception

	compiled *compiled
}

// Run returns the positions of all the parameters that the rule looks at.
func (u Use) Run() (from, to int) { return u.At, u.At + len(u.compiled.patterns) }

// An UnmatchedError says that no rule takes the parameter at a position.
type UnmatchedError int

func (e UnmatchedError) Error() string { return fmt.Sprintf("no rule takes parameter %d", int(e)+1) }

// Match returns the rules that bind a procedure: those that take parameters, in the order of these,
// and then those that add to them. standard is its name if its signature is a checked one.
func Match(standard string, params []Param, about ir.Facts) ([]Use, error) {
	return match(general(), exceptional()[standard], params, about)
}

func match(general, exceptions []*compiled, params []Param, about ir.Facts) ([]Use, error) {
	about = slices.Clone(about)
	for _, param := range params {
		for _, f := range param.Facts {
			about = append(about, ir.Fact{Name: Some + f.Name, Value: f.Value})
		}
	}
	found := fitting(general, params, about)
	for _, c := range exceptions {
		if c.calls() {
			found = slices.DeleteFunc(found, func(u Use) bool { return u.Exception == nil && u.Takes == nil && u.calls() })
		}
		uses := fitting([]*compiled{c}, params, about)
		if uses == nil {
			return nil, fmt.Errorf("its exception has the pattern %q, which matches nothing", c.Match)
		}
		found = append(found, uses...)
	}
	var taking, adding []Use
	for _, u := range found {
		if u.Takes == nil {
			adding = append(adding, u)
		} else if !slices.ContainsFunc(found, func(other Use) bool { return other.beats(u) }) {
			taking = append(taking, u)
		}
	}
	slices.SortStableFunc(taking, func(a, b Use) int { return a.Takes[0] - b.Takes[0] })
	uses := slices.Concat(taking, adding)
	if err := eachClaimedOnce(uses, params); err != nil {
		return nil, err
	}
	return uses, allHeeded(uses, params, about)
}

func fitting(rules []*compiled, params []Param, about ir.Facts) (uses []Use) {
	for _, c := range rules {
		for at := 0; at == 0 || at < len(params) && c.patterns != nil; at++ {
			if !c.fits(params[at:]) || !hold(c.when, about, nil) {
				continue
			}
			u := Use{Rule: &c.Rule, At: at, Exception: c.exception, compiled: c}
			for k, p := range c.patterns {
				if !p.skip {
					u.Takes = append(u.Takes, at+k)
				}
			}
			uses = append(uses, u)
		}
	}
	return uses
}

func includes[T comparable](all, some []T) bool {
	return !slices.ContainsFunc(some, func(item T) bool { return !slices.Contains(all, item) })
}

// beats reports whether u has the better claim to a parameter that both take.
func (u Use) beats(other Use) bool {
	mine, theirs := u.compiled, other.compiled
	switch {
	case !slices.ContainsFunc(u.Takes, func(i int) bool { return slices.Contains(other.Takes, i) }):
		return false
	case (u.Exception == nil) != (other.Exception == nil):
		return u.Exception != nil
	case !slices.Equal(u.Takes, other.Takes):
		return includes(u.Takes, other.Takes)
	}
	return includes(mine.asks, theirs.asks) && (!includes(theirs.asks, mine.asks) || mine.exact && !theirs.exact)
}

// eachClaimedOnce checks that one rule takes each parameter, and at most one makes the call.
// An exception may make the call in place of a general rule.
func eachClaimedOnce(uses []Use, params []Param) error {
	takers, callers := make([]*Use, len(params)), map[bool]*Use{}
	for k := range uses {
		u := &uses[k]
		for _, i := range u.Takes {
			if takers[i] != nil {
				return fmt.Errorf("the rules %q and %q both claim the parameter %s", takers[i].Name, u.Name, params[i].Name)
			}
			takers[i] = u
		}
		if !u.calls() {
			continue
		}
		if other := callers[u.Exception != nil]; other != nil {
			return fmt.Errorf("the rules %q and %q both claim the call", other.Name, u.Name)
		}
		callers[u.Exception != nil] = u
	}
	if i := slices.Index(takers, nil); i >= 0 {
		return UnmatchedError(i)
	}
	return nil
}

// advisory reports whether a binding is right although no rule asks for a fact: the plan reads it, or it only describes.
func advisory(f ir.Fact) bool {
	switch f.Name {
	case ir.Significant, ir.AfterError, ir.GoName, ir.Type, ir.Scope, ir.When, ir.Chapter, ir.Basic:
		return true
	case ir.Kind:
		return !f.Stated() || slices.Contains([]string{"integer", "logical", "buffer", "displacement"}, f.Value)
	case ir.Role:
		return false
	}
	return !f.Stated() || f.Name == ir.Kept && f.Value == "request" || f.Name == ir.Result && f.Value == "error"
}

// allHeeded refuses a binding that would ignore something that its page says.
func allHeeded(uses []Use, params []Param, about ir.Facts) error {
	asks := func(conditions []condition, f ir.Fact, run []Param) bool {
		return slices.ContainsFunc(conditions, func(c condition) bool { return !c.not && c.names(f, run) })
	}
	for i, param := range params {
		for _, f := range param.Facts {
			heeded := advisory(f) || slices.ContainsFunc(uses, func(u Use) bool {
				from, to := u.Run()
				return from <= i && i < to && (u.Exception != nil || asks(u.compiled.patterns[i-from].conditions, f, params[from:]))
			})
			if !heeded {
				return fmt.Errorf("its parameter %q is %q, and no rule can honour that here", param.Name, facts.Phrase(f))
			}
		}
	}
	for _, f := range about {
		if !advisory(f) && !slices.ContainsFunc(uses, func(u Use) bool { return u.Exception != nil || asks(u.compiled.when, f, nil) }) {
			return fmt.Errorf("its page says %q, and no rule can honour that here", facts.Phrase(f))
		}
	}
	return nil
}
