package syntax

import (
	"strings"

	"github.com/mpigen/mpigen/ir"
	"github.com/mpigen/mpigen/parser/internal/format"
)

const (
	// junk stands for any character that no declaration has, so none reaches the IR.
	junk = "?"
	// cInclude stands for a whole #include line.
	cInclude = "#include"
)

type token struct {
	text string
	pos  *ir.Pos
	// first and gap say that the token starts a line, and a block.
	first, gap bool
}

func (t token) isWord() bool { return t.text != "" && isWordByte(t.text[0]) }

func (t token) isName() bool { return t.isWord() && t.text[0] > '9' }

func (t token) is(word string) bool { return strings.EqualFold(t.text, word) }

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// word returns the letters, digits and underscores that text starts with.
func word(text string) string {
	i := 0
	for i < len(text) && isWordByte(text[i]) {
		i++
	}
	return text[:i]
}

type tokens []token

// at returns the token at i, or an empty one past the end.
func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

// closing returns the index of the bracket that closes the one at open, or -1.
func (ts tokens) closing(open int) int {
	const deepest = 4
	if t := ts.at(open).text; t != "(" && t != "[" {
		return -1
	}
	depth := 0
	for i := open; i < min(len(ts), open+maxTokens) && depth <= deepest; i++ {
		switch ts[i].text {
		case "(", "[":
			depth++
		case ")", "]":
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// split cuts at the commas that are outside brackets.
func (ts tokens) split() []tokens {
	var parts []tokens
	start := 0
	for i := 0; i < len(ts); i++ {
		switch ts[i].text {
		case "(", "[":
			i = max(i, ts.closing(i))
		case ",":
			parts, start = append(parts, ts[start:i]), i+1
		}
	}
	if len(ts) > 0 {
		parts = append(parts, ts[start:])
	}
	return parts
}

// expression spells a length or a kind without spaces.
func (ts tokens) expression() string {
	var text strings.Builder
	for _, t := range ts {
		if t.isWord() || strings.ContainsAny(t.text, "*,=+-:.") {
			text.WriteString(t.text)
		}
	}
	return text.String()
}

// tokenize splits C, C++ and Fortran alike, and drops comments.
func tokenize(blocks []format.Block) tokens {
	size := 0
	for _, block := range blocks {
		for _, line := range block.Lines {
			size += len(line.Text)
		}
	}
	ts := make(tokens, 0, size/4)
	for _, block := range blocks {
		gap, inComment := true, false
		for i := range block.Lines {
			line, first := &block.Lines[i], true
			for rest := line.Text; rest != ""; {
				if inComment || strings.HasPrefix(rest, "/*") {
					_, after, closed := strings.Cut(rest, "*/")
					rest, inComment = after, !closed
					continue
				}
				var text string
				if text, rest = nextToken(rest); text != "" {
					ts = append(ts, token{text, &line.Pos, first, gap})
					first, gap = text == cInclude, false
				}
			}
		}
	}
	return ts
}

// nextToken cuts a token, or nothing of interest, from the start of a line.
func nextToken(line string) (text, rest string) {
	switch c := line[0]; {
	case c == ' ':
		return "", line[1:]
	case isWordByte(c):
		text = word(line)
		return text, line[len(text):]
	case c == '!':
		// Where a renderer has run the lines together, code follows the
		// customary "! or the older form: INCLUDE 'mpif.h'".
		if _, rest, ok := strings.Cut(line, ".h'"); ok {
			return "", rest
		}
		return "", ""
	case strings.HasPrefix(line, "//"):
		return "", ""
	case c == '#' && word(strings.TrimLeft(line[1:], " ")) == "include":
		_, rest, _ = strings.Cut(line, ".h")
		return cInclude, strings.TrimLeft(rest, `>"”`)
	}
	for _, long := range []string{"::", "...", "<type>"} {
		if len(line) >= len(long) && strings.EqualFold(line[:len(long)], long) {
			return long, line[len(long):]
		}
	}
	if rest, ok := strings.CutPrefix(line, "…"); ok {
		return "...", rest
	}
	if strings.IndexByte("()[]{},;:*&=+-.", line[0]) >= 0 {
		return line[:1], line[1:]
	}
	return junk, line[1:]
}
