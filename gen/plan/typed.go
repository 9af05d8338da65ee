package plan

import (
	"slices"
	"strings"

	"github.com/mpigen/mpigen/ir"
)

// typed plans the procedure's function in the typed API. wide is its _x twin, if it has one.
func (p *procedure) typed(wide *ir.Procedure) *Binding {
	b := &Binding{
		Func:   Func{Package: p.pkg, Chapter: chapterOf(p.stem), Name: exported(strings.TrimPrefix(p.stem, "t_")), Covers: []string{p.Name}},
		Symbol: &Symbol{Var: "proc" + exported(p.stem), Name: p.Name, Async: p.makesRequest()},
		Invoke: "c.Invoke()",
	}
	// Every library has the _x twins, so they come last and win.
	for _, twin := range []*ir.Procedure{p.large, wide} {
		if twin != nil {
			b.Covers, b.Symbol.Large = append(b.Covers, twin.Name), twin.Name
		}
	}
	s := p.typedScope()
	fails := true
	for _, u := range p.inCallOrder() {
		b.add(p, u, s)
		fails = fails && !u.infallible
	}
	for _, u := range p.uses {
		for _, v := range u.in {
			b.Params = append(b.Params, Var{string(p.expand(u, v.name, s)), p.expand(u, v.goType, s)})
		}
		for _, v := range u.out {
			b.Results = append(b.Results, Var{string(p.expand(u, v.name, s)), p.expand(u, v.goType, s)})
		}
	}
	if fails {
		b.Results = append(b.Results, Var{"err", "error"})
	}
	if i := slices.IndexFunc(b.Params, func(v Var) bool { return v.Name == s.on }); i >= 0 && p.pkg != Extension {
		receiver := b.Params[i]
		b.Receiver, b.Name, b.Params = &receiver, exported(p.method), slices.Delete(b.Params, i, i+1)
	}
	if b.Direct != "" && !strings.Contains(string(b.Direct), b.Symbol.Var) {
		b.Symbol = nil
	}
	return b
}

func (p *procedure) typedScope() scope {
	names := make([]string, len(p.shapes))
	for i, s := range p.shapes {
		names[i] = s.name
	}
	s := scope{params: locals(names)}
	if p.receiver >= 0 {
		s.on = s.params[p.receiver]
	}
	return s
}

// inCallOrder puts the receiver first, since other arguments are checked against
// it, and the additions to the whole procedure last.
func (p *procedure) inCallOrder() []use {
	rank := func(u use) int {
		switch {
		case u.patterns == nil:
			return 2
		case slices.Contains(u.positions(), p.receiver):
			return 0
		}
		return 1
	}
	return slices.SortedStableFunc(slices.Values(p.uses), func(a, b use) int { return rank(a) - rank(b) })
}

func (b *Binding) add(p *procedure, u use, s scope) {
	statements := func(to *[]Code, code string) {
		for line := range strings.Lines(code) {
			*to = append(*to, p.expand(u, strings.TrimSpace(line), s))
		}
	}
	expression := func(to *Code, code string) {
		if code != "" {
			*to = p.expand(u, strings.ReplaceAll(code, "$proc", b.Symbol.Var), s)
		}
	}
	statements(&b.Put, u.put)
	statements(&b.Get, u.get)
	expression(&b.Invoke, u.invoke)
	expression(&b.Direct, u.direct)
	expression(&b.Symbol.When, u.when)
	b.Symbol.Async = b.Symbol.Async || u.async
	b.TypeParams = append(b.TypeParams, u.typeParams...)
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
