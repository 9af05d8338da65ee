package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mpigen/mpigen/gen/rules"
	"github.com/mpigen/mpigen/ir"
)

var typeParts = regexp.MustCompile(`^(?:const )?([\w .]*?)(?: ?const)?(\**(?:\[\w*\])*)$`)

// shape describes the parameters for the rules.
func (p *procedure) shape() error {
	p.params = make([]rules.Param, len(p.Params))
	for i, param := range p.Params {
		s := rules.Param{Name: param.Name, Direction: param.Direction, Base: param.CType, Facts: param.Facts}
		if parts := typeParts.FindStringSubmatch(param.CType); parts != nil {
			s.Base, s.Suffix = parts[1], parts[2]
		}
		switch {
		case s.Suffix == "":
			// Pages mark some parameters as changed whose objects are, but a value only goes in.
			s.Direction = ir.In
		case s.Base == "char" || s.Base == "void":
			s.Suffix = strings.Repeat("*", param.Depth())
		case s.Suffix == "*" && isArray(s, p.fortranArg(i)):
			s.Suffix = "[]"
		}
		if err := p.classify(&s, i); err != nil {
			return fmt.Errorf("its parameter %q %w", param.Name, err)
		}
		p.params[i] = s
	}
	for i := range p.params {
		if s := &p.params[i]; s.Suffix == "" && strings.Contains(s.Classes, "N") && p.counted(s.Name) != nil {
			s.Base = "length"
		}
	}
	return nil
}

// classify gives a parameter the type that rules know it by.
func (p *procedure) classify(s *rules.Param, i int) error {
	if enum := s.Facts.Get(ir.Enum); enum != "" && !slices.ContainsFunc(EnumTypes, func(e EnumType) bool { return e.Name == enum }) {
		return fmt.Errorf("is a member of %s, which is no enumeration of the typed API", enum)
	}
	if limit := s.Facts.Get(ir.Limit); limit != "" && !p.types.bounds(limit, s.Direction) {
		return fmt.Errorf("is shorter than %s; that must be a limit of the standard or, for an output, a number or a declared constant up to %d", limit, stringRoom)
	}
	stated := s.Facts.Get(ir.Type)
	h := p.types.handle(s.Base)
	if h != nil && h.c != s.Base { // a C type that only has the name of one of Go's
		h = nil
	}
	if stated != "" {
		if h = p.types.handle(stated); h == nil || h.standsFor != s.Base {
			return fmt.Errorf("is a %s, which no page declares as a handle type that is %s in C", stated, s.Base)
		}
	}
	switch structure := p.types.structs[s.Base]; {
	case h != nil:
		s.Base, s.Classes = h.Name, h.classes()
	case structure != "":
		s.Base, s.Classes = structure, "S"
	case p.types.integers[s.Base] || s.Facts.Get(ir.Enum) != "" && strings.HasPrefix(s.Base, "MPI_T_"):
		s.Base = "int"
	case s.Base == "int" && s.Facts.Get(ir.Kind) == "logical":
		s.Base = "bool"
	case s.Base == "int" && p.widens(i):
		s.Base = "wide"
	default:
		s.Base = strings.TrimPrefix(s.Base, "MPI_")
	}
	if s.Base == "int" || s.Base == "wide" || s.Base == "Count" {
		s.Classes = "N"
	}
	return nil
}

// widens reports whether an int is 64 bits wide in the large-count form.
func (p *procedure) widens(i int) bool {
	return p.large != nil && len(p.large.Params) == len(p.Params) && strings.Contains(p.large.Params[i].CType, "MPI_")
}

// counted returns the input arrays whose length a parameter is, which Go then need not pass.
func (p *procedure) counted(name string) (arrays []int) {
	for i, s := range p.params {
		isArray := strings.HasPrefix(s.Suffix, "[") || s.Facts.Get(ir.Kind) == "bytes"
		if isArray && s.Direction != ir.Out && s.Facts.Get(ir.Length) == name && name != "" {
			arrays = append(arrays, i)
		}
	}
	return arrays
}

// isArray tells an array that a page spells as a pointer from a value by reference.
func isArray(s rules.Param, arg ir.Arg) bool {
	if strings.HasPrefix(s.Name, "array_of_") || s.Facts.Get(ir.Length) != "" || s.Facts.Get(ir.Per) != "" {
		return true
	}
	return s.Base != "MPI_Status" && s.Base != "MPI_Fint" && (arg.Dims != "" || s.Direction == ir.In && s.Base == "int")
}

// fortranArg returns the Fortran argument at a C parameter's position, where the two lists line up.
func (p *procedure) fortranArg(i int) ir.Arg {
	for _, form := range []*ir.Subroutine{p.F08, p.Fortran} {
		if form != nil && len(form.Operands()) == len(p.Params) {
			return form.Args[i]
		}
	}
	return ir.Arg{}
}

// stringRoom is the storage that the run time gives a string that comes out.
const stringRoom = 1 << 14

// bounds reports whether the run time can hold a string to a limit.
func (t *typeSet) bounds(limit string, d ir.Direction) bool {
	if strings.HasPrefix(limit, "MPI_MAX_") {
		return slices.ContainsFunc(Constants(), func(k Constant) bool { return k.Name == limit })
	}
	size, declared := t.constants[limit]
	if !declared {
		size, _ = strconv.Atoi(limit)
	}
	return d == ir.Out && 0 < size && size <= stringRoom
}
