package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/ir"
)

// links maps the MPI names of procedures and constants to their full Go names.
type links map[string]string

func (p *planner) links() links {
	l := links{"MPI_IN_PLACE": "mpi.InPlace", "MPI_BUFFER_AUTOMATIC": "mpi.BufferAutomatic"}
	for _, k := range Constants() {
		l[k.Name] = k.Package + "." + k.GoName
	}
	for goName, name := range p.taken {
		if l[name] == "" || len(goName) < len(l[name]) { // a handle type has its null's name too
			l[name] = goName
		}
	}
	bound := p.bound
	if !p.generates(Typed) {
		// Extensions alone are used with this module's own bindings.
		standard := newPlanner(nil, p.checked)
		for name, page := range p.checked {
			if pkg, _ := split(name); pkg == Typed && standard.baseOf(name) == "" {
				standard.add(page)
			}
		}
		bound = append(standard.bound, bound...)
	}
	for _, proc := range bound {
		for _, name := range proc.binding.Covers {
			l[name] = proc.binding.FullName()
		}
	}
	return l
}

var (
	mpiName = regexp.MustCompile(`\b[A-Z]*MPI[A-Z]*_\w+`)
	// cName matches a name that is surely C's, and no word.
	cName = regexp.MustCompile(`\b[a-z]+(_[a-z0-9]+)+\b`)
)

// apply turns the MPI names in a text into doc links, as seen from a function.
func (l links) apply(text string, from *Func) string {
	if !strings.Contains(text, "MPI") {
		return text
	}
	return mpiName.ReplaceAllStringFunc(text, func(name string) string {
		switch target := l[name]; target {
		case "":
			return name
		case from.FullName():
			return from.Name
		default:
			return "[" + strings.TrimPrefix(target, from.Package+".") + "]"
		}
	})
}

// siblingOf returns a test for the names of the procedures that share a page with proc.
func (p *planner) siblingOf(proc *ir.Procedure) func(name string) bool {
	return func(name string) bool {
		shares := func(all map[string]*ir.Procedure) bool {
			return all[name] != nil && all[proc.Name] != nil && all[name].Pos.File == all[proc.Name].Pos.File
		}
		ours := p.checked[proc.Name] != nil && slices.Equal(proc.Description, p.checked[proc.Name].Description)
		return shares(p.given) || ours && shares(p.checked)
	}
}

// An entry is what a page says of one of its procedures.
type entry struct {
	summary, deprecation string
	paragraphs           []string
}

// entryOf leaves out the paragraphs that start with the name of another procedure of the page,
// unless that would leave none.
func entryOf(p *ir.Procedure, siblings func(name string) bool) entry {
	e := entry{summary: strings.TrimRight(p.Summary, ". ")}
	if strings.HasPrefix(e.summary, "[") { // a blank that the page's authors did not fill in
		e.summary = ""
	}
	for _, paragraph := range p.Description {
		subject := ""
		if first, _, _ := strings.Cut(paragraph, " "); strings.Index(first, mpiName.FindString(first)) == 0 {
			subject = mpiName.FindString(first)
		}
		advice, deprecated := strings.CutPrefix(paragraph, p.Name+" is deprecated: ")
		switch {
		case deprecated && advice != "":
			e.deprecation = "Deprecated: " + strings.ToUpper(advice[:1]) + advice[1:]
		case subject == "" || subject == p.Name || !siblings(subject):
			e.paragraphs = append(e.paragraphs, paragraph)
		}
	}
	if e.paragraphs == nil && e.deprecation == "" {
		e.paragraphs = p.Description
	}
	return e
}

// opening is the first sentence of a doc comment, which starts with the Go name.
func (e entry) opening(name string) string {
	if e.summary[0] >= 'a' && e.summary[0] <= 'z' {
		return fmt.Sprintf("%s %s.", name, e.summary)
	}
	return fmt.Sprintf("%s: %s.", name, e.summary)
}

func (p *procedure) doc(l links, checked *ir.Procedure, siblings func(name string) bool) (doc []Paragraph) {
	b, e := p.binding, entryOf(p.Procedure, siblings)
	names, goNames := p.typedScope().params, map[string]string{}
	for i, name := range p.names {
		goNames[name] = names[i]
	}
	say := func(style Style, texts ...string) {
		for _, text := range texts {
			if strings.Contains(text, "_") {
				text = cName.ReplaceAllStringFunc(text, func(name string) string {
					if b.Has(goNames[name]) {
						return goNames[name]
					}
					return name
				})
			}
			doc = append(doc, Paragraph{style, l.apply(text, &b.Func)})
		}
	}
	is := "This is " + p.Name
	if len(b.Covers) > 1 {
		is += ", and for large counts " + strings.Join(b.Covers[1:], " and ")
	}
	if e.summary == "" {
		doc = append(doc, Paragraph{Text: b.Name + strings.TrimPrefix(is, "This") + "."})
	} else {
		say(Prose, e.opening(b.Name))
	}
	say(Prose, e.paragraphs...)
	for i, param := range p.Params {
		// Our own pages say of a receiver only what its type does.
		obvious := b.Receiver != nil && i == p.receiver && checked != nil && param.Doc == checked.Params[i].Doc
		if param.Doc != "" && b.Has(names[i]) && !obvious {
			say(Item, names[i]+": "+param.Doc)
		}
	}
	if e.summary != "" {
		doc = append(doc, Paragraph{Text: is + "."})
	}
	if e.deprecation != "" {
		say(Prose, e.deprecation)
	}
	if p.Errors != nil {
		say(Heading, "Errors")
		say(Prose, p.Errors...)
	}
	return doc
}

// Has reports whether the function has a receiver, a parameter or a result of a name.
func (f *Func) Has(name string) bool {
	named := func(v Var) bool { return v.Name == name }
	return f.Receiver != nil && named(*f.Receiver) || slices.ContainsFunc(f.Params, named) || slices.ContainsFunc(f.Results, named)
}

func wrapperDoc(w *Wrapper, form *ir.Procedure, b *Binding) []Paragraph {
	e := entryOf(form, func(string) bool { return true })
	if e.summary == "" {
		return []Paragraph{{Text: fmt.Sprintf("%s is [%s] in Fortran's style.", w.Name, b.FullName())}}
	}
	doc := []Paragraph{{Text: e.opening(w.Name)}, {Text: fmt.Sprintf("It is [%s] in Fortran's style.", b.FullName())}}
	if e.deprecation != "" {
		doc = append(doc, Paragraph{Text: e.deprecation})
	}
	return doc
}
