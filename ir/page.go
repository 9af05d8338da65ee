package ir

import (
	"slices"
	"strings"
)

// A Page is one man page, with all that it includes.
type Page struct {
	// Name is that of the procedure which the page is filed under. Like every
	// name in the IR it holds only ASCII letters, digits and underscores.
	Name string
	File string
	// Procedures are in the page's order. A side page has none: it only has
	// statements, about the procedures of other pages that About lists.
	Procedures []*Procedure
	About      []string
	// Statements are the items of PROPERTIES, and Faults the mistakes in them.
	Statements []Statement
	Faults     []Diagnostic
	// Entries are the items of the parameter lists, which the procedures share.
	Entries []Entry
	// Callbacks are the function types that the page defines with typedef.
	Callbacks []*Procedure
	// Slips are faults of syntax that the parser read past, such as a missing comma.
	Slips []Diagnostic
}

// IsSide reports whether the page only adds to others.
func (page *Page) IsSide() bool { return len(page.Procedures) == 0 }

// ParameterNames returns the parameters' names in every syntax, with repeats.
func (page *Page) ParameterNames() []string {
	var names []string
	for _, p := range page.Procedures {
		params := slices.Clone(p.Params)
		for _, m := range p.CXX {
			params = append(params, m.Params...)
		}
		for _, param := range params {
			names = append(names, param.Name)
		}
		for _, s := range []*Subroutine{p.Fortran, p.F08} {
			for i := 0; s != nil && i < len(s.Args); i++ {
				names = append(names, s.Args[i].Name)
			}
		}
	}
	return names
}

// StrayEntries returns the entries that no syntax has a parameter for.
func (page *Page) StrayEntries() []*Entry {
	declared := map[string]bool{}
	for _, name := range page.ParameterNames() {
		declared[strings.ToLower(name)] = true
	}
	var strays []*Entry
	for i, e := range page.Entries {
		if !declared[strings.ToLower(e.Name)] && !IsErrorCode(e.Name) {
			strays = append(strays, &page.Entries[i])
		}
	}
	return strays
}

// An Entry is an item of a parameter list.
type Entry struct {
	Name string
	// Direction is empty under a heading that gives none.
	Direction Direction
	Doc       string
	Pos       Pos
}
