package parser

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/ir"
)

// mentions are the entries of one name. A page's procedures share the lists,
// so a name may stand in each of them.
type mentions map[ir.Direction]*ir.Entry

// direct gives each C parameter its direction and its entry.
func direct(page *ir.Page) {
	lists := map[string]mentions{}
	for i, e := range slices.Backward(page.Entries) {
		name := strings.ToLower(e.Name)
		if lists[name] == nil {
			lists[name] = mentions{}
		}
		lists[name][e.Direction] = &page.Entries[i]
	}
	strays := page.StrayEntries()
	for _, p := range page.Procedures {
		f08, fortran := p.Counterparts(p.F08), p.Counterparts(p.Fortran)
		listed, intents := make([]mentions, len(p.Params)), make([]ir.Direction, len(p.Params))
		var unlisted []int
		for i, param := range p.Params {
			listed[i] = lists[strings.ToLower(param.Name)]
			for _, arg := range []*ir.Arg{f08[i], fortran[i]} {
				if arg != nil && listed[i] == nil {
					listed[i] = lists[strings.ToLower(arg.Name)]
				}
				if arg != nil {
					intents[i] = cmp.Or(intents[i], arg.Intent)
				}
			}
			if listed[i] == nil {
				unlisted = append(unlisted, i)
			}
		}
		if len(unlisted) == 1 && len(strays) == 1 && misnames(strays[0], p.Params[unlisted[0]], intents[unlisted[0]]) {
			listed[unlisted[0]] = mentions{strays[0].Direction: strays[0]}
		}
		for i := range p.Params {
			param := &p.Params[i]
			param.Direction = direction(*param, listed[i], intents[i])
			if param.Direction == ir.In && intents[i] == "" && showsWriting(p, *param, f08[i], fortran[i]) {
				param.Direction = ir.InOut
			}
			if param.Entry = cmp.Or(listed[i][param.Direction], listed[i][ir.InOut], listed[i][ir.Out], listed[i][ir.In], listed[i][""]); param.Entry != nil {
				param.Doc = param.Entry.Doc
			}
		}
	}
}

// misnames reports whether the one entry without a parameter is meant for the
// one parameter without an entry: the names are alike, or the directions are.
func misnames(e *ir.Entry, param ir.Param, intent ir.Direction) bool {
	a, b := strings.ToLower(e.Name), strings.ToLower(param.Name)
	if !param.Writable() {
		intent = ir.In
	}
	return b != "" && (strings.Contains(a, b) || strings.Contains(b, a)) || intent != "" && e.Direction == intent
}

// direction weighs the three things that a page says about a parameter: its C
// type, the lists that it stands in, and its Fortran intent.
func direction(param ir.Param, listed mentions, intent ir.Direction) ir.Direction {
	_, in := listed[ir.In]
	_, out := listed[ir.Out]
	_, inout := listed[ir.InOut]
	if !param.Writable() {
		// The object behind a handle can change, though the handle is passed by value.
		switch {
		case in || param.Depth() > 0 || param.IsCallback():
		case inout && param.IsHandle():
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
