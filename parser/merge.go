package parser

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/facts"
	"github.com/mpigen/mpigen/ir"
)

// merge makes one result of all the files, whatever order they were read in.
func merge(jobs []*job) Result {
	result := Result{Pages: distinctPages(jobs)}
	best, merits := map[string]*ir.Procedure{}, map[string]int{}
	for _, page := range result.Pages {
		for _, p := range page.Procedures {
			if m := merit(p, page); m > merits[p.Name] {
				best[p.Name], merits[p.Name] = p, m
			}
		}
	}
	result.Procedures = slices.SortedFunc(maps.Values(best), func(a, b *ir.Procedure) int { return cmp.Compare(a.Name, b.Name) })
	result.Declarations = facts.Attach(result.Pages, best)
	for _, page := range result.Pages {
		result.Omissions = append(result.Omissions, page.Faults...)
		for _, p := range page.Procedures {
			if used := best[p.Name]; used.Pos != p.Pos {
				result.omit(p.Pos, "%s is declared twice; this page is passed over, and %s is used", p.Name, used.Pos)
			}
		}
	}
	known := map[string]bool{}
	for name := range best {
		known[strings.ToLower(name)] = true
	}
	for _, j := range jobs {
		switch {
		case j.page != nil:
			for _, promised := range slices.Backward(j.promised) {
				if name := strings.ToLower(promised.name); !known[name] {
					result.omit(promised.pos, "%s is named here, but has no declaration that can be read", promised.name)
					known[name] = true
				}
			}
			result.Warnings = append(result.Warnings, j.errors...)
		case j.link && best[stem(j.name)] != nil:
			// Debian links each page through /etc/alternatives back to its neighbour.
		default:
			result.Errors = append(result.Errors, j.errors...)
		}
	}
	result.Errors, result.Warnings = ir.Sorted(result.Errors), ir.Sorted(result.Warnings)
	result.Omissions = ir.Sorted(result.Omissions)
	return result
}

func (r *Result) omit(pos ir.Pos, format string, args ...any) {
	r.Omissions = append(r.Omissions, ir.Diagnostic{Pos: pos, Message: fmt.Sprintf(format, args...)})
}

// distinctPages drops aliases, and fragments that a fuller page includes. Both
// show as pages that have their declarations from the same place.
func distinctPages(jobs []*job) []*ir.Page {
	type origin struct {
		pos   ir.Pos
		count int
	}
	fullness := func(page *ir.Page) int {
		if page.IsSide() {
			return 0
		}
		first := page.Procedures[0]
		return len(page.Entries) + len(first.Description) + len(first.Summary)
	}
	pages := map[origin]*ir.Page{}
	for _, j := range jobs {
		if j.page == nil {
			continue
		}
		key := origin{count: len(j.page.Procedures)}
		if j.page.IsSide() {
			key.pos = j.page.Statements[0].Pos
		} else {
			key.pos = j.page.Procedures[0].Pos
		}
		if other := pages[key]; other == nil || fullness(j.page) > fullness(other) {
			pages[key] = j.page
		}
	}
	return slices.SortedFunc(maps.Values(pages), func(a, b *ir.Page) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.File, b.File))
	})
}

// merit ranks the declarations of one procedure. It is above 0.
func merit(p *ir.Procedure, page *ir.Page) int {
	merit := 0
	for _, virtue := range []bool{
		true,
		p.Has(ir.C),
		!slices.ContainsFunc(p.Params, func(q ir.Param) bool { return q.Name == "" && q.CType != "..." }),
		p.Has(ir.F08),
		p.Has(ir.Fortran),
		len(page.Entries) > 0,
		page.Name == p.Name,
	} {
		if merit *= 2; virtue {
			merit++
		}
	}
	return merit
}
