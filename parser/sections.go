package parser

import (
	"slices"
	"strings"

	"github.com/mpigen/mpigen/ir"
	"github.com/mpigen/mpigen/parser/internal/format"
)

// A topic is what a section is about.
type topic int

const (
	preamble topic = iota // before any heading that we know
	naming
	declaring
	listing
	describing
	stating
	failing
	other
)

// A title is the meaning of a heading.
type title struct {
	topic     topic
	language  ir.Syntax
	direction ir.Direction
}

type section struct {
	title
	pos ir.Pos
	// level is that of the heading, or 0 if it was only a line of text.
	level  int
	blocks []format.Block
}

const longestTitle = 100

var fixedTitles = map[string]topic{
	"name": naming, "names": naming,
	"description": describing, "purpose": describing, "remarks": describing,
	"properties": stating, "errors": failing,
	"note": other, "notes": other, "example": other, "examples": other, "see also": other,
	"return value": other, "return values": other, "returns": other, "authors": other, "copyright": other,
}

// readTitle gives the meaning of a heading. Ornaments and a remark in parentheses do not count.
func readTitle(text string) (t title, bare, ok bool) {
	if len(text) > longestTitle {
		return t, false, false
	}
	text, _, _ = strings.Cut(strings.ToLower(text), " (")
	words := strings.FieldsFunc(text, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '+' && r != '_'
	})
	if t.topic, ok = fixedTitles[strings.Join(words, " ")]; ok {
		return t, false, true
	}
	var in, out bool
	for i, word := range words {
		switch word {
		case "syntax", "synopsis", "binding", "bindings", "interface", "prototype", "prototypes", "specification":
			t.topic = declaring
		case "c":
			t.language = ir.C
		case "c++":
			if t.language != ir.C {
				t.language = ir.CXX
			}
		case "fortran", "f77", "f90", "fortran77", "fortran90":
			t.language = ir.Fortran
		case "2008", "08", "f08", "f2008", "mpi_f08", "fortran2008":
			t.language = ir.F08
		case "input", "in":
			in = true
		case "output", "out":
			out = true
		case "inout":
			in, out = true, true
		case "argument", "arguments":
			t.topic = listing
		case "and", "mpi", "module", "language", "use", "77", "90":
		default:
			if strings.HasPrefix(word, "param") && !strings.Contains(word, "_") {
				t.topic = listing
			} else if i > 0 || strings.Trim(word, "0123456789") != "" {
				return t, false, false
			}
		}
	}
	switch {
	case in && out:
		t.direction = ir.InOut
	case in:
		t.direction = ir.In
	case out:
		t.direction = ir.Out
	}
	if bare = t.topic == preamble; bare && t.language != "" && words[0] != "use" {
		t.topic = declaring
	} else if bare && t.direction != "" {
		t.topic = listing
	}
	// "BINDING" alone is about MPI_T's objects.
	return t, bare, t.topic != preamble && (len(words) > 1 || words[0] != "binding")
}

// divide groups blocks under their headings.
func divide(blocks []format.Block) []section {
	d := divider{{}}
	// Before the first real heading, the same words are a table of contents.
	first := slices.IndexFunc(blocks, func(b format.Block) bool {
		if b.Kind != format.Heading {
			return false
		}
		t, _, ok := readTitle(b.Text())
		return ok && t.topic <= declaring
	})
	for n, block := range blocks {
		if block.Kind == format.Heading {
			d.heading(block)
			continue
		}
		if block.Kind == format.Paragraph && len(block.Lines) == 2 {
			joined := format.Block{Lines: []format.Line{{Pos: block.Lines[0].Pos, Text: block.Text()}}}
			if _, ok := d.unmarkedHeading(joined, 0); ok {
				block = joined
			}
		}
		start := 0
		for i := 0; n > first && i < len(block.Lines); i++ {
			if t, ok := d.unmarkedHeading(block, i); ok {
				d.add(block.Kind, block.Lines[start:i])
				d, start = append(d, section{title: t, pos: block.Lines[i].Pos}), i+1
			}
		}
		d.add(block.Kind, block.Lines[start:])
	}
	return d
}

type divider []section

func (d divider) current() *section { return &d[len(d)-1] }

func (d divider) add(kind format.Kind, lines []format.Line) {
	if len(lines) > 0 {
		d.current().blocks = append(d.current().blocks, format.Block{Kind: kind, Lines: lines})
	}
}

// title reads a heading in its context: a bare "Fortran" or "Input" opens no
// syntax or list among the examples.
func (d divider) title(text string) (title, bool) {
	t, bare, ok := readTitle(text)
	return t, ok && (!bare || d.current().topic <= t.topic)
}

func (d *divider) heading(block format.Block) {
	t, ok := d.title(block.Text())
	switch current := d.current(); {
	case ok:
	case current.topic == preamble, current.level > 0 && block.Level > current.level:
		d.add(format.Heading, block.Lines)
		return
	default:
		t = title{topic: other}
	}
	*d = append(*d, section{title: t, pos: block.Lines[0].Pos, level: block.Level})
}

// unmarkedHeading reports whether line i of a block is a heading that only its words give away.
func (d divider) unmarkedHeading(block format.Block, i int) (title, bool) {
	line, current := block.Lines[i], d.current()
	text := strings.TrimLeftFunc(line.Text, func(r rune) bool { return r > '~' || r == ' ' })
	if block.Kind == format.Item || text == "" || len(text) > longestTitle || text[0] < 'A' || text[0] > 'Z' ||
		strings.ContainsAny(text, ",.;") || strings.Contains(text, "::") {
		return title{}, false
	}
	capitals, atMargin := text == strings.ToUpper(text), i == 0 && line.Indent() == 0
	t, known := d.title(text)
	switch {
	case !known:
		// In a list, one word in capitals is a Fortran name, unless the entries are indented.
		name := current.topic == listing && !strings.Contains(text, " ") &&
			(len(current.blocks) == 0 || current.blocks[0].Lines[0].Indent() == 0)
		return title{topic: other}, block.Kind == format.Plain && current.topic > declaring && atMargin && capitals &&
			!name && !strings.ContainsAny(text, "_(")
	case t.topic == naming:
		return t, current.topic == preamble
	case t.topic == declaring && current.topic <= declaring:
		return t, true
	case block.Kind == format.Plain:
		return t, capitals || atMargin || i == 0 && (current.topic != listing || t.topic == listing)
	}
	return t, i == 0 && (block.Kind != format.Code || capitals)
}
