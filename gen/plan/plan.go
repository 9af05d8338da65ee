package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/ir"
	"github.com/mpigen/mpigen/lint"
)

// New plans the bindings of procedures. checked holds the signatures that are known to be
// right, by name: a procedure among them is bound by that one, whatever its page says.
func New(procedures []*ir.Procedure, checked map[string]*ir.Procedure) *Plan {
	p := newPlanner(procedures, checked)
	var bound []*procedure
	for _, page := range p.ordinaryForms(procedures) {
		proc, err := p.bind(page)
		if err != nil {
			p.Refusals = append(p.Refusals, ir.Diagnostic{Pos: page.Pos, Message: fmt.Sprintf("%s is not bound: %v", page.Name, err)})
			continue
		}
		bound = append(bound, proc)
	}
	links := linksFor(bound)
	if !slices.ContainsFunc(bound, func(proc *procedure) bool { return proc.pkg == Typed }) {
		links.addStandard(checked)
	}
	for _, proc := range bound {
		forms := []*ir.Procedure{proc.Procedure}
		if proc.large != nil {
			p.Procedures = append(p.Procedures, proc.large)
		}
		if proc.twin != nil {
			forms = append(forms, proc.twin)
		}
		p.Procedures = append(p.Procedures, forms...)
		proc.binding.Doc = proc.doc(links, p.given)
		p.Bindings = append(p.Bindings, proc.binding)
		for _, form := range forms {
			p.wrap(proc, form)
		}
	}
	return p.Plan
}

type planner struct {
	*Plan
	checked, given map[string]*ir.Procedure
	// taken maps each Go name to the procedure that has it.
	taken map[string]string
}

func newPlanner(procedures []*ir.Procedure, checked map[string]*ir.Procedure) *planner {
	p := &planner{Plan: new(Plan), checked: checked, given: map[string]*ir.Procedure{}, taken: map[string]string{}}
	for _, page := range procedures {
		p.given[page.Name] = page
	}
	return p
}

func (p *planner) warn(pos ir.Pos, format string, args ...any) {
	p.Warnings = append(p.Warnings, ir.Diagnostic{Pos: pos, Message: fmt.Sprintf(format, args...)})
}

// ordinaryForms leaves out the _c and _x twins, which the ordinary form's binding covers.
func (p *planner) ordinaryForms(procedures []*ir.Procedure) (forms []*ir.Procedure) {
	for _, page := range procedures {
		if checked := p.checked[page.Name]; checked != nil {
			if difference := lint.Contradiction(page, checked); difference != "" {
				p.warn(page.Pos, "%s; it is bound by the checked signature", difference)
			}
		}
		base, isTwin := strings.CutSuffix(page.Name, "_c")
		if !isTwin {
			base, isTwin = strings.CutSuffix(page.Name, "_x")
		}
		switch {
		case !isTwin || p.given[base] == nil && p.checked[base] == nil:
			forms = append(forms, page)
		case p.given[base] == nil:
			p.given[base] = p.checked[base]
			forms = append(forms, p.checked[base])
		}
	}
	return forms
}

// trusted returns the page's procedure with the signature to bind it by, and
// whether that is a checked one. A vendor's early form of a standard procedure has its signature.
func (p *planner) trusted(page *ir.Procedure) (proc *ir.Procedure, isChecked bool) {
	if page == nil {
		return nil, false
	}
	merged := *page
	if checked := p.checked[page.Name]; checked != nil {
		merged.Returns, merged.Params, merged.Fortran, merged.F08 = checked.Returns, checked.Params, checked.Fortran, checked.F08
		return &merged, true
	}
	_, rest, _ := strings.Cut(page.Name, "_")
	if standard := p.checked["MPI_"+rest]; standard != nil && lint.Contradiction(page, standard) == "" {
		merged.Params = standard.Params
		isChecked = true
	}
	// Outside the standard, either Fortran form says all that the other would.
	if merged.F08 == nil {
		merged.F08 = merged.Fortran
	} else if merged.Fortran == nil {
		merged.Fortran = merged.F08
	}
	return &merged, isChecked
}

// known returns a procedure from the checked ones or else the pages.
func (p *planner) known(name string) *ir.Procedure {
	if checked := p.checked[name]; checked != nil {
		return checked
	}
	return p.given[name]
}
