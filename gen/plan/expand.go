package plan

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// class returns the types of the handle and attribute key that the procedure is named after.
func (p *procedure) class() (handle, keyval string) {
	prefix, _, _ := strings.Cut(p.stem, "_")
	for _, h := range HandleTypes {
		if slices.Contains(h.prefixes, prefix) {
			return h.Name, exported(prefix) + "Keyval"
		}
	}
	// The deprecated attribute procedures are for communicators.
	return "Comm", "CommKeyval"
}

var (
	placeholder = regexp.MustCompile(`[$@#]\d+|\$on|\$[HCK]`)
	apiName     = regexp.MustCompile(`\bapi\.\w+`)
)

// A scope gives the names that a use's code refers to.
type scope struct {
	// params has a name for each C parameter, and results for each of the use's results.
	params, results []string
	on              string
}

// expand fills in the placeholders of a use's code.
func (p *procedure) expand(u use, code string, s scope) Code {
	if !strings.ContainsAny(code, "$@#.") {
		return Code(code)
	}
	code = placeholder.ReplaceAllStringFunc(code, func(token string) string {
		switch token {
		case "$on":
			return s.on
		case "$C":
			handle, _ := p.class()
			return handle
		case "$K":
			_, keyval := p.class()
			return keyval
		case "$H":
			return p.firstHandle(u)
		}
		switch k, _ := strconv.Atoi(token[1:]); token[0] {
		case '$':
			return s.params[u.at+k]
		case '@':
			return strconv.Itoa(u.at + k)
		default:
			return s.results[k]
		}
	})
	return Code(apiName.ReplaceAllStringFunc(code, func(name string) string { return packageOf(name[4:]) + name[3:] }))
}

func (p *procedure) firstHandle(u use) string {
	for _, position := range u.positions() {
		if h := handleOf(p.shapes[position].base); h != nil {
			return h.Name
		}
	}
	return ""
}
