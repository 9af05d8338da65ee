package syntax

import (
	"slices"
	"strings"

	"github.com/mpigen/mpigen/ir"
)

// startsType reports whether a Fortran type begins at i.
func (ts tokens) startsType(i int) bool {
	t, next := ts.at(i), ts.at(i+1)
	switch {
	case t.is("type"), t.is("class"), t.is("procedure"):
		return next.text == "(" // TYPE is also a common name for an argument
	case t.is("double"):
		return next.is("precision")
	}
	return slices.ContainsFunc(plainTypes, t.is)
}

var plainTypes = []string{"integer", "logical", "character", "real", "complex", "external", "doubleprecision", "<type>"}

// fortranType reads the type that startsType found.
func (ts tokens) fortranType(i int) (name string, next int) {
	name, i = strings.ToUpper(ts[i].text), i+1
	switch name {
	case "<TYPE>":
		return "<type>", i
	case "DOUBLE":
		return "DOUBLEPRECISION", i + 1
	}
	if ts.at(i).text == "*" {
		if name, i = name+"*", i+1; ts.at(i).isWord() {
			return name + ts[i].text, i + 1
		}
	}
	if ts.at(i).text != "(" {
		return name, i
	}
	end := ts.closing(i)
	if end < 0 {
		return name, i + 1
	}
	selector := ts[i+1 : end].expression()
	if key, value, ok := strings.Cut(selector, "="); ok {
		selector = strings.ToUpper(key) + "=" + value
	} else if name == "INTEGER" {
		selector = "KIND=" + selector
	}
	return name + "(" + selector + ")", end + 1
}

// subroutine reads a Fortran header and the declarations of its arguments.
func (s *scanner) subroutine(start int) int {
	sub, i := &ir.Subroutine{Args: []ir.Arg{}}, start
	if s.startsType(i) {
		sub.Result, i = s.fortranType(i)
	}
	if t := s.at(i); t.is("subroutine") || t.is("function") || t.is("call") {
		i++
	}
	if !s.startsHeader(i) {
		return start
	}
	name := s.at(i)
	sub.Name, sub.Pos = name.text, *name.pos
	list, next, closed := s.arguments(i + 1)
	slips := len(s.Slips)
	if !closed {
		s.slip(name, "%s: the Fortran header has no closing parenthesis", sub.Name)
	}
	s.dummies(sub, list)
	if s.at(next).is("bind") && s.closing(next+1) > 0 {
		next = s.closing(next+1) + 1
	}
	end, modern := s.body(sub, next)
	// Without a word on the language, only declarations tell a header from a call.
	if !s.inFortran() && end == next && sub.Result == "" {
		s.Slips = s.Slips[:slips]
		return start
	}
	if s.language == ir.F08 || !s.inFortran() && (modern || sub.Name != strings.ToUpper(sub.Name) && sub.Name != strings.ToLower(sub.Name)) {
		s.F08 = append(s.F08, sub)
	} else {
		s.Fortran = append(s.Fortran, sub)
	}
	return end
}

// startsHeader reports whether a procedure's name and its arguments begin at i.
func (s *scanner) startsHeader(i int) bool {
	t := s.at(i)
	if !t.isName() || s.at(i+1).text != "(" || s.startsType(i) {
		return false
	}
	known := IsMPIName(t.text) || s.cNames[strings.ToLower(t.text)]
	return known || s.inFortran() && t.first && strings.Contains(t.text, "_") && s.at(i+2).isName() && s.at(i+3).text == ","
}

// dummies reads the names in a header.
func (s *scanner) dummies(sub *ir.Subroutine, list tokens) {
	for _, part := range list.split() {
		named := false
		for i := 0; i < len(part); i++ {
			switch t := part[i]; {
			case t.text == "(":
				i = max(i, part.closing(i))
			case t.isName():
				if named {
					s.slip(t, "%s: the Fortran header has no comma before %s", sub.Name, t.text)
				}
				sub.Args, named = append(sub.Args, ir.Arg{Name: t.text, Pos: *t.pos}), true
			}
		}
	}
}

func argument(sub *ir.Subroutine, t token) *ir.Arg {
	if i := slices.IndexFunc(sub.Args, func(a ir.Arg) bool { return t.is(a.Name) }); i >= 0 {
		return &sub.Args[i]
	}
	return nil
}

// body reads declarations. It also reports whether they have Fortran 90's intents.
func (s *scanner) body(sub *ir.Subroutine, i int) (next int, modern bool) {
	for end := i; ; end = i {
		if s.at(i).is("use") && s.at(i+1).text == "," || s.at(i).is("implicit") || s.at(i).is("import") {
			for i++; i < len(s.tokens) && !s.at(i).first && !s.startsType(i); {
				i++
			}
			continue
		}
		if !s.startsType(i) {
			// Skip a stray mark or a damaged line, if declarations go on after it.
			for i++; i < len(s.tokens) && !s.at(i).first; {
				i++
			}
			if t := s.at(end); t.gap || s.startsHeader(end) || t.is("use") || !s.startsType(i) || s.at(i).gap {
				return end, modern
			}
		}
		var decl ir.Arg
		decl.Type, i = s.fortranType(i)
		if s.at(i).is("function") && s.at(i+2).text == "(" && !s.at(i+1).first || s.startsHeader(i) && argument(sub, s.at(i)) == nil {
			return end, modern
		}
		i = s.attributes(&decl, i)
		i = s.entities(sub, decl, i)
		modern = modern || decl.Intent != ""
	}
}

// attributes reads what stands between a type and the names that it declares.
func (s *scanner) attributes(decl *ir.Arg, i int) int {
	for ; ; i++ {
		t := s.at(i)
		switch end := s.closing(i + 1); {
		case t.text == "," || t.text == "::" || t.text == ":":
		case t.is("optional"):
			decl.Optional = true
		case t.is("asynchronous"):
			decl.Asynchronous = true
		case t.is("dimension") && end > 0:
			decl.Dims, i = s.tokens[i+2:end].expression(), end
		case t.is("intent") && end > 0:
			if d := ir.Direction(strings.ToLower(s.tokens[i+2 : end].expression())); d == ir.In || d == ir.Out || d == ir.InOut {
				decl.Intent = d
			}
			i = end
		case t.isName() && s.at(i-1).text == "," && s.at(i+1).text == "::":
		default:
			return i
		}
	}
}

// entities reads the names of one declaration into the arguments of sub.
func (s *scanner) entities(sub *ir.Subroutine, decl ir.Arg, i int) int {
	for separated := true; ; {
		t := s.at(i)
		if t.text == "," || t.text == "&" {
			separated, i = true, i+1
			continue
		}
		if !t.isName() || s.startsType(i) && (t.first || !separated || !t.is("type")) {
			return i
		}
		arg := argument(sub, t)
		if arg == nil && (!separated || t.gap || s.startsHeader(i) && (t.first || IsMPIName(t.text))) || !separated && arg.Type != "" {
			return i
		}
		entity := decl
		if i++; s.at(i).text == "(" && s.closing(i) > 0 {
			entity.Dims, i = s.tokens[i+1:s.closing(i)].expression(), s.closing(i)+1
		}
		switch entity.Pos, separated = *t.pos, false; {
		case arg == nil && t.is(sub.Name):
			sub.Result = decl.Type
		case arg == nil:
			s.slip(t, "%s: %s is declared but is not an argument", sub.Name, t.text)
		case arg.Type != "":
			s.slip(t, "%s: %s is declared twice", sub.Name, t.text)
		default:
			entity.Name = arg.Name
			*arg = entity
		}
	}
}
