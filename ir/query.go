package ir

import (
	"slices"
	"strings"
)

// Has reports whether the page declares p in the given syntax.
func (p *Procedure) Has(s Syntax) bool { return slices.Contains(p.Syntaxes, s) }

// Index returns the position of the C parameter of a name, or -1.
func (p *Procedure) Index(name string) int {
	return slices.IndexFunc(p.Params, func(param Param) bool { return param.Name == name })
}

// MakesRequest reports whether a request is among the outputs.
func (p *Procedure) MakesRequest() bool {
	return slices.ContainsFunc(p.Params, func(param Param) bool {
		return param.Base() == "MPI_Request" && param.Writable() && param.Direction == Out
	})
}

// Counterparts returns, for each C parameter of p, the argument of s in its
// place, or nil. Arguments are matched by position, since names differ between
// the languages. Where the lists differ in length, as MPI_Init's do, or name the
// same things in another order, they are matched by name.
func (p *Procedure) Counterparts(s *Subroutine) []*Arg {
	matched := make([]*Arg, len(p.Params))
	if s == nil {
		return matched
	}
	args := s.Operands()
	taken := make([]bool, len(args))
	for i, param := range p.Params {
		if j := slices.IndexFunc(args, func(a Arg) bool { return strings.EqualFold(a.Name, param.Name) }); j >= 0 {
			matched[i], taken[j] = &args[j], true
		}
	}
	for i := range matched {
		if len(args) == len(matched) && matched[i] == nil && !taken[i] {
			matched[i] = &args[i]
		}
	}
	return matched
}

// Operands returns the arguments without the final ierror.
func (s *Subroutine) Operands() []Arg {
	if n := len(s.Args); n > 0 && IsErrorCode(s.Args[n-1].Name) {
		return s.Args[:n-1]
	}
	return s.Args
}

// IsErrorCode reports whether name is that of Fortran's error argument.
func IsErrorCode(name string) bool {
	return strings.EqualFold(name, "ierror") || strings.EqualFold(name, "ierr")
}

// Depth counts the pointers in the type; an array of any rank counts as one.
func (p Param) Depth() int {
	if strings.Contains(p.CType, "(") {
		return 1
	}
	return strings.Count(p.CType, "*") + min(strings.Count(p.CType, "["), 1)
}

// Base returns the type without const, pointers and dimensions.
func (p Param) Base() string {
	base := strings.TrimPrefix(p.CType, "const ")
	if i := strings.IndexAny(base, "*[&"); i >= 0 && !strings.Contains(base, "(") {
		return base[:i]
	}
	return base
}

// IsCallback reports whether the parameter is a function.
func (p Param) IsCallback() bool {
	base := strings.TrimSuffix(p.Base(), "_c")
	return strings.HasSuffix(base, "_function") || strings.HasSuffix(base, "_fn") || strings.Contains(base, "(")
}

// IsHandle reports whether the parameter is an MPI object passed by value.
func (p Param) IsHandle() bool {
	switch p.CType {
	case "MPI_Aint", "MPI_Count", "MPI_Offset", "MPI_Fint":
		return false
	}
	return p.Depth() == 0 && strings.Contains(p.CType, "MPI")
}

// Writable reports whether C lets the procedure write through the parameter.
func (p Param) Writable() bool {
	readOnly := strings.HasPrefix(p.CType, "const ") && p.Depth() == 1
	return p.Depth() > 0 && !readOnly && !p.IsCallback()
}

// Declaration spells the parameter as a prototype does: "const int counts[]".
func (p Param) Declaration() string {
	if p.Name == "" {
		return p.CType
	}
	if result, params, ok := strings.Cut(p.CType, "(*)"); ok {
		return result + " (*" + p.Name + ")" + params
	}
	element, _, _ := strings.Cut(p.CType, "[")
	base := strings.TrimRight(element, "*&")
	return base + " " + element[len(base):] + p.Name + p.CType[len(element):]
}
