package format

import (
	"html"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"github.com/mpigen/mpigen/ir"
)

var markdownParser = goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()

type markdownReader struct {
	builder
	name   string
	source []byte
	breaks []int // the offset of each newline

	line      strings.Builder
	lineStart int
}

func readMarkdown(s Source) ([]Block, error) {
	if err := checkMarkdownLimits(s.lines()); err != nil {
		return nil, err
	}
	r := &markdownReader{name: s.Name, source: []byte(s.Text)}
	for i, c := range r.source {
		if c == '\n' {
			r.breaks = append(r.breaks, i)
		}
	}
	r.block(markdownParser.Parse(text.NewReader(r.source)))
	return r.blocks, nil
}

func (r *markdownReader) pos(offset int) ir.Pos {
	before, _ := slices.BinarySearch(r.breaks, offset)
	return ir.Pos{File: r.name, Line: before + 1}
}

func (r *markdownReader) block(n ast.Node) {
	switch n := n.(type) {
	case *ast.Heading:
		r.prose(n, Heading, n.Level)
	case *tables.TableRow:
		r.prose(n, Item, 0)
	case *ast.Paragraph, *ast.TextBlock:
		if n.Parent().Kind() == ast.KindListItem && n.PreviousSibling() == nil {
			r.prose(n, Item, 0)
		} else {
			r.prose(n, Paragraph, 0)
		}
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		r.start(Code, 0)
		for _, line := range n.Lines().Sliced(0, n.Lines().Len()) {
			r.add(r.pos(line.Start), string(line.Value(r.source)))
		}
	case *ast.HTMLBlock:
		if lines := n.Lines(); lines.Len() > 0 {
			r.blocks = append(r.blocks, readHTMLAt(r.pos(lines.At(0).Start), string(lines.Value(r.source)))...)
		}
	default:
		for child := n.FirstChild(); child != nil; child = child.NextSibling() {
			r.block(child)
		}
	}
}

func (r *markdownReader) prose(n ast.Node, kind Kind, level int) {
	r.start(kind, level)
	r.inline(n, false)
	r.endLine()
}

func (r *markdownReader) inline(parent ast.Node, literal bool) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Text:
			if value := string(n.Value(r.source)); literal {
				r.write(n.Segment, value)
			} else {
				r.write(n.Segment, unescapeMarkdown(value))
			}
			if n.SoftLineBreak() || n.HardLineBreak() {
				r.endLine()
			}
		case *ast.AutoLink:
			r.line.Write(n.Label(r.source))
		case *ast.RawHTML:
			if tag := string(n.Segments.Value(r.source)); !isHTMLTag(tag) {
				r.write(n.Segments.At(0), tag)
			}
		case *tables.TableCell:
			r.inline(n, false)
			r.line.WriteString("  ")
		default:
			r.inline(n, literal || n.Kind() == ast.KindCodeSpan)
		}
	}
}

func (r *markdownReader) write(at text.Segment, s string) {
	if r.line.Len() == 0 {
		r.lineStart = at.Start
	}
	r.line.WriteString(s)
}

func (r *markdownReader) endLine() {
	if line := strings.TrimSpace(r.line.String()); line != "" {
		r.add(r.pos(r.lineStart), line)
	}
	r.line.Reset()
}

// unescapeMarkdown resolves backslashes and entities in one pass, so that an
// escaped ampersand starts no entity.
func unescapeMarkdown(s string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(s, `\`)
		out.WriteString(html.UnescapeString(before))
		if !found {
			return out.String()
		}
		if s = after; s != "" && strings.IndexByte("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", s[0]) >= 0 {
			out.WriteByte(s[0])
			s = s[1:]
		} else {
			out.WriteByte('\\')
		}
	}
}
