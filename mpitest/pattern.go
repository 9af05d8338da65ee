package mpitest

import (
	"regexp"
	"slices"
	"strings"
)

// narrow returns a -run pattern that selects exactly one test, and those of its
// subtests that the user's pattern selects.
func narrow(pattern, test string) string {
	names := strings.Split(test, "/")
	var exact, alternatives []string
	for _, name := range names {
		exact = append(exact, "^"+regexp.QuoteMeta(name)+"$")
	}
	for _, alternative := range split(pattern, '|') {
		levels := split(alternative, '/')
		depth := min(len(levels), len(names))
		if slices.EqualFunc(levels[:depth], names[:depth], matches) {
			alternatives = append(alternatives, strings.Join(slices.Concat(exact, levels[depth:]), "/"))
		}
	}
	if len(alternatives) == 0 {
		return strings.Join(exact, "/")
	}
	return strings.Join(alternatives, "|")
}

func matches(level, name string) bool {
	matched, _ := regexp.MatchString(strings.ReplaceAll(level, " ", "_"), name)
	return matched
}

// split cuts a pattern at each separator outside brackets and parentheses.
func split(pattern string, separator byte) []string {
	var parts []string
	start, depth, inClass := 0, 0, false
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case inClass || c == '[':
			inClass = c != ']'
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == separator && depth == 0:
			parts, start = append(parts, pattern[start:i]), i+1
		}
	}
	return append(parts, pattern[start:])
}
