// Package lint finds the mistakes in man pages: where a page contradicts itself,
// and where it contradicts a checked signature. docs/lint.md lists the findings.
package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/ir"
)

// Check returns the findings in pages, sorted by place. The checked procedures,
// by name, are taken to be right; there need be none.
func Check(pages []*ir.Page, checked map[string]*ir.Procedure) []ir.Diagnostic {
	var findings []ir.Diagnostic
	types := typeNames(checked)
	for _, page := range pages {
		findings = append(append(findings, page.Slips...), page.Faults...)
		findings = append(findings, strayEntries(page)...)
		seen := map[ir.Diagnostic]bool{}
		for _, p := range page.Procedures {
			c := checker{Procedure: p, page: page, checked: checked[p.Name], types: types, seen: seen}
			for _, check := range []func(){c.prototype, c.lists, c.fortranForms, c.standard} {
				check()
			}
			findings = append(findings, c.findings...)
		}
	}
	return ir.Sorted(findings)
}

// A checker examines one procedure.
type checker struct {
	*ir.Procedure
	page     *ir.Page
	checked  *ir.Procedure // nil if there is none
	types    []string
	findings []ir.Diagnostic
	// seen has the findings of the whole page, whose procedures share their lists.
	seen map[ir.Diagnostic]bool
	// faulted has the parameters whose C type or direction has a finding, since
	// one mistake fails several checks.
	faulted []int
}

func (c *checker) report(pos ir.Pos, format string, args ...any) {
	if d := (ir.Diagnostic{Pos: pos, Message: fmt.Sprintf(format, args...)}); !c.seen[d] {
		c.seen[d] = true
		d.Message = c.Name + ": " + d.Message
		c.findings = append(c.findings, d)
	}
}

// fault reports the first finding about parameter i.
func (c *checker) fault(i int, pos ir.Pos, format string, args ...any) {
	if !slices.Contains(c.faulted, i) {
		c.faulted = append(c.faulted, i)
		c.report(pos, format, args...)
	}
}

// prototype checks the C form alone.
func (c *checker) prototype() {
	for i, p := range c.Params {
		if meant := misspelled(p.Base(), c.types); meant != "" {
			c.fault(i, p.Pos, "C parameter %d has the unknown type %s; is %s meant?", i+1, p.Base(), meant)
		} else if p.Name == "" && p.CType != "..." {
			c.report(p.Pos, "C parameter %d (%s) has no name", i+1, p.CType)
		}
		if p.Name != "" && slices.ContainsFunc(c.Params[:i], func(q ir.Param) bool { return q.Name == p.Name }) {
			c.report(p.Pos, "two C parameters are named %s", p.Name)
		}
	}
}

// typeNames lists the MPI types that the checked procedures use.
func typeNames(checked map[string]*ir.Procedure) []string {
	names := []string{"MPI_Comm", "MPI_Datatype", "MPI_Info", "MPI_Request", "MPI_Status"}
	for _, p := range checked {
		for _, param := range p.Params {
			if strings.HasPrefix(param.CType, "MPI_") && !param.IsCallback() {
				names = append(names, param.Base())
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// misspelled returns the known type that name is a slip of the keyboard for: one
// letter off, or run together with its parameter's name. Any other unknown type
// may be a vendor's own.
func misspelled(name string, known []string) string {
	if !strings.HasPrefix(name, "MPI_") || slices.Contains(known, name) {
		return ""
	}
	for _, k := range known {
		a, b := strings.ToLower(name), strings.ToLower(k)
		if oneEditApart(a, b) || a == b+strings.TrimPrefix(b, "mpi_") {
			return k
		}
	}
	return ""
}

func oneEditApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	restA, restB := a[min(1, len(a)):], b[min(1, len(b)):]
	return restA == restB || restA == b || a == restB
}
