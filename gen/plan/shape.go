package plan

import (
	"regexp"
	"strings"

	"github.com/mpigen/mpigen/ir"
)

// A shape is a C parameter as rules see it.
type shape struct {
	name      string
	direction byte
	// base is the C type without const and MPI_. Logicals are "bool", and ints that
	// widen in the large-count form are "wide". suffix is its stars and brackets.
	base, suffix string
}

func (s *shape) hasType(t string) bool {
	if rest, ok := strings.CutPrefix(t, s.base); ok && rest == s.suffix {
		return true
	}
	if t == "" || t[1:] != s.suffix {
		return false
	}
	return t[0] == 'H' && handleOf(s.base) != nil || t[0] == 'N' && (s.base == "int" || s.base == "wide" || s.base == "Count")
}

var (
	logicalNames = whole("flag|reorder|high|commute|periods|remain_dims|weighted|is_set|readonly|continuous|atomic")
	typeParts    = regexp.MustCompile(`^(?:const )?(?:MPI_)?([\w .]*?)(?: ?const)?([*\[\]\d]*)$`)
	directions   = map[ir.Direction]byte{ir.In: '<', ir.Out: '>', ir.InOut: '&'}
)

func shapesOf(p, large *ir.Procedure) []shape {
	shapes := make([]shape, len(p.Params))
	for i, param := range p.Params {
		s := shape{name: param.Name, direction: directions[param.Direction], base: param.CType}
		if parts := typeParts.FindStringSubmatch(param.CType); parts != nil {
			s.base, s.suffix = parts[1], parts[2]
		}
		arg := fortranArg(p, i)
		switch {
		case s.suffix == "":
			// Pages mark some parameters as changed whose objects are, but a value only goes in.
			s.direction = '<'
		case s.base == "char" || s.base == "void":
			s.suffix = strings.ReplaceAll(s.suffix, "[]", "*")
		case s.suffix == "*" && isArray(s, arg):
			s.suffix = "[]"
		}
		switch {
		case s.base != "int":
		case logicalNames.MatchString(s.name) || arg.Type == "LOGICAL":
			s.base = "bool"
		case large != nil && len(large.Params) == len(p.Params) && strings.Contains(large.Params[i].CType, "MPI_"):
			s.base = "wide"
		}
		shapes[i] = s
	}
	return shapes
}

// isArray tells an array that a page spells as a pointer from a value by reference.
func isArray(s shape, arg ir.Arg) bool {
	if strings.HasPrefix(s.name, "array_of_") {
		return true
	}
	return s.base != "Status" && s.base != "Fint" && (arg.Dims != "" || s.direction == '<' && s.base == "int")
}

// fortranArg returns the Fortran argument at a C parameter's position, where the two lists line up.
func fortranArg(p *ir.Procedure, i int) ir.Arg {
	for _, form := range []*ir.Subroutine{p.F08, p.Fortran} {
		if args := dummies(form); len(args) == len(p.Params) {
			return args[i]
		}
	}
	return ir.Arg{}
}

// dummies returns the arguments other than ierror.
func dummies(form *ir.Subroutine) []ir.Arg {
	switch {
	case form == nil:
		return nil
	case hasIerror(form):
		return form.Args[:len(form.Args)-1]
	}
	return form.Args
}

func hasIerror(form *ir.Subroutine) bool {
	return len(form.Args) > 0 && strings.HasPrefix(strings.ToLower(form.Args[len(form.Args)-1].Name), "ierr")
}
