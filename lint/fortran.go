package lint

import (
	"slices"
	"strings"

	"github.com/mpigen/mpigen/ir"
)

// fortranForms checks both Fortran forms, alone and against the C form.
func (c *checker) fortranForms() {
	for _, form := range []struct {
		*ir.Subroutine
		language string
	}{{c.Fortran, "Fortran"}, {c.F08, "Fortran 2008"}} {
		if form.Subroutine == nil {
			continue
		}
		c.header(form.Subroutine, form.language)
		if c.Has(ir.C) {
			c.againstC(form.Subroutine, form.language)
		}
	}
	if c.Fortran == nil || c.F08 == nil {
		return
	}
	old, modern := c.Counterparts(c.Fortran), c.Counterparts(c.F08)
	for i := range c.Params {
		if a, b := old[i], modern[i]; a != nil && b != nil && (a.Type == "LOGICAL" && b.Type == "INTEGER" || a.Type == "INTEGER" && b.Type == "LOGICAL") {
			c.report(a.Pos, "%s is %s in Fortran, but %s in Fortran 2008", a.Name, a.Type, b.Type)
		}
	}
}

func (c *checker) header(s *ir.Subroutine, language string) {
	if !strings.EqualFold(s.Name, c.Name) && !strings.EqualFold(s.Name+"_c", c.Name) {
		c.report(s.Pos, "the %s form is named %s", language, s.Name)
	}
	for _, a := range s.Args {
		if a.Type == "" {
			c.report(a.Pos, "the %s argument %s is not declared", language, a.Name)
		}
	}
}

func (c *checker) againstC(s *ir.Subroutine, language string) {
	// Fortran has no command line to pass, and no varargs.
	params := slices.DeleteFunc(slices.Clone(c.Params), func(p ir.Param) bool { return p.CType == "..." })
	variadic, args := len(params) < len(c.Params), s.Operands()
	if i := slices.IndexFunc(params, func(p ir.Param) bool { return p.Name == "argc" }); i >= 0 && i+2 <= len(params) && len(params) != len(args) {
		params = slices.Delete(params, i, i+2)
	}
	if len(args) == len(s.Args) && len(args) == len(params) && s.Result == "" && c.Returns == "int" && !variadic {
		c.report(s.Pos, "the %s form has no ierror", language)
	}
	if len(args) != len(params) {
		c.report(s.Pos, "the %s form has %d arguments besides ierror, but C has %d", language, len(args), len(params))
		return
	}
	for i, a := range c.Counterparts(s) {
		if a == nil || a.Type == "" {
			continue
		}
		p := c.Params[i]
		switch {
		case len(params) == len(c.Params) && a != &args[i]:
			c.report(s.Pos, "the %s form has %s in another place than C has", language, a.Name)
			return
		case p.Base() == "MPI_Aint" && a.Type == "INTEGER" && c.F08 == nil && c.checked == nil:
			// So it was in the procedures of MPI-1 that the standard has dropped.
		case !typesAgree(p, *a):
			c.fault(i, a.Pos, "%s is %s in C, but %s in %s", label(p, i), p.CType, a.Type, language)
		case p.Depth() == 0 && a.Dims != "" && !p.IsCallback():
			c.fault(i, a.Pos, "%s is a single %s in C, but an array in %s", label(p, i), p.CType, language)
		case strings.Contains(p.CType, "[") && a.Dims == "" && p.Base() != "char" && p.Base() != "void":
			c.fault(i, a.Pos, "%s is an array in C, but a scalar in %s", label(p, i), language)
		}
	}
}

var integerKinds = map[string]string{"MPI_Aint": "MPI_ADDRESS_KIND", "MPI_Count": "MPI_COUNT_KIND", "MPI_Offset": "MPI_OFFSET_KIND"}

// typesAgree reports whether a Fortran type can stand for a C type. It is true where we cannot tell.
func typesAgree(p ir.Param, a ir.Arg) bool {
	base, fortran := p.Base(), strings.ToUpper(a.Type)
	switch {
	case p.IsCallback():
		return fortran == "EXTERNAL" || strings.HasPrefix(fortran, "PROCEDURE")
	case base == "int":
		return fortran == "INTEGER" || fortran == "LOGICAL"
	case base == "char":
		return strings.HasPrefix(fortran, "CHARACTER")
	case integerKinds[base] != "":
		return strings.HasPrefix(fortran, "INTEGER") && strings.Contains(fortran, integerKinds[base])
	case base == "MPI_F08_status":
		return fortran == "TYPE(MPI_STATUS)"
	case strings.HasPrefix(base, "MPI_"):
		return fortran == "INTEGER" || fortran == "TYPE("+strings.ToUpper(base)+")"
	}
	return true
}
