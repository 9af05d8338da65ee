package format

import (
	"strings"

	"github.com/mpigen/mpigen/ir"
)

// A roffReader knows the man macros. It runs no macro definitions or conditionals.
type roffReader struct {
	builder
	noFill bool
	// until is the text that ends what is being skipped.
	until string
	// held is the start of a line that ended in \c.
	held string
}

func readRoff(s Source) []Block {
	var r roffReader
	r.file(s)
	return r.blocks
}

func (r *roffReader) file(s Source) {
	var continued strings.Builder
	for _, line := range s.lines() {
		text := line.Text
		if slashes := len(text) - len(strings.TrimRight(text, `\`)); slashes%2 == 1 {
			continued.WriteString(text[:len(text)-1])
			continue
		}
		if continued.Len() > 0 {
			text = continued.String() + text
			continued.Reset()
		}
		switch {
		case r.until != "":
			if strings.HasPrefix(text, r.until) || r.until == `\}` && strings.Contains(text, r.until) {
				r.until = ""
			}
		case strings.HasPrefix(text, ".") || strings.HasPrefix(text, "'"):
			r.request(s, line.Pos, strings.TrimSpace(printable(text[1:])))
		case strings.TrimSpace(text) == "":
			r.add(line.Pos, "")
		default:
			r.text(line.Pos, text)
		}
	}
}

func (r *roffReader) text(pos ir.Pos, text string) {
	text, r.held = r.held+text, ""
	if start, ok := strings.CutSuffix(text, `\c`); ok && len(text) < 4096 {
		r.held = start
		return
	}
	if text = roffInline(text); strings.TrimSpace(text) == "" {
		return
	}
	r.add(pos, text)
	if r.next.Kind == Heading {
		r.paragraph()
	}
}

func (r *roffReader) paragraph() {
	if r.start(Paragraph, 0); r.noFill {
		r.start(Code, 0)
	}
}

func (r *roffReader) request(s Source, pos ir.Pos, line string) {
	name, rest, _ := strings.Cut(line, " ")
	switch name {
	case "SH", "SS":
		r.noFill = false
		if r.start(Heading, 1); name == "SS" {
			r.start(Heading, 2)
		}
		r.text(pos, strings.Join(roffArguments(rest), " "))
	case "PP", "LP", "P", "HP", "sp", "TE":
		r.paragraph()
	case "nf", "EX", "Vb", "fi", "EE", "Ve":
		r.noFill = name == "nf" || name == "EX" || name == "Vb"
		if r.next.Kind != Item || r.open {
			r.paragraph()
		}
	case "TP", "TQ":
		r.start(Item, 0)
	case "IP":
		r.paragraph()
		if arguments := roffArguments(rest); len(arguments) > 0 && arguments[0] != "" {
			r.start(Item, 0)
			if tag := roffInline(arguments[0]); strings.Trim(tag, "•*-o ") != "" {
				r.add(pos, tag)
			}
		}
	case "B", "I", "SM", "SB":
		r.text(pos, strings.Join(roffArguments(rest), " "))
	case "BI", "IB", "BR", "RB", "IR", "RI":
		r.text(pos, strings.Join(roffArguments(rest), ""))
	case "de", "de1", "am", "ig":
		r.until = ".."
	case "if", "ie", "el":
		if strings.Contains(rest, `\{`) && !strings.Contains(rest, `\}`) {
			r.until = `\}`
		}
	case "so":
		s.Include(pos, strings.TrimSpace(rest), r.file)
	}
}

// roffArguments splits at spaces, except those quoted or escaped.
func roffArguments(text string) []string {
	var arguments []string
	for {
		if text = strings.TrimLeft(text, " "); text == "" || strings.HasPrefix(text, `\"`) {
			return arguments
		}
		end := byte(' ')
		if text[0] == '"' {
			end, text = '"', text[1:]
		}
		i := 0
		for ; i < len(text) && text[i] != end; i++ {
			if text[i] == '\\' && i+1 < len(text) {
				i++
			}
		}
		arguments, text = append(arguments, text[:i]), text[min(i+1, len(text)):]
	}
}
