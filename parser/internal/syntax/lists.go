package syntax

import (
	"math"
	"strings"

	"github.com/mpigen/mpigen/ir"
	"github.com/mpigen/mpigen/parser/internal/format"
)

// A term is the start of a line such as "* sendbuf, recvbuf - text".
type term struct {
	names []string
	// direction is set where the line itself gives one: "IN comm", "comm [in]".
	direction ir.Direction
	// separated says that a dash, a colon or a wide space follows the names.
	separated bool
	rest      string
}

func cutTerm(line string) (t term) {
	const mostNames = 64
	line = strings.TrimLeftFunc(line, func(r rune) bool { return r > '~' || strings.ContainsRune(" *-+:|", r) })
	t.direction, line = cutDirection(line, true)
	for len(t.names) < mostNames {
		name := word(line)
		if name == "" || name[0] <= '9' {
			break
		}
		t.names, line = append(t.names, name), line[len(name):]
		for _, suffix := range []string{"[]", "()", "(3)"} {
			line = strings.TrimPrefix(line, suffix)
		}
		after, more := strings.CutPrefix(strings.TrimLeft(line, " "), ",")
		if !more {
			break
		}
		line = strings.TrimPrefix(strings.TrimLeft(after, " "), "and ")
	}
	t.separated = strings.HasPrefix(line, "  ")
	line = strings.TrimLeft(line, " ")
	if t.direction == "" {
		t.direction, line = cutDirection(line, false)
	}
	// A dash that was saved in the wrong encoding is any run of non-ASCII characters.
	t.rest = strings.TrimLeftFunc(line, func(r rune) bool { return r > '~' || r == '-' || r == ':' })
	if t.rest != "" && t.rest[0] != ' ' && line[0] > '~' && !strings.HasPrefix(line, "—") {
		t.rest = line
	}
	t.separated = t.separated || t.rest != line
	t.rest = strings.TrimLeft(t.rest, " ")
	return t
}

var directionMarks = []struct {
	mark      string
	direction ir.Direction
}{{"inout", ir.InOut}, {"in/out", ir.InOut}, {"in,out", ir.InOut}, {"in, out", ir.InOut}, {"in", ir.In}, {"out", ir.Out}}

// cutDirection cuts "[in]", "(out)" or, if bare is set, "INOUT" before a name.
func cutDirection(line string, bare bool) (ir.Direction, string) {
	inner := strings.TrimLeft(line, "[(")
	for _, m := range directionMarks {
		if len(inner) <= len(m.mark) || !strings.EqualFold(inner[:len(m.mark)], m.mark) {
			continue
		}
		after := inner[len(m.mark):]
		rest := strings.TrimLeft(after[1:], " ")
		if inner != line && (after[0] == ']' || after[0] == ')') ||
			bare && after[0] == ' ' && strings.HasPrefix(line, strings.ToUpper(m.mark)) && word(rest) != "" {
			return m.direction, rest
		}
	}
	return "", line
}

// Entries reads a parameter list whose heading gave the direction, if any. Where
// no markup shows where an entry starts, the names that the syntaxes declare do.
func Entries(blocks []format.Block, direction ir.Direction, declared map[string]bool) []ir.Entry {
	type draft struct {
		term
		pos    ir.Pos
		indent int
		doc    format.Block
	}
	var drafts []*draft
	const noEntry = math.MaxInt
	last := &draft{indent: noEntry}
	afterBullet := false // the line above held nothing else
	for _, block := range blocks {
		open := len(drafts) > 0 && len(last.doc.Lines) == 0
		for i, line := range block.Lines {
			t := cutTerm(line.Text)
			if len(t.names) == 0 && t.rest == "" {
				afterBullet = true
				continue
			}
			preformatted := block.Kind == format.Plain || block.Kind == format.Code
			nested := preformatted && line.Indent() > last.indent
			awaited := len(drafts) > 0 && len(last.doc.Lines) == 0
			starts := afterBullet && len(t.names) > 0 && !awaited || !nested && t.startsEntry(block.Kind, i == 0, awaited, declared)
			if afterBullet = false; starts {
				last, open = &draft{term: t, pos: line.Pos, indent: line.Indent()}, true
				drafts, line.Text = append(drafts, last), t.rest
			} else if awaited {
				if line.Text = strings.TrimLeft(line.Text, " "); last.direction == "" {
					last.direction, line.Text = cutDirection(line.Text, false)
				}
				line.Text = strings.TrimPrefix(strings.TrimLeft(strings.TrimPrefix(line.Text, ": "), " "), "- ")
			}
			if open = open || nested; open && line.Text != "" {
				last.doc.Lines = append(last.doc.Lines, line)
			} else if !open {
				last.indent = noEntry // other text has ended the entry
			}
		}
	}
	var entries []ir.Entry
	for _, d := range drafts {
		if d.direction == "" {
			d.direction = direction
		}
		doc := d.doc.Text()
		for _, name := range d.names {
			entries = append(entries, ir.Entry{Name: name, Direction: d.direction, Doc: doc, Pos: d.pos})
		}
	}
	return entries
}

// startsEntry tells an entry from the text of the one before, which is awaited if it has none yet.
func (t term) startsEntry(kind format.Kind, first, awaited bool, declared map[string]bool) bool {
	if len(t.names) == 0 {
		return false
	}
	name := t.names[0]
	marked := t.separated || t.direction != ""
	switch {
	case kind == format.Item:
		return first
	case declared[name]:
		return marked || t.rest == "" && (first || kind != format.Paragraph) || !awaited && (first || t.rest != "" && isCapital(t.rest))
	case !first && kind == format.Paragraph, awaited, isCapital(name) && name != strings.ToUpper(name):
		return false
	}
	return marked || first && (t.rest == "" || isCapital(t.rest))
}

func isCapital(text string) bool { return 'A' <= text[0] && text[0] <= 'Z' }

// A Summary is a line of NAME.
type Summary struct {
	Names []string
	Text  string
	Pos   ir.Pos
}

// Summaries reads lines of the form "MPI_Send, MPI_Isend - text". A line whose
// text is garbled has names only.
func Summaries(blocks []format.Block) []Summary {
	var summaries []Summary
	for _, block := range blocks {
		if block.Kind == format.Heading {
			continue
		}
		start := 0
		for i := 1; i <= len(block.Lines); i++ {
			if i < len(block.Lines) && (!startsSummary(block.Lines[i].Text) || strings.HasSuffix(block.Lines[i-1].Text, ",")) {
				continue
			}
			t := cutTerm(format.Block{Lines: block.Lines[start:i]}.Text())
			pos := block.Lines[start].Pos
			if start = i; len(t.names) == 0 || !t.separated && t.rest != "" || !strings.Contains(t.names[0], "_") {
				continue
			}
			if strings.HasPrefix(t.rest, "SYNTAX") {
				t.rest = ""
			}
			summaries = append(summaries, Summary{t.names, t.rest, pos})
		}
	}
	return summaries
}

func startsSummary(line string) bool {
	t := cutTerm(strings.Join(strings.Fields(line), " "))
	return t.separated && len(t.names) > 0 && strings.Contains(t.names[0], "_")
}
