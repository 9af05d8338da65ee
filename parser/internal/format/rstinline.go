package format

import "strings"

var rstSubstitutions = strings.NewReplacer("|mdash|", "—", "|ndash|", "–", "|rarrow|", "→")

// rstInline removes inline markup. It adds no line breaks.
func rstInline(text string) string {
	if !strings.ContainsAny(text, "`*\\|") {
		return text
	}
	out := make([]byte, 0, len(text))
	// Remembering which marks never close keeps the search linear.
	unclosed := map[string]bool{}
	for i := 0; i < len(text); {
		c := text[i]
		if c == '\\' && i+1 < len(text) {
			if text[i+1] != ' ' {
				out = append(out, text[i+1])
			}
			i += 2
			continue
		}
		if c != '`' && c != '*' || c == '*' && i > 0 && isWordByte(text[i-1]) {
			out = append(out, c)
			i++
			continue
		}
		mark := text[i : i+1]
		if i+1 < len(text) && text[i+1] == c {
			mark = text[i : i+2]
		}
		i += len(mark)
		length := -1
		if !unclosed[mark] && i < len(text) && (text[i] != ' ' || c == '`') {
			length = closingMark(text[i:], mark)
			unclosed[mark] = length < 0
		}
		if length < 0 {
			out = append(out, mark...)
			continue
		}
		inner := text[i : i+length]
		i += length + len(mark)
		if mark == "`" {
			out, inner = trimRole(out), linkText(inner)
			i = len(text) - len(strings.TrimLeft(text[i:], "_"))
		} else if c == '*' {
			inner = strings.ReplaceAll(inner, `\`, "")
		}
		out = append(out, inner...)
	}
	return rstSubstitutions.Replace(string(out))
}

// closingMark finds the mark that ends a span. It follows text, which the star of "int *p" does not.
func closingMark(text, mark string) int {
	for i := 1; i < len(text); i++ {
		if strings.HasPrefix(text[i:], mark) && (mark[0] == '`' || text[i-1] != ' ' && text[i-1] != '\\') {
			return i
		}
	}
	return -1
}

// trimRole removes the ":ref:" or ":c:func:" that text ends in.
func trimRole(text []byte) []byte {
	if len(text) == 0 || text[len(text)-1] != ':' {
		return text
	}
	const longest = 32
	i := len(text)
	for i > max(len(text)-longest, 0) && (isWordByte(text[i-1]) || text[i-1] == ':') {
		i--
	}
	if text[i] != ':' {
		return text
	}
	return text[:i]
}

// linkText removes the target from "text <target>".
func linkText(link string) string {
	if i := strings.LastIndexByte(link, '<'); i > 0 && strings.HasSuffix(link, ">") {
		return strings.TrimRight(link[:i], " ")
	}
	return link
}
