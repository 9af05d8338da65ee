package format

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// What man prints around each sheet: "MPI_Send(3) ... MPI_Send(3)", and a page number.
var (
	runningTitle = regexp.MustCompile(`^\S.*(\(3\w*\).*|   )\S+\(3\w*\)$`)
	sheetFooter  = regexp.MustCompile(`   \d+$`)
)

// readText reads plain text, and what man prints.
func readText(s Source) []Block {
	var b builder
	b.start(Plain, 0)
	for _, line := range s.lines() {
		n := len(b.blocks) - 1
		switch {
		case !strings.Contains(line.Text, "(3"):
			b.add(line.Pos, line.Text)
		case n >= 0 && !b.open && len(b.blocks[n].Lines) == 1 && sheetFooter.MatchString(b.blocks[n].Lines[0].Text):
			b.blocks = b.blocks[:n]
		case !runningTitle.MatchString(strings.TrimRight(printable(line.Text), " ")):
			b.add(line.Pos, line.Text)
		}
	}
	for i := range b.blocks {
		b.blocks[i].Lines = dehyphenate(b.blocks[i].Lines)
	}
	return b.blocks
}

// uncolour removes a terminal's control sequences: colours and hyperlinks.
func uncolour(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	var out strings.Builder
	for {
		before, code, _ := strings.Cut(text, "\x1b")
		if out.WriteString(before); code == "" {
			return out.String()
		}
		switch text = code[1:]; code[0] {
		case '[', '(': // numbers, and a letter to end them
			text = strings.TrimLeft(text, "0123456789;:?")
			text = text[min(1, len(text)):]
		case ']': // a link's target, up to a bell or the next sequence
			text = text[max(strings.IndexAny(text, "\a\x1b\n"), 0):]
		case '\n':
			text = code
		}
	}
}

// strike applies backspaces: of two characters in one place, the later stays.
func strike(text string) string {
	if !strings.Contains(text, "\b") {
		return text
	}
	out := make([]byte, 0, len(text))
	for i := range len(text) {
		if text[i] != '\b' {
			out = append(out, text[i])
		} else if r, size := utf8.DecodeLastRune(out); r != '\n' {
			out = out[:len(out)-size]
		}
	}
	return string(out)
}

// dehyphenate moves the second half of a broken word up to the first.
func dehyphenate(lines []Line) []Line {
	out := lines[:1]
	for _, line := range lines[1:] {
		above := &out[len(out)-1]
		stem, broken := strings.CutSuffix(above.Text, "-")
		indent := line.Indent()
		if broken && stem != "" && len(stem) < 1024 && isWordByte(stem[len(stem)-1]) && isWordByte(line.Text[indent]) {
			end, rest, _ := strings.Cut(line.Text[indent:], " ")
			above.Text, line.Text = stem+end, line.Text[:indent]+strings.TrimLeft(rest, " ")
		}
		if !line.Blank() {
			out = append(out, line)
		}
	}
	return out
}

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
