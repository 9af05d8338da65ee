package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/ir"
)

// New plans the bindings of procedures, and of the vendors' types and constants that their pages
// declare. checked holds the procedures that are known to be right, by name: one among them is
// bound by that signature and those facts, whatever its page says.
func New(procedures []*ir.Procedure, checked map[string]*ir.Procedure, declarations ...*ir.Declaration) *Plan {
	p := newPlanner(procedures, checked)
	p.declare(declarations)
	for _, page := range p.ordinaryForms(procedures) {
		p.add(page)
	}
	p.addBasics()
	links := p.links()
	for _, proc := range p.bound {
		forms := []*ir.Procedure{proc.Procedure}
		if proc.large != nil {
			p.Procedures = append(p.Procedures, proc.large)
		}
		if proc.twin != nil {
			forms = append(forms, proc.twin)
		}
		p.Procedures = append(p.Procedures, forms...)
		proc.binding.Doc = proc.doc(links, checked[proc.Name], p.siblingOf(proc.Procedure))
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
	types          *typeSet
	bound          []*procedure
	// taken maps each Go name to the MPI name that has it.
	taken map[string]string
}

func newPlanner(procedures []*ir.Procedure, checked map[string]*ir.Procedure) *planner {
	p := &planner{Plan: new(Plan), checked: checked, given: map[string]*ir.Procedure{}, types: standardTypes(), taken: map[string]string{}}
	for _, page := range procedures {
		p.given[page.Name] = page
	}
	return p
}

// add binds a procedure, or refuses it.
func (p *planner) add(page *ir.Procedure) {
	proc, err := p.bind(page)
	if err != nil {
		p.refuse(page.Pos, page.Name, err)
		return
	}
	p.bound = append(p.bound, proc)
}

func (p *planner) refuse(pos ir.Pos, name string, cause error) {
	p.Refusals = append(p.Refusals, ir.Diagnostic{Pos: pos, Message: fmt.Sprintf("%s is not bound: %v", name, cause)})
}

func (p *planner) warn(pos ir.Pos, format string, args ...any) {
	p.Warnings = append(p.Warnings, ir.Diagnostic{Pos: pos, Message: fmt.Sprintf(format, args...)})
}

// take gives a Go name to an MPI one.
func (p *planner) take(goName, mpiName string) error {
	if other := p.taken[goName]; other != "" {
		return fmt.Errorf("%s has its Go name, %s", other, goName)
	}
	p.taken[goName] = mpiName
	return nil
}

// ordinaryForms leaves out the _c and _x twins, which the ordinary form's binding covers.
func (p *planner) ordinaryForms(procedures []*ir.Procedure) (forms []*ir.Procedure) {
	for _, page := range procedures {
		p.compare(page)
		switch base := p.baseOf(page.Name); {
		case base == "":
			forms = append(forms, page)
		case p.given[base] == nil:
			p.given[base] = p.checked[base]
			forms = append(forms, p.checked[base])
		}
	}
	return forms
}

// baseOf returns the ordinary form of a twin, and "" for any other procedure. Only the standard has _x twins.
func (p *planner) baseOf(name string) string {
	if base, ok := strings.CutSuffix(name, "_c"); ok && p.known(base) != nil {
		return base
	}
	if base, ok := strings.CutSuffix(name, "_x"); ok && p.checked[name] != nil {
		return base
	}
	return ""
}

// known returns a procedure from the checked ones or else the pages.
func (p *planner) known(name string) *ir.Procedure {
	if checked := p.checked[name]; checked != nil {
		return checked
	}
	return p.given[name]
}

// generates reports whether a procedure has been bound in a package.
func (p *planner) generates(pkg string) bool {
	return slices.ContainsFunc(p.bound, func(proc *procedure) bool { return proc.pkg == pkg })
}
