package parser

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/ir"
	"github.com/mpigen/mpigen/parser/internal/format"
)

// describe gives each procedure the page's description and its notes on errors.
func describe(page *ir.Page, d document) error {
	description, errors := paragraphs(d.about(describing).blocks()), paragraphs(d.about(failing).blocks())
	if len(d) == 1 {
		description = paragraphs(unheadedProse(page, d.blocks()))
	}
	shared, size := len(strings.Join(description, ""))+len(strings.Join(errors, "")), 0
	for _, p := range page.Procedures {
		p.Description, p.Errors = description, errors
		size += shared + len(p.Summary)
		for _, param := range p.Params {
			size += len(param.Doc)
		}
	}
	if size > maxProse {
		return fmt.Errorf("the page's text, repeated for each of its procedures, passes the limit of %d MiB", maxProse>>20)
	}
	return nil
}

func paragraphs(blocks []format.Block) (texts []string) {
	for _, block := range blocks {
		if block.Kind != format.Code && block.Kind != format.Heading {
			texts = append(texts, block.Text())
		}
	}
	return texts
}

// unheadedProse returns the text of a page without headings from its first sentence after the
// declarations and the entries.
func unheadedProse(page *ir.Page, blocks []format.Block) []format.Block {
	last, lastDoc := 0, ""
	for _, p := range page.Procedures {
		last = max(last, p.Pos.Line)
		for _, form := range []*ir.Subroutine{p.Fortran, p.F08} {
			if form != nil {
				last = max(last, form.Pos.Line)
			}
		}
	}
	for _, e := range page.Entries {
		last, lastDoc = max(last, e.Pos.Line), e.Doc
	}
	start := slices.IndexFunc(blocks, func(b format.Block) bool {
		text := b.Text()
		return b.Lines[0].Pos.Line > last && strings.HasSuffix(text, ".") && text != lastDoc && !strings.HasPrefix(text, "Fortran only")
	})
	if start < 0 {
		return nil
	}
	// What is left of SEE ALSO is single words.
	return slices.DeleteFunc(slices.Clone(blocks[start:]), func(b format.Block) bool { return !strings.Contains(b.Text(), " ") })
}
