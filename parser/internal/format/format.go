// Package format has one reader for each page format. A reader only recovers
// headings, text and code, each line with its place; it knows nothing of MPI.
package format

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mpigen/mpigen/ir"
)

// A Kind says what a block is.
type Kind int

// The kinds of block.
const (
	Paragraph Kind = iota
	Heading
	Item // of a list; a definition list's term is the first line
	Code
	Plain // from a format that does not tell the other kinds apart
)

// A Line is a line of text without markup. Code and Plain keep their indentation.
type Line struct {
	Pos  ir.Pos
	Text string
}

// Indent counts the line's leading spaces.
func (l Line) Indent() int { return len(l.Text) - len(strings.TrimLeft(l.Text, " ")) }

// Blank reports whether the line holds only white space.
func (l Line) Blank() bool { return strings.TrimSpace(l.Text) == "" }

// A Block is a run of lines, none of them blank.
type Block struct {
	Kind Kind
	// Level is a heading's depth, from 1.
	Level int
	Lines []Line
}

// Text returns the block as one line, with single spaces.
func (b Block) Text() string {
	var text strings.Builder
	for _, line := range b.Lines {
		text.Grow(len(line.Text) + 1)
		for word := range strings.FieldsSeq(line.Text) {
			if text.Len() > 0 {
				text.WriteByte(' ')
			}
			text.WriteString(word)
		}
	}
	return text.String()
}

// A Source is the text of a file.
type Source struct {
	Name string
	Text string
	// Include calls read with the file that the given line of this one refers
	// to. If it cannot, it records why and does not call read.
	Include func(at ir.Pos, target string, read func(Source))
}

func (s Source) lines() []Line {
	lines := make([]Line, 0, strings.Count(s.Text, "\n")+1)
	for text := range strings.SplitSeq(s.Text, "\n") {
		lines = append(lines, Line{ir.Pos{File: s.Name, Line: len(lines) + 1}, text})
	}
	return lines
}

// Read splits a page into blocks. The format is told by the file's extension
// or, since man pages have none to speak of, by its text.
func Read(s Source) ([]Block, error) {
	s.Text = strike(uncolour(s.Text))
	switch path.Ext(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(s.Name), ".gz"), ".txt")) {
	case ".md", ".markdown":
		return readMarkdown(s)
	case ".rst", ".rest":
		return readRST(s), nil
	case ".html", ".htm", ".xhtml":
		return readHTML(s), nil
	}
	start := strings.ToLower(s.Text[:min(len(s.Text), 1024)])
	switch {
	case strings.Contains(start, "<!doctype html"), strings.Contains(start, "<html"):
		return readHTML(s), nil
	case s.hasLine(".TH ", ".SH", ".so "):
		return readRoff(s), nil
	case s.hasLine(".. code", ".. include::"):
		return readRST(s), nil
	case s.hasLine("```", "## "):
		return readMarkdown(s)
	}
	return readText(s), nil
}

func (s Source) hasLine(prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s.Text, prefix) || strings.Contains(s.Text, "\n"+prefix) {
			return true
		}
	}
	return false
}

// A builder gathers lines into blocks.
type builder struct {
	blocks []Block
	// next is the kind and level of the block that the next line opens.
	next Block
	open bool
	// lines backs the blocks, which saves an allocation for each.
	lines []Line
}

// start ends the current block and says what the next is.
func (b *builder) start(kind Kind, level int) {
	b.next, b.open = Block{Kind: kind, Level: level}, false
}

// add appends a line to the current block, or ends the block if the line is blank.
func (b *builder) add(pos ir.Pos, text string) {
	line := Line{pos, strings.TrimRight(printable(text), " ")}
	switch {
	case line.Text == "":
		if b.open && b.next.Kind != Code && b.next.Kind != Plain {
			b.next = Block{}
		}
		b.open = false
		return
	case !b.open:
		b.blocks, b.open = append(b.blocks, b.next), true
	}
	last := &b.blocks[len(b.blocks)-1]
	b.lines = append(b.lines, line)
	last.Lines = slices.Clip(b.lines[len(b.lines)-len(last.Lines)-1:])
}

// printable expands tabs, makes every other space an ordinary one and drops
// what cannot be seen, so that no text can break a line in generated code.
func printable(text string) string {
	plain := 0
	for plain < len(text) && ' ' <= text[plain] && text[plain] <= '~' {
		plain++
	}
	if plain == len(text) {
		return text
	}
	out := make([]byte, 0, len(text)+8)
	for _, r := range text {
		switch {
		case ' ' <= r && r <= '~':
			out = append(out, byte(r))
		case r == '\t':
			for out = append(out, ' '); len(out)%8 != 0; {
				out = append(out, ' ')
			}
		case unicode.IsSpace(r):
			out = append(out, ' ')
		case r == '−', r == '‐', r == '‑':
			out = append(out, '-')
		case r == '∗':
			out = append(out, '*')
		case unicode.IsGraphic(r), unicode.Is(unicode.Join_Control, r) && len(out) > 0 && out[len(out)-1] > '~':
			out = utf8.AppendRune(out, r)
		}
	}
	return string(out)
}
