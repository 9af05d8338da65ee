package lint

import (
	"fmt"
	"strings"

	"github.com/mpigen/mpigen/ir"
)

var roles = map[ir.Direction]string{ir.In: "an input", ir.Out: "an output", ir.InOut: "an input and output"}

// strayEntries finds the entries that no syntax has a parameter for.
func strayEntries(page *ir.Page) []ir.Diagnostic {
	meant := map[*ir.Entry]ir.Param{}
	for _, p := range page.Procedures {
		for _, param := range p.Params {
			meant[param.Entry] = param
		}
	}
	var findings []ir.Diagnostic
	for _, e := range page.StrayEntries() {
		message := fmt.Sprintf("%s: %s is listed, but no syntax has such a parameter", page.Name, e.Name)
		if param := meant[e]; param.CType == "..." {
			continue
		} else if param.Name != "" {
			message += "; is " + param.Name + " meant?"
		}
		findings = append(findings, ir.Diagnostic{Pos: e.Pos, Message: message})
	}
	return findings
}

// lists checks each parameter's list, C type and intent against each other.
func (c *checker) lists() {
	f08 := c.Counterparts(c.F08)
	for i, p := range c.Params {
		var listed, intent ir.Direction
		if p.Entry != nil {
			listed = p.Entry.Direction
		} else if len(c.page.Entries) > 0 && p.Name != "" {
			c.report(p.Pos, "%s is in no parameter list", p.Name)
		}
		if f08[i] != nil {
			intent = f08[i].Intent
		}
		byValue := p.Depth() == 0 && !p.IsCallback() && p.CType != "..."
		switch {
		case byValue && listed == ir.Out && intent != ir.In, byValue && intent == ir.Out && listed != ir.In && listed != ir.InOut:
			c.fault(i, p.Pos, "%s is an output, but C takes it by value (%s)", label(p, i), p.CType)
		case listed == ir.In && (intent == ir.Out || intent == ir.InOut), listed == ir.Out && intent == ir.In,
			listed == ir.InOut && byValue && intent == ir.Out:
			// Blame the intent if the C type rules it out, and otherwise the list.
			pos := p.Entry.Pos
			if intent != ir.In && !p.Writable() {
				pos = f08[i].Pos
			}
			c.fault(i, pos, "%s is listed as %s, but Fortran 2008 marks it INTENT(%s)", label(p, i), roles[listed], strings.ToUpper(string(intent)))
		case listed == ir.InOut && byValue && !p.IsHandle():
			c.fault(i, p.Entry.Pos, "%s is listed as %s, but C takes it by value", label(p, i), roles[listed])
		case !p.Writable() && !byValue && (listed == ir.Out || intent == ir.Out):
			c.fault(i, p.Pos, "%s is an output, but its C type is %s", label(p, i), p.CType)
		case listed == ir.In && p.Direction != ir.In && (c.checked == nil || c.differsInDirection(i, listed)):
			c.fault(i, p.Entry.Pos, "%s is listed as an input, but the syntaxes show that it is written", label(p, i))
		}
	}
}

func label(p ir.Param, i int) string {
	if p.Name == "" {
		return fmt.Sprintf("parameter %d", i+1)
	}
	return p.Name
}
