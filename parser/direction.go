package parser

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/ir"
)

// direct gives each C parameter its direction and its entry's text.
func direct(page *ir.Page) {
	// A page's procedures share the lists, so a name may stand in each of them.
	lists := map[string]map[ir.Direction]ir.Entry{}
	for _, e := range page.Entries {
		name := strings.ToLower(e.Name)
		if lists[name] == nil {
			lists[name] = map[ir.Direction]ir.Entry{}
		}
		if _, ok := lists[name][e.Direction]; !ok {
			lists[name][e.Direction] = e
		}
	}
	for _, p := range page.Procedures {
		f08, fortran := p.Counterparts(p.F08), p.Counterparts(p.Fortran)
		for i := range p.Params {
			param := &p.Params[i]
			listed := lists[strings.ToLower(param.Name)]
			var intent ir.Direction
			for _, arg := range []*ir.Arg{f08[i], fortran[i]} {
				if arg == nil {
					continue
				}
				if intent = cmp.Or(intent, arg.Intent); listed == nil {
					listed = lists[strings.ToLower(arg.Name)]
				}
			}
			param.Direction = direction(*param, listed, intent)
			if param.Direction == ir.In && intent == "" && showsWriting(p, *param, f08[i], fortran[i]) {
				param.Direction = ir.InOut
			}
			for _, d := range []ir.Direction{param.Direction, ir.InOut, ir.Out, ir.In, ""} {
				param.Doc = cmp.Or(param.Doc, listed[d].Doc)
			}
		}
	}
}

// direction weighs the three things that a page says about a parameter: its C
// type, the lists that it stands in, and its Fortran intent.
func direction(param ir.Param, listed map[ir.Direction]ir.Entry, intent ir.Direction) ir.Direction {
	_, in := listed[ir.In]
	_, out := listed[ir.Out]
	_, inout := listed[ir.InOut]
	if !param.Writable() {
		// The object behind a handle can change, though the handle is passed by value.
		switch {
		case in || param.Depth() > 0 || param.IsCallback():
		case inout && isHandle(param):
			return ir.InOut
		case out && intent != ir.In:
			return ir.Out
		}
		return ir.In
	}
	switch {
	case len(listed) > 1 && intent != "":
		return intent
	case inout || intent == ir.InOut || in && out:
		return ir.InOut
	case out || intent == ir.Out:
		return ir.Out
	case in || intent == ir.In:
		return ir.In
	}
	return ir.InOut // nothing is said, and C allows both
}

// showsWriting reports whether the syntaxes show that a parameter without an
// intent is written, whatever the lists say.
func showsWriting(p *ir.Procedure, param ir.Param, f08, fortran *ir.Arg) bool {
	switch {
	case !param.Writable() || strings.Contains(param.CType, "[") || param.CType == "char*":
		return false
	case param.Base() == "void":
		// Fortran 2008 gives INTENT(IN) to every typed buffer that is only read.
		typed := slices.ContainsFunc(p.Params, func(q ir.Param) bool { return q.CType == "MPI_Datatype" })
		return typed && f08 != nil && f08.Type == "TYPE(*)"
	case fortran == nil:
		return p.Fortran != nil && len(p.Params) > len(p.Fortran.Operands())
	}
	// C would pass a scalar by value if it only read it.
	return param.Depth() == 1 && fortran.Type != "" && fortran.Dims == ""
}

func isHandle(param ir.Param) bool {
	switch param.CType {
	case "MPI_Aint", "MPI_Count", "MPI_Offset", "MPI_Fint":
		return false
	}
	return strings.Contains(param.CType, "MPI")
}
