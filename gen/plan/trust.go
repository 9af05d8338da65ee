package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/ir"
	"github.com/mpigen/mpigen/lint"
)

// compare warns of a page that contradicts the checked procedure.
func (p *planner) compare(page *ir.Procedure) {
	if checked := p.checked[page.Name]; checked != nil {
		if difference := lint.Contradiction(page, checked); difference != "" {
			p.warn(page.Pos, "%s: %s; it is bound by the checked signature", page.Name, difference)
		}
	}
}

// standardOf returns the checked procedure that a page describes, if there is one. A vendor's
// early form of a standard procedure is that procedure.
func (p *planner) standardOf(page *ir.Procedure) *ir.Procedure {
	if checked := p.checked[page.Name]; checked != nil {
		return checked
	}
	_, rest, _ := strings.Cut(page.Name, "_")
	if standard := p.checked["MPI_"+rest]; standard != nil && lint.SameSignature(page, standard) {
		return standard
	}
	return nil
}

// trusted returns the procedure to bind: the page's prose, and the signature and the facts of
// the checked one, if there is one. What the page leaves unsaid comes from there too.
func trusted(page, checked *ir.Procedure) *ir.Procedure {
	merged := *page
	if checked == nil || checked.Name != page.Name || checked.Fortran == nil && checked.F08 == nil {
		// Outside the standard, either Fortran form says all that the other would.
		merged.F08, merged.Fortran = cmp.Or(page.F08, page.Fortran), cmp.Or(page.Fortran, page.F08)
	} else {
		merged.Fortran, merged.F08 = renamedLike(checked.Fortran, page.Fortran), renamedLike(checked.F08, page.F08)
	}
	if checked == nil {
		return &merged
	}
	merged.Returns, merged.Facts, merged.Params = checked.Returns, checked.Facts, slices.Clone(checked.Params)
	if merged.Summary == "" || merged.Summary[0] == '[' {
		merged.Summary = checked.Summary
	}
	if merged.Description == nil {
		merged.Description = checked.Description
	}
	for i := 0; i < len(page.Params) && len(page.Params) == len(checked.Params); i++ {
		if name, stated := page.Params[i].Facts.Find(ir.GoName); stated {
			merged.Params[i].Facts = append(ir.Facts{name}, checked.Params[i].Facts...)
		}
		merged.Params[i].Doc = cmp.Or(page.Params[i].Doc, checked.Params[i].Doc)
	}
	return &merged
}

// renamedLike returns a checked Fortran form with the names that a page gives its arguments.
func renamedLike(checked, page *ir.Subroutine) *ir.Subroutine {
	if checked == nil || page == nil || len(page.Operands()) != len(checked.Operands()) {
		return checked
	}
	form := *checked
	form.Args = slices.Clone(checked.Args)
	for i, arg := range page.Operands() {
		if !slices.ContainsFunc(checked.Args, func(other ir.Arg) bool { return strings.EqualFold(other.Name, arg.Name) }) {
			form.Args[i].Name = arg.Name
		}
	}
	return &form
}

// pageNames returns what a page calls each parameter of the trusted procedure. A name that the
// checked signature has in another place is a slip, and would mislead.
func pageNames(page, proc *ir.Procedure) []string {
	names := make([]string, len(proc.Params))
	for i, param := range proc.Params {
		names[i] = param.Name
		if len(page.Params) == len(proc.Params) && page.Params[i].Name != "" && proc.Index(page.Params[i].Name) < 0 {
			names[i] = page.Params[i].Name
		}
	}
	return names
}
