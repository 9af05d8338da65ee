package format

import (
	"bytes"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/mpigen/mpigen/ir"
)

// An htmlReader works on tokens, not on a tree, because only they tell the line.
type htmlReader struct {
	builder
	pos ir.Pos
	// lastLine is where the current token ends.
	lastLine  int
	line      bytes.Buffer
	lineStart ir.Pos
	pre       bool
	// hidden is the element whose content is being skipped, such as a menu.
	hidden atom.Atom
}

func readHTML(s Source) []Block {
	// A documentation site marks its content; its menus can be ten times as long.
	start := 0
	for _, mark := range []string{`role="main"`, "<main"} {
		if i := strings.Index(s.Text, mark); i >= 0 {
			start = max(strings.LastIndexByte(s.Text[:i+1], '<'), 0)
			break
		}
	}
	blocks := readHTMLAt(ir.Pos{File: s.Name, Line: 1 + strings.Count(s.Text[:start], "\n")}, s.Text[start:])
	// Some converters put all that man prints in a <pre>, and then it is not code.
	var lines [Plain + 1]int
	for _, b := range blocks {
		lines[b.Kind] += len(b.Lines)
	}
	for i, b := range blocks {
		if b.Kind == Code && lines[Code] > 4*(lines[Paragraph]+lines[Item]) {
			blocks[i].Kind, blocks[i].Lines = Plain, dehyphenate(b.Lines)
		}
	}
	return blocks
}

func readHTMLAt(pos ir.Pos, text string) []Block {
	r := &htmlReader{pos: pos}
	tokens := html.NewTokenizer(strings.NewReader(text))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		r.lastLine = r.pos.Line + bytes.Count(tokens.Raw(), []byte("\n"))
		switch kind {
		case html.TextToken:
			r.text(tokens.Text())
		case html.StartTagToken, html.SelfClosingTagToken, html.EndTagToken:
			if bytes.Contains(tokens.Raw(), []byte(`"classifier"`)) {
				r.text([]byte(": ")) // docutils leaves the colon after a term to its style sheet
			}
			name, _ := tokens.TagName()
			r.tag(name, kind)
		}
		r.pos.Line = r.lastLine
	}
	r.endLine()
	return r.blocks
}

// isHTMLTag tells markup from the likes of <type> and <mpi.h>.
func isHTMLTag(tag string) bool {
	name, _, _ := strings.Cut(strings.ToLower(strings.Trim(tag, "</>")), " ")
	return name != "type" && name != "mpi.h"
}

func (r *htmlReader) text(text []byte) {
	if r.hidden != 0 {
		return
	}
	for line := range bytes.Lines(text) {
		if r.line.Len() == 0 {
			r.lineStart = r.pos
		}
		r.line.Write(line)
		if line[len(line)-1] == '\n' {
			r.endLine()
			r.pos.Line = min(r.pos.Line+1, r.lastLine) // an entity can be a newline too
		}
	}
}

func (r *htmlReader) endLine() {
	line := strings.ReplaceAll(r.line.String(), "¶", "")
	r.line.Reset()
	if r.pre && line != "" {
		r.add(r.lineStart, line)
	} else if line = strings.TrimSpace(line); line != "" {
		r.add(r.lineStart, line)
	}
}

func (r *htmlReader) tag(name []byte, kind html.TokenType) {
	tag, opens := atom.Lookup(name), kind != html.EndTagToken
	if r.hidden != 0 {
		if tag == r.hidden && !opens {
			r.hidden = 0
		}
		return
	}
	switch tag {
	case atom.Title, atom.Script, atom.Style, atom.Nav, atom.Footer, atom.Button:
		if kind == html.StartTagToken {
			r.hidden = tag
		}
	case atom.Br:
		r.endLine()
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		r.boundary(opens, Heading, int(name[1]-'0'))
	case atom.Li, atom.Dt, atom.Tr:
		r.boundary(opens, Item, 0)
	case atom.Pre:
		r.endLine()
		r.pre = opens
		r.boundary(false, Paragraph, 0)
	case atom.Dd, atom.Td, atom.Th:
		r.endLine()
	case atom.P, atom.Div, atom.Blockquote:
		// Inside an item these only wrap its text.
		if r.endLine(); r.next.Kind != Item {
			r.boundary(false, Paragraph, 0)
		}
	case atom.Ul, atom.Ol, atom.Dl, atom.Table, atom.Hr, atom.Section:
		r.boundary(false, Paragraph, 0)
	case atom.Type:
		r.text([]byte("<type>")) // converters forget to escape it
	}
}

// boundary ends the current block. If an element opens, the next is of its kind.
func (r *htmlReader) boundary(opens bool, kind Kind, level int) {
	r.endLine()
	switch {
	case opens:
		r.start(kind, level)
	case r.pre:
		r.start(Code, 0)
	default:
		r.start(Paragraph, 0)
	}
}
