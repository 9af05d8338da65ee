package syntax

import (
	"slices"
	"strings"

	"github.com/mpigen/mpigen/ir"
	"github.com/mpigen/mpigen/parser/internal/format"
)

var (
	builtinTypes = []string{"void", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "bool"}
	ignoredWords = []string{"extern", "static", "inline", "virtual", "volatile", "register", "restrict"}
	cStatements  = []string{"typedef", "return", "if", "else", "for", "while", "switch", "sizeof", "call", "subroutine", "function"}
)

// isMacro tells the likes of ROMIO_CONST, OMPI_DECLSPEC and _In_ from a type's name.
func isMacro(word string) bool { return word == strings.ToUpper(word) || word[0] == '_' }

// qualified reads a name with any C++ scopes before it.
func (ts tokens) qualified(i int) (name string, next int) {
	const deepest = 4
	name, next = ts[i].text, i+1
	for next < i+2*deepest && (ts.at(next).text == "::" || name == "MPI" && ts.at(next).text == ":") && ts.at(next+1).isName() {
		name, next = name+"::"+ts[next+1].text, next+2
	}
	return name, next
}

// cType reads a type up to the name that it declares. It returns "" if there is none.
func (ts tokens) cType(i int) (ctype string, next int) {
	const mostWords = 12
	var words []string
	var constant, named bool
	limit := i + mostWords
words:
	for ; i < limit && ts.at(i).isName(); i++ {
		switch w := ts[i].text; {
		case w == "const" || w == "CONST" || strings.HasSuffix(w, "_CONST"):
			constant = true
		case slices.Contains(ignoredWords, w):
		case !named && (slices.Contains(builtinTypes, w) || w == "struct" || w == "enum"):
			words = append(words, w)
		case isMacro(w) && ts.at(i+1).isName() && (ts.at(i+2).isName() || ts.at(i+2).text == "*" || len(words) > 0 && ts.at(i+2).text == "("):
			if len(words) > 0 && ts.at(i+2).text != "(" {
				break words
			}
		case len(words) == 0 || words[0] == "struct" && !named || words[0] == "enum" && !named:
			name, end := ts.qualified(i)
			words, named, i = append(words, name), true, end-1
		default:
			break words
		}
	}
	if len(words) == 0 && constant {
		words = []string{"int"} // as old C has it
	} else if len(words) == 0 {
		return "", i
	}
	if ctype = strings.Join(words, " "); constant {
		ctype = "const " + ctype
	}
	for limit = i + mostWords; i < limit; i++ {
		if t := ts.at(i).text; t == "*" || t == "&" {
			ctype += t
		} else if t != "const" && strings.Trim(t, "_") != "restrict" {
			break
		}
	}
	return ctype, i
}

// declarator reads a parameter's name and dimensions, or a function pointer.
func (ts tokens) declarator(i int, ctype string) (p ir.Param, next int) {
	p = ir.Param{CType: ctype, Pos: *ts[min(i, len(ts)-1)].pos}
	if end := ts.closing(i); ts.at(i).text == "(" && ts.at(i+1).text == "*" && end > 0 {
		if ts[end-1].isName() {
			p.Name = ts[end-1].text
		}
		i = end + 1
		if end = ts.closing(i); ts.at(i).text == "(" && end > 0 {
			var types []string
			params, _ := cParams(ts[i+1 : end])
			for _, param := range params {
				types = append(types, param.CType)
			}
			p.CType += "(*)(" + strings.Join(types, ",") + ")"
			return p, end + 1
		}
		p.CType += "[]"
	} else if ts.at(i).isName() {
		p.Name, i = ts[i].text, i+1
	}
	for ts.at(i).text == "[" {
		end := ts.closing(i)
		if end < 0 {
			p.CType += "[]"
			return p, len(ts)
		}
		p.CType, i = p.CType+"["+strings.ReplaceAll(ts[i+1:end].expression(), "*", "")+"]", end+1
	}
	return p, i
}

// A fault is a slip in a parameter list.
type fault struct {
	at      token
	message string
}

// cParams reads a C or C++ parameter list.
func cParams(list tokens) (params []ir.Param, faults []fault) {
	params = []ir.Param{}
	if len(list) == 1 && list[0].text == "void" {
		return params, nil
	}
	for _, part := range list.split() {
		if len(part) == 0 {
			faults = append(faults, fault{list[0], "a comma too many"})
		}
		for i := 0; i < len(part) && part[i].text != "="; {
			if part[i].text == "..." {
				params = append(params, ir.Param{CType: "...", Pos: *part[i].pos})
				break
			}
			ctype, next := part.cType(i)
			if ctype == "" {
				faults = append(faults, fault{part[i], "stray text among the parameters"})
				i = max(next, i+1)
				continue
			}
			if i > 0 && len(params) > 0 && part[i-1].text != junk {
				faults = append(faults, fault{part[i], "no comma after " + params[len(params)-1].Declaration()})
			}
			var p ir.Param
			p, i = part.declarator(next, ctype)
			params = append(params, p)
		}
	}
	return params, faults
}

// prototype reads a C or C++ function declaration.
func (s *scanner) prototype(i int) int {
	if !s.at(i).isName() || s.startsType(i) && s.at(i).text != "double" || slices.Contains(cStatements, strings.ToLower(s.at(i).text)) {
		return i
	}
	returns, at := s.cType(i)
	if s.at(at).text == "(" {
		returns, at = "", i
	}
	if !s.at(at).isName() || slices.Contains(builtinTypes, s.at(at).text) {
		return i
	}
	name, open := s.qualified(at)
	if s.at(open).text != "(" || s.at(open+1).text == "*" {
		return i
	}
	list, next, closed := s.arguments(open)
	params, faults := cParams(list)
	// Nothing but a prototype has the shape "Result name(MPI_Comm comm);", whatever the result is called.
	unmistakable := closed && len(faults) == 0 && !s.at(at).gap && !IsMPIName(name) && slices.ContainsFunc(params, HasMPIType) &&
		(s.at(next).text == ";" || s.at(next).text == "" || s.at(next).first)
	if !unmistakable && !s.plausibleResult(returns, at) {
		return i
	}
	if strings.Contains(name, "::") || s.language == ir.CXX && !IsMPIName(name) && returns != "" {
		return s.method(ir.Method{Name: name, Returns: returns, Params: params, Pos: *s.at(at).pos}, next)
	}
	if returns != "" {
		next = s.oldStyle(params, next)
	}
	if !s.isPrototype(returns, list, params) || s.at(next).text == "{" {
		return i
	}
	if returns == "" {
		returns = "int"
		s.slip(s.at(at), "%s: the C prototype has no return type", name)
	}
	if !closed {
		faults = append(faults, fault{s.at(at), "no closing parenthesis"})
	}
	for _, f := range slices.CompactFunc(faults, func(a, b fault) bool { return a.message == b.message }) {
		s.slip(f.at, "%s: the C prototype has %s", name, f.message)
	}
	s.C = append(s.C, &ir.Procedure{Name: name, Pos: *s.at(at).pos, Returns: returns, Params: params})
	s.cNames[strings.ToLower(name)] = true
	return next
}

// HasMPIType reports whether p is of a type such as MPI_Comm. The mpi_t of
// libraries for multi-precision integers is not one.
func HasMPIType(p ir.Param) bool {
	base := p.Base()
	return IsMPIName(base) && strings.Contains(base, "MPI")
}

// plausibleResult tells a return type from a word of prose before the name at i.
func (s *scanner) plausibleResult(returns string, i int) bool {
	if returns == "" {
		return true
	}
	if s.at(i).gap {
		return false
	}
	return isTypeName(ir.Param{CType: returns}.Base()) || s.language == ir.CXX || s.language == ir.C && !s.at(i).first && strings.Contains(s.at(i).text, "_")
}

func isTypeName(base string) bool {
	return slices.Contains(builtinTypes, word(base)) || strings.ContainsAny(base, "_: ")
}

// isPrototype tells a C declaration from a Fortran one, from a call and from prose.
func (s *scanner) isPrototype(returns string, list tokens, params []ir.Param) bool {
	typed := 0
	for _, p := range params {
		if base := p.Base(); p.Name != "" && (slices.Contains(builtinTypes, word(base)) || isTypeName(base) && !isMacro(base)) {
			typed++
		}
	}
	switch {
	case slices.ContainsFunc(list, func(t token) bool { return t.text == "::" }):
		return false
	case returns == "":
		return 2*typed > len(params) && !s.inFortran()
	case s.inFortran():
		return typed > 0
	}
	return true
}

// oldStyle reads the declarations that follow a K&R header into its parameters.
func (s *scanner) oldStyle(params []ir.Param, i int) int {
	for {
		ctype, next := s.cType(i)
		base := strings.TrimRight(ctype, "*")
		for ctype != "" && s.at(next).isName() {
			p, end := s.declarator(next, ctype)
			k := slices.IndexFunc(params, func(q ir.Param) bool { return q.Name == "" && q.CType == p.Name })
			if k < 0 {
				return i
			}
			if params[k], i = p, end+1; s.at(end).text != "," {
				break
			}
			for ctype, next = base, i; s.at(next).text == "*"; next++ {
				ctype += "*"
			}
		}
		if i <= next {
			return i
		}
	}
}

// Typedefs returns the function types that blocks define.
func Typedefs(blocks []format.Block) []*ir.Procedure {
	var types []*ir.Procedure
	for _, block := range blocks {
		if !slices.ContainsFunc(block.Lines, func(l format.Line) bool { return strings.Contains(l.Text, "typedef") }) {
			continue
		}
		ts := tokenize([]format.Block{block})
		for i, t := range ts {
			if t.text != "typedef" {
				continue
			}
			returns, at := ts.cType(i + 1)
			open := at + 1
			if ts.at(at).text == "(" {
				open = ts.closing(at) + 1
				at = open - 2
			}
			if returns == "" || !ts.at(at).isName() || ts.at(open).text != "(" {
				continue
			}
			if end := ts.closing(open); end > 0 {
				params, _ := cParams(ts[open+1 : end])
				types = append(types, &ir.Procedure{Name: ts[at].text, Pos: *t.pos, Returns: returns, Params: params})
			}
		}
	}
	return types
}
