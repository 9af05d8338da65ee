package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/gen/rules"
	"github.com/mpigen/mpigen/ir"
)

// wrap plans the Fortran-style forms of form, which is proc or its _x twin.
func (p *planner) wrap(proc *procedure, form *ir.Procedure) {
	for _, style := range []struct {
		pkg, name string
		form      *ir.Subroutine
	}{{Fortran, strings.ToUpper(form.Name), form.Fortran}, {F08, form.Name, form.F08}} {
		if style.form == nil {
			continue
		}
		w := &Wrapper{Func: Func{Package: style.pkg, Chapter: proc.binding.Chapter, Name: style.name, Covers: []string{form.Name}}}
		w.Collective, w.Local, w.Persistent = proc.binding.Collective, proc.binding.Local, proc.binding.Persistent
		if err := proc.wrapper(w, style.form); err != nil {
			p.warn(style.form.Pos, "%s is left out of %s: %v", form.Name, style.pkg, err)
			continue
		}
		w.Doc = wrapperDoc(w, form, proc.binding)
		p.Wrappers = append(p.Wrappers, w)
	}
}

func (p *procedure) wrapper(w *Wrapper, form *ir.Subroutine) error {
	if slices.ContainsFunc(p.params, func(s rules.Param) bool { return strings.ContainsAny(s.Classes, "VS") }) {
		return errors.New("it takes a vendor's type, which has no form in Fortran's style")
	}
	if result := p.Facts.Get(ir.Result); p.pkg == Extension && result != "error" {
		return errors.New("it returns no error code")
	}
	s, err := p.declare(w, form)
	if err != nil {
		return err
	}
	typed := p.typedScope()
	var args []string
	var receiver Code
	for _, u := range p.uses {
		s.results = nil
		for _, v := range u.Out {
			name := "_"
			if stores(u, len(s.results)) {
				name = string(p.expand(u, v.Name, typed))
				name = "got" + strings.ToUpper(name[:1]) + name[1:]
			}
			s.results = append(s.results, name)
		}
		w.Got = append(w.Got, s.results...)
		for _, v := range u.In {
			arg := p.expand(u, v.Fortran, s)
			if runTimeTypes[v.Type] != "" {
				arg = p.expand(u, v.Type, s) + "(" + arg + ")"
			}
			if p.binding.Receiver != nil && string(p.expand(u, v.Name, typed)) == p.binding.Receiver.Name {
				receiver = arg
			} else {
				args = append(args, string(arg))
			}
		}
		p.addFortran(w, u, s)
	}
	callee := p.binding.FullName()
	if receiver != "" {
		callee = string(receiver) + "." + p.binding.Name
	}
	w.Call = cmp.Or(w.Call, Code(callee+"("+strings.Join(args, ", ")+")"))
	if w.Stages = strings.Contains(string(w.Call), "&staging"); w.Stages {
		p.finishStaging(w, s)
	}
	p.finish(w, form)
	return nil
}

// finishStaging says when the copies of variables are stored: once the library is done with the buffers.
func (p *procedure) finishStaging(w *Wrapper, s scope) {
	with := func(name ir.FactName, value string) int {
		return slices.IndexFunc(p.params, func(param rules.Param) bool { return param.Facts.Get(name) == value })
	}
	switch {
	case p.MakesRequest():
		request := slices.IndexFunc(p.binding.Results, func(v Var) bool { return v.Type == Typed+".Request" })
		w.OnSuccess = append(w.OnSuccess, Code("staging.FinishWith(libmpi.Handle("+w.Got[request]+"))"))
	case with(ir.Kept, "epoch") >= 0:
		target := s.params[with(ir.Kind, "destination")]
		w.OnSuccess = append(w.OnSuccess, Code("staging.FinishWithEpoch(fortran.Handle(libmpi.KindWin, "+s.on+"), "+target+")"))
	case with(ir.Kept, "split") >= 0:
		w.OnSuccess = append(w.OnSuccess, Code("staging.FinishWithSplit(fortran.Handle(libmpi.KindFile, "+s.on+"))"))
	default:
		w.Always = append(w.Always, "staging.Finish()")
	}
}

// stores reports whether the Fortran-style code of a rule uses one of its results.
func stores(r rules.Use, result int) bool {
	name := fmt.Sprint("#", result)
	return strings.Contains(r.Always, name) || slices.ContainsFunc(r.Out, func(v rules.Value) bool { return strings.Contains(v.Fortran, name) })
}

func (p *procedure) addFortran(w *Wrapper, u rules.Use, s scope) {
	on := "libmpi.Handle{}"
	if p.receiver >= 0 && isHandle(p.params[p.receiver]) && p.params[p.receiver].Suffix == "" {
		on = fmt.Sprintf("fortran.Handle(libmpi.Kind%s, %s)", p.params[p.receiver].Base, s.on)
	}
	for _, need := range u.Need {
		w.Checks = append(w.Checks, Code(fmt.Sprintf("fortran.Enough(%q, %s, %s)", w.Covers[0], on, p.expand(u, need, s))))
	}
	for _, v := range u.Out {
		if p.validAfterError(u) {
			w.Always = append(w.Always, p.statements(u, v.Fortran, s)...)
		} else {
			w.OnSuccess = append(w.OnSuccess, p.statements(u, v.Fortran, s)...)
		}
	}
	w.Always = append(w.Always, p.statements(u, u.Always, s)...)
	if u.FortranCall != "" {
		w.Call = p.expand(u, u.FortranCall, s)
	}
}

// finish settles what becomes of the error.
func (p *procedure) finish(w *Wrapper, form *ir.Subroutine) {
	results := p.binding.Results
	if fails := len(results) > 0 && results[len(results)-1].Type == "error"; !fails && !hasIerror(form) {
		w.Got, w.OnSuccess, w.Results = nil, nil, []Var{{Type: results[0].Type}}
		return
	}
	w.Got, w.Report = append(w.Got, "err"), "fortran.Report(err)"
	switch {
	case !hasIerror(form):
	case w.Package == F08:
		w.Params, w.Report = append(w.Params, Var{"ierror", "...*int"}), "fortran.Report(err, ierror...)"
	default:
		w.Params, w.Report = append(w.Params, Var{"ierror", "*int"}), "fortran.Report(err, ierror)"
	}
}

// declare gives the wrapper its parameters. They have Fortran's names, and match C's by position.
func (p *procedure) declare(w *Wrapper, form *ir.Subroutine) (scope, error) {
	types := make([]string, len(p.params))
	for _, u := range p.uses {
		given := strings.Split(u.FortranTypes, ", ")
		for k, position := range u.Takes {
			if types[position] = fortranType(p.params[position]); k < len(given) && given[k] != "" {
				types[position] = string(p.expand(u, given[k], scope{}))
			}
		}
		w.TypeParams = append(w.TypeParams, u.TypeParams...)
	}
	var names []string
	for _, arg := range form.Operands() {
		names = append(names, arg.Name)
	}
	names = locals(names, nil)
	if want := len(slices.DeleteFunc(slices.Clone(types), func(t string) bool { return t == "-" })); want != len(names) {
		return scope{}, fmt.Errorf("it has %d arguments where C has %d", len(names), want)
	}
	s := scope{params: make([]string, len(types))}
	for i, t := range types {
		if t == "-" {
			continue
		}
		s.params[i], names = names[0], names[1:]
		if t == "choice" {
			t = exported(s.params[i])
			w.TypeParams = append(w.TypeParams, t)
		}
		w.Params = append(w.Params, Var{s.params[i], styled(t, w.Package)})
	}
	if p.receiver >= 0 {
		s.on = s.params[p.receiver]
	}
	return s, nil
}

// fortranType is the Fortran-style type that follows from a C one. A handle or status is in braces.
func fortranType(s rules.Param) string {
	switch s.Base {
	case "void":
		return "choice"
	case "char":
		if s.Direction == ir.In {
			return "string"
		}
		return "*string"
	}
	t := s.Base
	if t == "wide" || t == "length" || strings.Contains(s.Classes, "K") {
		t = "int"
	} else if isHandle(s) || t == "Status" {
		t = "{" + t + "}"
	}
	return s.Suffix + t
}

// styled spells a Fortran-style type for one of the two packages.
func styled(t, pkg string) Code {
	before, rest, braced := strings.Cut(t, "{")
	name, after, _ := strings.Cut(rest, "}")
	switch {
	case !braced:
		return Code(t)
	case pkg == F08:
		name = "MPI_" + name
	case name != "Status":
		name = "int"
	}
	return Code(before + name + after)
}

func hasIerror(form *ir.Subroutine) bool { return len(form.Operands()) < len(form.Args) }
