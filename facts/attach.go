package facts

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/ir"
)

// everyProcedure is the subject that stands for all the procedures of a page.
const everyProcedure = "all"

// Attach gives the procedures of pages their facts, and returns what the pages declare. A page may
// speak of the procedures of others, which byName holds. Its mistakes become its Faults, and also
// those of the procedures that they concern.
func Attach(pages []*ir.Page, byName map[string]*ir.Procedure) []*ir.Declaration {
	declared := map[string]*ir.Declaration{}
	for _, page := range pages {
		r := reader{page: page, others: byName, declared: declared}
		for _, s := range page.Statements {
			r.read(s)
		}
	}
	dropIncomplete(declared, pages)
	declarations := slices.SortedFunc(maps.Values(declared), func(a, b *ir.Declaration) int { return cmp.Compare(a.Name, b.Name) })
	freeing := map[string]bool{}
	for _, d := range declarations {
		freeing[d.Facts.Get(ir.FreedBy)] = true
	}
	for _, page := range pages {
		for _, p := range page.Procedures {
			imply(p, freeing[p.Name])
		}
	}
	return declarations
}

// A reader reads the statements of one page.
type reader struct {
	page     *ir.Page
	others   map[string]*ir.Procedure
	declared map[string]*ir.Declaration
}

func (r *reader) read(s ir.Statement) {
	for _, phrase := range s.Phrases {
		fact, m := understand(phrase, s.Pos)
		for _, name := range s.Subjects {
			switch {
			case m == nil:
				r.fault(r.concerned(name, s), s.Pos, "%s: %.80q is not a phrase that mpigen knows; docs/facts.md lists them", name, phrase)
			case m.of == parameter:
				r.ofParameter(name, s, fact, m)
			case m.of == procedure:
				r.ofProcedure(name, fact, m)
			default:
				r.ofDeclaration(name, fact)
			}
		}
	}
}

// named returns a procedure with its large-count form, or for "All" those of the page.
func (r *reader) named(name string) (found []*ir.Procedure) {
	if strings.EqualFold(name, everyProcedure) {
		for _, listed := range r.page.About {
			found = append(found, r.named(listed)...)
		}
		return append(found, r.page.Procedures...)
	}
	for _, form := range []string{name, name + "_c"} {
		if i := slices.IndexFunc(r.page.Procedures, func(p *ir.Procedure) bool { return p.Name == form }); i >= 0 {
			found = append(found, r.page.Procedures[i])
		} else if p := r.others[form]; p != nil {
			found = append(found, p)
		}
	}
	return found
}

// within returns the procedures whose parameters a statement speaks of.
func (r *reader) within(s ir.Statement) (found []*ir.Procedure) {
	if s.Of == nil {
		return r.named(everyProcedure)
	}
	for _, name := range s.Of {
		found = append(found, r.required(name, s.Pos)...)
	}
	return found
}

func (r *reader) required(name string, pos ir.Pos) []*ir.Procedure {
	found := r.named(name)
	if found == nil {
		r.fault(r.page.Procedures, pos, "%s: no page declares such a procedure", name)
	}
	return found
}

// concerned returns the procedures that a statement, which was not understood, may have meant.
func (r *reader) concerned(name string, s ir.Statement) []*ir.Procedure {
	if found := r.named(name); found != nil {
		return found
	}
	return slices.DeleteFunc(r.within(s), func(p *ir.Procedure) bool { return p.Index(name) < 0 })
}

func (r *reader) ofProcedure(name string, fact ir.Fact, m *meaning) {
	for _, p := range r.required(name, fact.Pos) {
		if fact.Name == ir.Chapter && !slices.Contains(Chapters, fact.Value) {
			r.fault(nil, fact.Pos, "%s: there is no chapter %s; the chapters are %s", p.Name, fact.Value, strings.Join(Chapters, ", "))
		} else if !m.suits(p.Returns) {
			r.fault([]*ir.Procedure{p}, fact.Pos, "%s: %q does not suit its result, of type %s", p.Name, Phrase(fact), p.Returns)
		} else if err := add(&p.Facts, fact); err != nil {
			r.fault([]*ir.Procedure{p}, fact.Pos, "%s: %v", p.Name, err)
		}
	}
}

func (r *reader) ofParameter(name string, s ir.Statement, fact ir.Fact, m *meaning) {
	procedures, found := r.within(s), false
	for _, p := range procedures {
		i := p.Index(name)
		if i < 0 {
			continue
		}
		found = true
		err := sensible(p, p.Params[i], fact, m)
		if err == nil {
			err = add(&p.Params[i].Facts, fact)
		}
		if err != nil {
			r.fault([]*ir.Procedure{p}, s.Pos, "%s: %v", name, err)
		}
	}
	if !found && (procedures != nil || s.Of == nil) {
		r.fault(procedures, s.Pos, "%s: no procedure here has such a parameter", name)
	}
}

// sensible says why a fact cannot be true of a parameter.
func sensible(p *ir.Procedure, param ir.Param, fact ir.Fact, m *meaning) error {
	has := func(test func(ir.Param) bool) bool { return slices.ContainsFunc(p.Params, test) }
	lacks := ""
	switch {
	case !m.suits(param.CType):
		return fmt.Errorf("%q does not suit its type, %s", Phrase(fact), param.CType)
	case fact.Name == ir.AfterError && param.Direction == ir.In, fact.Name == ir.Filled && param.Direction == ir.In:
		return fmt.Errorf("%q does not suit an input", Phrase(fact))
	case fact.Name == ir.Length, fact.Name == ir.Filled:
		if !has(func(q ir.Param) bool { return q.Name == fact.Value && integerType.MatchString(q.CType) }) {
			lacks = "an integer parameter of that name"
		}
	case fact.Name == ir.Significant && fact.Value == "root":
		if !has(func(q ir.Param) bool { return q.Name == "root" || q.Facts.Get(ir.Kind) == "root" }) {
			lacks = "a root"
		}
	case fact.Name == ir.Kept && fact.Value == "request":
		if !p.MakesRequest() {
			lacks = "a request"
		}
	}
	if lacks != "" {
		return fmt.Errorf("%q needs %s, which %s lacks", Phrase(fact), lacks, strings.TrimSuffix(p.Name, "_c"))
	}
	return nil
}

var integerType = whole(`(int|MPI_(Aint|Count))\*?`)

func (r *reader) ofDeclaration(name string, fact ir.Fact) {
	if r.declared[name] == nil {
		r.declared[name] = &ir.Declaration{Name: name, Pos: fact.Pos}
	}
	if err := add(&r.declared[name].Facts, fact); err != nil {
		r.fault(nil, fact.Pos, "%s: %v", name, err)
	}
}

// add adds a fact, unless it is known or contradicts one.
func add(facts *ir.Facts, fact ir.Fact) error {
	for _, known := range *facts {
		switch {
		case known.Name != fact.Name:
		case known.Value == fact.Value:
			return nil
		case !fact.Name.Repeats():
			return fmt.Errorf("%q contradicts %q at %s", Phrase(fact), Phrase(known), known.Pos)
		}
	}
	*facts = append(*facts, fact)
	return nil
}

func (r *reader) fault(concerned []*ir.Procedure, pos ir.Pos, format string, args ...any) {
	d := ir.Diagnostic{Pos: pos, Message: fmt.Sprintf(format, args...)}
	r.page.Faults = append(r.page.Faults, d)
	for _, p := range concerned {
		if p.Fault == nil {
			p.Fault = &d
		}
	}
}
