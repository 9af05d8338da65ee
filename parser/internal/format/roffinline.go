package format

import (
	"strconv"
	"strings"
)

// roffGlyphs has the special characters and predefined strings that man pages use.
var roffGlyphs = map[string]string{
	"aq": "'", "Aq": "'", "dq": `"`, "lq": "“", "rq": "”", "oq": "‘", "cq": "’", "ga": "`",
	"em": "—", "en": "–", "hy": "-", "mi": "-", "bu": "•", "co": "©", "rg": "®", "mu": "×",
	"rs": `\`, "ti": "~", "ha": "^", "at": "@", "sh": "#", "lB": "[", "rB": "]", "ul": "_",
	"la": "<", "ra": ">", "<=": "≤", ">=": "≥", "!=": "≠", "->": "→", "**": "*", "pl": "+", "eq": "=",
}

// roffInline resolves the escapes in a line of text.
func roffInline(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for {
		before, escape, _ := strings.Cut(text, `\`)
		out.WriteString(before)
		if escape == "" {
			return out.String()
		}
		var name string
		switch text = escape[1:]; escape[0] {
		case '"', '#':
			return out.String()
		case 'f', 'F', 'm', 'M', 'n':
			_, text = roffName(text)
		case 's':
			_, text = roffName(strings.TrimLeft(text, "+-"))
		case '*':
			name, text = roffName(text)
		case '(', '[':
			name, text = roffName(escape)
		case 'h', 'v', 'w', 'X':
			_, text, _ = strings.Cut(strings.TrimPrefix(text, "'"), "'")
		case 'e':
			out.WriteByte('\\')
		case '~', '0', 't':
			out.WriteByte(' ')
		case '&', '%', '|', '^', ':', '/', ',', ')', 'c', '{', '}':
		default:
			out.WriteByte(escape[0])
		}
		if name != "" {
			out.WriteString(roffGlyph(name))
		}
	}
}

// roffName cuts an escape's argument, in the form x, (xx or [xxx], from text.
func roffName(text string) (name, rest string) {
	switch {
	case strings.HasPrefix(text, "["):
		name, rest, _ = strings.Cut(text[1:], "]")
		return name, rest
	case strings.HasPrefix(text, "(") && len(text) >= 3:
		return text[1:3], text[3:]
	case text != "":
		return text[:1], text[1:]
	}
	return "", ""
}

func roffGlyph(name string) string {
	if hex, ok := strings.CutPrefix(name, "u"); ok {
		if code, err := strconv.ParseInt(hex, 16, 32); err == nil {
			return string(rune(code))
		}
	}
	return roffGlyphs[name]
}
