package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/gen/rules"
	"github.com/mpigen/mpigen/ir"
)

// typed plans the procedure's function in the typed API. wide is its _x twin, if it has one.
func (p *procedure) typed(wide *ir.Procedure) *Binding {
	b := &Binding{Descriptor: p.describe(), Invoke: "c.Invoke()", Why: p.explain(), Func: Func{
		Package: p.pkg, Chapter: cmp.Or(p.Facts.Get(ir.Chapter), "procedures"), Name: exported(strings.TrimPrefix(p.stem, "t_")), Covers: []string{p.Name},
	}}
	b.Collective, b.Local, b.Persistent = b.Descriptor.Collective, b.Descriptor.Local, b.Descriptor.Persistent
	// Every library has the _x twins, so they come last and win.
	for _, twin := range []*ir.Procedure{p.large, wide} {
		if twin != nil {
			b.Covers, b.Descriptor.Large = append(b.Covers, twin.Name), twin.Name
		}
	}
	s := p.typedScope()
	p.marshal(b, s)
	for _, u := range p.uses {
		for _, v := range u.In {
			b.Params = append(b.Params, Var{string(p.expand(u, v.Name, s)), p.expand(u, v.Type, s)})
		}
		for _, v := range u.Out {
			b.Results = append(b.Results, Var{string(p.expand(u, v.Name, s)), p.expand(u, v.Type, s)})
		}
		b.TypeParams = append(b.TypeParams, u.TypeParams...)
	}
	if !slices.ContainsFunc(p.uses, func(u rules.Use) bool { return u.Infallible }) {
		b.Results = append(b.Results, Var{"err", "error"})
	}
	if p.isMethod() {
		i := slices.IndexFunc(b.Params, func(v Var) bool { return v.Name == s.on })
		receiver := b.Params[i]
		b.Receiver, b.Name, b.Params = &receiver, exported(p.method), slices.Delete(b.Params, i, i+1)
	}
	return b
}

// isMethod reports whether the function is a method. Extensions cannot add methods to the handles.
func (p *procedure) isMethod() bool {
	return p.pkg != Extension && p.method != "" && slices.ContainsFunc(p.uses, func(u rules.Use) bool {
		return slices.Contains(u.Takes, p.receiver) && len(u.In) > 0
	})
}

// typedScope names the parameters: as the page does, or as a fact says that they read better.
// All the methods of a type have one name for their receiver.
func (p *procedure) typedScope() scope {
	names := slices.Clone(p.names)
	for i, param := range p.Params {
		if name := param.Facts.Get(ir.GoName); name != "" && names[i] == param.Name {
			names[i] = name
		}
	}
	var taken []string
	for _, u := range p.uses {
		for _, v := range slices.Concat(u.In, u.Out) {
			taken = append(taken, v.Name)
		}
	}
	if p.isMethod() {
		taken, names[p.receiver] = append(taken, ReceiverName(p.params[p.receiver].Base)), ""
	}
	s := scope{params: locals(names, taken)}
	if p.isMethod() {
		s.params[p.receiver] = taken[len(taken)-1]
	}
	if p.receiver >= 0 {
		s.on = s.params[p.receiver]
	}
	return s
}

// runTimeTypes gives the run time's type that a type of the API is defined from.
var runTimeTypes = map[string]string{"api.Buffer": "libmpi.Buffer", "api.Memory": "onesided.Memory"}

// marshal plans the body. The receiver comes first, since other arguments are checked against it.
func (p *procedure) marshal(b *Binding, s scope) {
	s.params = slices.Clone(s.params)
	for _, u := range p.uses {
		for _, v := range u.In {
			if runTimeType := runTimeTypes[v.Type]; runTimeType != "" {
				i := slices.Index(s.params, string(p.expand(u, v.Name, s)))
				s.params[i] = runTimeType + "(" + s.params[i] + ")"
			}
		}
	}
	uses := slices.Clone(p.uses)
	if i := slices.IndexFunc(uses, func(u rules.Use) bool { return slices.Contains(u.Takes, p.receiver) }); i > 0 {
		uses = slices.Insert(slices.Delete(uses, i, i+1), 0, p.uses[i])
	}
	keepsResults := slices.ContainsFunc(p.Params, func(param ir.Param) bool { return param.Facts.Get(ir.AfterError) != "" })
	calls := map[bool]Code{}
	for _, u := range uses {
		b.Put = append(b.Put, p.statements(u, u.Put, s)...)
		if keepsResults && p.validAfterError(u) {
			b.GetEvenIfFailed = append(b.GetEvenIfFailed, p.statements(u, u.Get, s)...)
		} else {
			b.Get = append(b.Get, p.statements(u, u.Get, s)...)
		}
		if u.Invoke != "" {
			calls[u.Exception != nil] = p.expand(u, u.Invoke, s)
		}
		b.Direct = cmp.Or(b.Direct, p.expand(u, u.Direct, s))
	}
	b.Invoke = cmp.Or(calls[true], calls[false], b.Invoke)
}

// validAfterError reports whether a use gives no result that a failure makes meaningless.
func (p *procedure) validAfterError(u rules.Use) bool {
	valid := func(i int) bool { return p.params[i].Facts.Get(ir.AfterError) != "" }
	spoilt := func(i int) bool { return p.params[i].Direction != ir.In && !valid(i) }
	return len(u.Out) == 0 || slices.ContainsFunc(u.Takes, valid) && !slices.ContainsFunc(u.Takes, spoilt)
}

func (p *procedure) statements(u rules.Use, code string, s scope) (lines []Code) {
	for line := range strings.Lines(code) {
		lines = append(lines, p.expand(u, strings.TrimSpace(line), s))
	}
	return lines
}

// qualifiedName is the name within the package: Win.GetAttr.
func (f *Func) qualifiedName() string {
	if f.Receiver == nil {
		return f.Name
	}
	_, receiver, _ := strings.Cut(string(f.Receiver.Type), ".")
	return receiver + "." + f.Name
}

// FullName is the name by which other packages know the function: mpi.Win.GetAttr.
func (f *Func) FullName() string { return f.Package + "." + f.qualifiedName() }
