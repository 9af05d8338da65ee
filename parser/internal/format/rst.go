package format

import (
	"slices"
	"strconv"
	"strings"
)

type rstReader struct {
	builder
	// adornments are the characters that underline headings, outermost first.
	adornments []byte
}

func readRST(s Source) []Block {
	var r rstReader
	r.file(s, s.lines())
	return r.blocks
}

func (r *rstReader) file(s Source, lines []Line) {
	for i := range lines {
		lines[i].Text = strings.TrimRight(printable(lines[i].Text), " ")
	}
	for len(lines) > 0 {
		lines = lines[r.element(s, lines):]
	}
}

// element reads what starts at the first line, and returns how many lines it took.
func (r *rstReader) element(s Source, lines []Line) int {
	text := strings.TrimSpace(lines[0].Text)
	switch {
	case text == "" || isAdornment(text):
		return 1
	case text == ".." || strings.HasPrefix(text, ".. "):
		return r.directive(s, lines)
	case len(lines) > 1 && isAdornment(lines[1].Text):
		mark := lines[1].Text[0]
		if !slices.Contains(r.adornments, mark) {
			r.adornments = append(r.adornments, mark)
		}
		r.start(Heading, slices.Index(r.adornments, mark)+1)
		r.add(lines[0].Pos, rstInline(text))
		return 2
	}
	return r.paragraph(lines)
}

func isAdornment(text string) bool {
	return len(text) >= 3 && strings.IndexByte("=-^~\"'`#*+_", text[0]) >= 0 && strings.Trim(text, text[:1]) == ""
}

func isBullet(text string) bool {
	return strings.HasPrefix(text, "* ") || strings.HasPrefix(text, "- ") || strings.HasPrefix(text, "+ ")
}

// indented returns the leading lines that are blank or indented past the margin.
func indented(lines []Line, margin int) []Line {
	for i, line := range lines {
		if line.Text != "" && line.Indent() <= margin {
			return lines[:i]
		}
	}
	return lines
}

func (r *rstReader) paragraph(lines []Line) int {
	first := strings.TrimSpace(lines[0].Text)
	item := isBullet(first)
	if r.start(Paragraph, 0); item {
		r.start(Item, 0)
		first = first[2:]
	}
	texts := []string{strings.TrimPrefix(first, "| ")}
	for _, line := range lines[1:] {
		text := strings.TrimSpace(line.Text)
		if text == "" || item && isBullet(text) || strings.HasPrefix(text, ".. ") {
			break
		}
		texts = append(texts, strings.TrimPrefix(text, "| "))
	}
	// Inline markup may span lines.
	joined, literal := strings.CutSuffix(strings.Join(texts, "\n"), "::")
	for i, text := range strings.Split(rstInline(joined), "\n") {
		r.add(lines[i].Pos, text)
	}
	if literal {
		return len(texts) + r.code(indented(lines[len(texts):], lines[0].Indent()))
	}
	return len(texts)
}

func (r *rstReader) code(lines []Line) int {
	r.start(Code, 0)
	for _, line := range lines {
		r.add(line.Pos, line.Text)
	}
	return len(lines)
}

func (r *rstReader) directive(s Source, lines []Line) int {
	name, argument, _ := strings.Cut(strings.TrimSpace(lines[0].Text)[2:], "::")
	name, argument = strings.TrimSpace(name), strings.TrimSpace(argument)
	switch name {
	case "note", "warning", "important", "caution", "admonition", "deprecated", "container", "only", "tab", "list-table":
		return 1 // the body is ordinary text
	}
	body := indented(lines[1:], lines[0].Indent())
	options, content := rstOptions(body)
	switch name {
	case "code-block", "code", "sourcecode", "parsed-literal":
		r.code(content)
	case "rubric":
		r.start(Heading, len(r.adornments)+1)
		r.add(lines[0].Pos, argument)
	case "include":
		s.Include(lines[0].Pos, argument, func(part Source) { r.file(part, excerpt(part, options)) })
	case "literalinclude":
		s.Include(lines[0].Pos, argument, func(part Source) { r.code(excerpt(part, options)) })
	}
	return 1 + len(body)
}

// rstOptions splits a directive's body into its options and its content.
func rstOptions(body []Line) (map[string]string, []Line) {
	options := map[string]string{}
	for ; len(body) > 0; body = body[1:] {
		option, ok := strings.CutPrefix(strings.TrimSpace(body[0].Text), ":")
		if !ok {
			break
		}
		name, value, _ := strings.Cut(option, ":")
		options[name] = strings.TrimSpace(value)
	}
	return options, body
}

// excerpt returns the lines of s that the options of an include select.
func excerpt(s Source, options map[string]string) []Line {
	lines := s.lines()
	for _, option := range []string{"end-line", "start-line"} {
		n, err := strconv.Atoi(options[option])
		if err != nil || n < 0 || n > len(lines) {
			continue
		}
		if option == "end-line" {
			lines = lines[:n]
		} else {
			lines = lines[n:]
		}
	}
	find := func(mark string) int {
		return slices.IndexFunc(lines, func(l Line) bool { return mark != "" && strings.Contains(printable(l.Text), mark) })
	}
	lines = lines[find(options["start-after"])+1:]
	if end := find(options["end-before"]); end >= 0 {
		lines = lines[:end]
	}
	return lines
}
