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

func linksFor(bound []*procedure) links {
	l := links{"MPI_IN_PLACE": "mpi.InPlace", "MPI_BUFFER_AUTOMATIC": "mpi.BufferAutomatic"}
	for _, k := range Constants() {
		l[k.Name] = k.Package + "." + k.GoName
	}
	for _, p := range bound {
		for _, name := range p.binding.Covers {
			l[name] = p.binding.FullName()
		}
	}
	return l
}

// addStandard links to this module's own bindings, which extensions alone are used with.
func (l links) addStandard(checked map[string]*ir.Procedure) {
	p := newPlanner(nil, checked)
	for name, page := range checked {
		if proc, err := p.bind(page); err == nil && !strings.HasSuffix(name, "_c") && !strings.HasSuffix(name, "_x") {
			l[name] = proc.binding.FullName()
		}
	}
}

var mpiName = regexp.MustCompile(`\b[A-Z]*MPI[A-Z]*_\w+`)

// apply turns the MPI names in a text into doc links, as seen from a function.
func (l links) apply(text string, from *Func) string {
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

// An entry is what a page says of one of its procedures.
type entry struct {
	summary, deprecation string
	paragraphs           []string
}

// entryOf leaves out the paragraphs that start with the name of another procedure of the page.
func entryOf(p *ir.Procedure, siblings func(name string) bool) entry {
	e := entry{summary: strings.TrimRight(p.Summary, ". ")}
	for _, paragraph := range p.Description {
		subject := mpiName.FindStringIndex(paragraph)
		advice, deprecated := strings.CutPrefix(paragraph, p.Name+" is deprecated: ")
		switch {
		case deprecated && advice != "":
			e.deprecation = "Deprecated: " + strings.ToUpper(advice[:1]) + advice[1:]
		case subject == nil || subject[0] > 0 || paragraph[:subject[1]] == p.Name || !siblings(paragraph[:subject[1]]):
			e.paragraphs = append(e.paragraphs, paragraph)
		}
	}
	return e
}

// opening is the first sentence of a doc comment, which starts with the Go name.
func (e entry) opening(name, mpi string) string {
	switch {
	case e.summary == "":
		return fmt.Sprintf("%s calls %s.", name, mpi)
	case e.summary[0] >= 'a' && e.summary[0] <= 'z':
		return fmt.Sprintf("%s %s.", name, e.summary)
	}
	return fmt.Sprintf("%s: %s.", name, e.summary)
}

func (p *procedure) doc(l links, given map[string]*ir.Procedure) []string {
	b := p.binding
	e := entryOf(p.Procedure, func(name string) bool { return given[name] != nil && given[name].Pos.File == p.Pos.File })
	doc := append([]string{e.opening(b.Name, p.Name)}, e.paragraphs...)
	for i := range doc {
		doc[i] = l.apply(doc[i], &b.Func)
	}
	names := "This is " + p.Name + "."
	if len(b.Covers) > 1 {
		names = fmt.Sprintf("This is %s, and for large counts %s.", p.Name, strings.Join(b.Covers[1:], " and "))
	}
	if doc = append(doc, names); e.deprecation != "" {
		doc = append(doc, l.apply(e.deprecation, &b.Func))
	}
	return doc
}

func wrapperDoc(w *Wrapper, form *ir.Procedure, b *Binding) []string {
	e := entryOf(form, func(string) bool { return true })
	doc := []string{e.opening(w.Name, form.Name), fmt.Sprintf("It is [%s] in Fortran's style.", b.FullName())}
	return slices.DeleteFunc(append(doc, e.deprecation), func(paragraph string) bool { return paragraph == "" })
}
