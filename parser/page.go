package parser

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/ir"
	"github.com/mpigen/mpigen/parser/internal/format"
	"github.com/mpigen/mpigen/parser/internal/syntax"
)

// A document is a page divided into sections.
type document []section

func (d document) about(topics ...topic) (found document) {
	for _, s := range d {
		if slices.Contains(topics, s.topic) {
			found = append(found, s)
		}
	}
	return found
}

func (d document) blocks() (blocks []format.Block) {
	for _, s := range d {
		blocks = append(blocks, s.blocks...)
	}
	return blocks
}

// parsePage returns what the page declares, which may be nothing.
func parsePage(file string, d document) (*ir.Page, error) {
	front := d.about(preamble, naming)
	summaries := syntax.Summaries(d.about(naming).blocks())
	if len(summaries) == 0 {
		summaries = slices.DeleteFunc(syntax.Summaries(front.blocks()), func(s syntax.Summary) bool { return s.Text == "" })
	}
	var found syntax.Declarations
	for _, s := range d.about(declaring) {
		found.Scan(s.blocks, s.language)
	}
	headless := len(found.C) == 0
	if headless {
		found.Scan(front.blocks(), "")
	}
	if found.Len() > maxDeclarations {
		return nil, fmt.Errorf("the page has more than %d declarations, the limit", maxDeclarations)
	}
	if headless {
		dropExamples(&found, summaries)
	}
	page := &ir.Page{File: file}
	page.Statements, page.Faults = syntax.Statements(d.about(stating).blocks())
	if len(page.Statements) > maxDeclarations {
		return nil, fmt.Errorf("the page has more than %d properties, the limit", maxDeclarations)
	}
	if found.Len() == 0 && len(page.Statements) > 0 && len(d.about(declaring)) == 0 {
		return sidePage(page, summaries), nil
	}
	page.Procedures, page.Slips = join(&found, summaries)
	if !concernsMPI(page, d) {
		return &ir.Page{File: file}, nil
	}
	page.Name = pageName(page)
	page.Entries = entries(d, page)
	page.Callbacks = syntax.Typedefs(d.blocks())
	direct(page)
	summarize(page, summaries, front.blocks())
	return page, describe(page, d)
}

// sidePage completes a page that only has properties, if they are about MPI.
func sidePage(page *ir.Page, summaries []syntax.Summary) *ir.Page {
	for _, s := range summaries {
		page.About = append(page.About, s.Names...)
	}
	named := slices.Clone(page.About)
	for _, s := range page.Statements {
		named = append(append(named, s.Of...), s.Subjects...)
	}
	i := slices.IndexFunc(named, syntax.IsMPIName)
	if i < 0 {
		return &ir.Page{File: page.File}
	}
	page.Name = named[i]
	return page
}

// dropExamples thins out what was found on a page with no syntax heading, where
// nothing sets the examples apart: after the first prototype, each must be
// listed in NAME or share the first one's prefix.
func dropExamples(found *syntax.Declarations, summaries []syntax.Summary) {
	listed, prefix := listedNames(summaries), ""
	found.C = slices.DeleteFunc(found.C, func(p *ir.Procedure) bool {
		own, _, ok := strings.Cut(p.Name, "_")
		if prefix == "" && ok {
			prefix = own
		}
		return listed[strings.ToLower(p.Name)] == "" && (own != prefix || ir.Param{CType: p.Name}.IsCallback())
	})
}

// listedNames maps each name in NAME, in lower case, to its spelling there.
func listedNames(summaries []syntax.Summary) map[string]string {
	listed := map[string]string{}
	for _, s := range summaries {
		for _, name := range s.Names {
			listed[strings.ToLower(name)] = name
		}
	}
	return listed
}

// concernsMPI tells an MPI page from the others in a man3 folder: it has an MPI
// name, takes or returns an MPI type, or includes MPI's header.
func concernsMPI(page *ir.Page, d document) bool {
	for _, p := range page.Procedures {
		if syntax.IsMPIName(p.Name) && p.Name != strings.ToLower(p.Name) {
			return true
		}
		usesMPI := slices.ContainsFunc(p.Params, syntax.HasMPIType) || syntax.HasMPIType(ir.Param{CType: p.Returns})
		if usesMPI && !isReadme(page.File) {
			return true
		}
	}
	for _, block := range d.about(preamble, naming, declaring).blocks() {
		if text := block.Text(); strings.Contains(text, "<mpi.h>") || strings.Contains(text, `"mpi.h"`) {
			return len(page.Procedures) > 0 && !isReadme(page.File)
		}
	}
	return false
}

// stem returns a file's name up to the first dot.
func stem(file string) string {
	name, _, _ := strings.Cut(filepath.Base(file), ".")
	return name
}

func pageName(page *ir.Page) string {
	for _, p := range page.Procedures {
		if strings.EqualFold(p.Name, stem(page.File)) {
			return p.Name
		}
	}
	return page.Procedures[0].Name
}

// entries reads the parameter lists. On a page without any, it looks for
// entries in the running text.
func entries(d document, page *ir.Page) []ir.Entry {
	declared := map[string]bool{}
	for _, name := range page.ParameterNames() {
		declared[name] = true
	}
	var found []ir.Entry
	for _, s := range d.about(listing) {
		found = append(found, syntax.Entries(s.blocks, s.direction, declared)...)
	}
	if len(d) > 1 {
		return found
	}
	blocks := d.blocks()
	start := slices.IndexFunc(blocks, func(b format.Block) bool { return declared[strings.TrimSpace(b.Lines[0].Text)] })
	if start < 0 {
		return nil
	}
	return slices.DeleteFunc(syntax.Entries(blocks[start:], "", declared), func(e ir.Entry) bool { return !declared[e.Name] })
}

// summarize gives each procedure its line of NAME. If the page has only one, they all share it.
func summarize(page *ir.Page, summaries []syntax.Summary, front []format.Block) {
	texts := map[string]string{}
	for _, s := range slices.Backward(summaries) {
		for _, name := range s.Names {
			if s.Text != "" {
				texts[strings.ToLower(name)] = s.Text
			}
		}
	}
	used, shared := map[string]bool{}, ""
	for _, p := range page.Procedures {
		name := strings.ToLower(p.Name)
		if p.Summary = texts[name]; p.Summary == "" {
			p.Summary = texts[strings.TrimSuffix(name, "_c")]
		}
		if p.Summary != "" {
			used[p.Summary], shared = true, p.Summary
		}
	}
	if len(summaries) == 1 {
		shared = summaries[0].Text
	} else if n := len(front); len(summaries) == 0 && n > 1 && front[n-2].Text() == page.Name && front[n-1].Kind == format.Paragraph {
		shared = front[n-1].Text() // it stands under the title
	}
	for i := 0; len(used) <= 1 && i < len(page.Procedures); i++ {
		page.Procedures[i].Summary = shared
	}
}
