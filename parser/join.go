package parser

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/ir"
	"github.com/mpigen/mpigen/parser/internal/syntax"
)

// A joiner gathers each procedure's forms in the several languages.
type joiner struct {
	procedures []*ir.Procedure
	byName     map[string]*ir.Procedure // in lower case
	listed     map[string]string
	slips      []ir.Diagnostic
}

func join(found *syntax.Declarations, summaries []syntax.Summary) ([]*ir.Procedure, []ir.Diagnostic) {
	j := joiner{byName: map[string]*ir.Procedure{}, listed: listedNames(summaries), slips: found.Slips}
	for _, p := range found.C {
		if j.byName[strings.ToLower(p.Name)] != nil {
			j.slips = append(j.slips, ir.Diagnostic{Pos: p.Pos, Message: fmt.Sprintf("%s: the C prototype is given twice", p.Name)})
			continue
		}
		p.Syntaxes = []ir.Syntax{ir.C}
		j.add(p)
	}
	j.attach(found.Fortran, ir.Fortran, len(found.C) == 0)
	j.attach(found.F08, ir.F08, len(found.C) == 0)
	for _, m := range found.CXX {
		if p := j.owner(m); p != nil {
			if p.CXX = append(p.CXX, m); !p.Has(ir.CXX) {
				p.Syntaxes = append(p.Syntaxes, ir.CXX)
			}
		}
	}
	for _, s := range summaries {
		for _, name := range s.Names {
			if j.byName[strings.ToLower(name)] == nil && syntax.IsMPIName(name) {
				j.slips = append(j.slips, ir.Diagnostic{Pos: s.Pos, Message: name + ": NAME lists it, but no syntax declares it"})
			}
		}
	}
	return j.procedures, j.slips
}

func (j *joiner) add(p *ir.Procedure) {
	j.procedures, j.byName[strings.ToLower(p.Name)] = append(j.procedures, p), p
}

// attach gives each Fortran form to the procedure of its name, and a second one
// of that name to the large-count form. What is left is a procedure that only
// Fortran has, or else a misnamed form of a procedure that lacks one.
func (j *joiner) attach(forms []*ir.Subroutine, language ir.Syntax, fortranOnly bool) {
	give := func(p *ir.Procedure, form *ir.Subroutine) bool {
		if p == nil || p.Has(language) {
			return false
		}
		if p.Syntaxes = append(p.Syntaxes, language); language == ir.Fortran {
			p.Fortran = form
		} else {
			p.F08 = form
		}
		if !p.Has(ir.C) && p.Name == strings.ToUpper(p.Name) && strings.EqualFold(p.Name, form.Name) {
			p.Name = form.Name // Fortran 2008 keeps the standard's capitals
		}
		return true
	}
	var left []*ir.Subroutine
	for _, form := range forms {
		name := strings.ToLower(form.Name)
		if !give(j.byName[name], form) && (language != ir.F08 || !give(j.byName[name+"_c"], form)) {
			left = append(left, form)
		}
	}
	for _, form := range left {
		name := strings.ToLower(form.Name)
		if j.byName[name] == nil && (fortranOnly || j.listed[name] != "") {
			p := &ir.Procedure{Name: form.Name, Pos: form.Pos, Params: []ir.Param{}}
			if j.listed[name] != "" {
				p.Name = j.listed[name]
			}
			j.add(p)
			give(p, form)
			continue
		}
		for _, p := range j.procedures {
			fits := len(p.Params) == len(form.Operands()) || len(forms) == 1 && len(j.procedures) == 1
			if fits && !strings.HasSuffix(p.Name, "_c") && give(p, form) {
				break
			}
		}
	}
}

// owner finds the procedure of a C++ method, whose name often differs:
// MPI::Comm::Get_rank is MPI_Comm_rank.
func (j *joiner) owner(m ir.Method) *ir.Procedure {
	if len(j.procedures) == 0 {
		return nil
	}
	scopes := strings.Split(strings.ToLower(m.Name), "::")
	suffix := "_" + strings.TrimPrefix(scopes[len(scopes)-1], "get_")
	i := slices.IndexFunc(j.procedures, func(p *ir.Procedure) bool {
		return strings.EqualFold(p.Name[max(len(p.Name)-len(suffix), 0):], suffix)
	})
	return j.procedures[max(i, 0)]
}
