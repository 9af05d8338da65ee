package plan

import (
	"github.com/mpigen/mpigen/ir"
)

// An Explanation says how a procedure came to be bound as it is.
type Explanation struct {
	// Facts are the procedure's own, and Params has those of each parameter.
	Facts  ir.Facts
	Params []ir.Param
	Rules  []AppliedRule
}

// An AppliedRule is a rule that bound a procedure.
type AppliedRule struct {
	// Name is the reason, for an exception.
	Name      string
	Exception bool
	// Takes names the C parameters that it passes. It is empty if the rule adds to the whole call.
	Takes []string
}

func (p *procedure) explain() Explanation {
	e := Explanation{Facts: p.Facts, Params: p.Params}
	for _, u := range p.uses {
		applied := AppliedRule{Name: u.Name, Exception: u.Exception != nil}
		for _, i := range u.Takes {
			applied.Takes = append(applied.Takes, p.Params[i].Name)
		}
		e.Rules = append(e.Rules, applied)
	}
	return e
}
