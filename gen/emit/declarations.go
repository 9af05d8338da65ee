package emit

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/mpigen/mpigen/gen/plan"
)

// declare adds the types and constants of a package.
func (e *emitter) declare(pkg string) {
	switch pkg {
	case plan.Typed, plan.Tools:
		e.source(pkg, "handles").handles(pkg)
		e.source(pkg, "constants").constants(pkg, e.own)
	case plan.Fortran, plan.F08:
		e.source(pkg, "handles").fortranHandles(pkg == plan.F08)
		e.source(pkg, "constants").fortranConstants(pkg == plan.F08)
	}
}

func (s *source) codef(format string, args ...any) *jen.Statement {
	return s.code(plan.Code(fmt.Sprintf(format, args...)))
}

// function declares a function of one expression.
func (s *source) function(doc string, signature, result *jen.Statement) {
	s.Line()
	s.doc(prose(doc)...)
	s.Func().Add(signature).Block(jen.Return(result))
}

// group declares the constants that are chosen, if there are any.
func (s *source) group(doc, keyword string, chosen func(plan.Constant) bool, define func(plan.Constant) *jen.Statement) {
	var definitions []jen.Code
	for _, k := range plan.Constants() {
		if chosen(k) {
			definitions = append(definitions, define(k))
		}
	}
	if len(definitions) > 0 {
		s.Line()
		s.doc(prose(doc)...)
		s.Id(keyword).Defs(definitions...)
	}
}

// handleType declares a type of handle, of which kind spells the run time's kind.
func (s *source) handleType(name, of, kind string) {
	receiver := plan.ReceiverName(name)
	s.Line()
	s.doc(prose(fmt.Sprintf("%s is the handle of %s.", name, of), "The zero value is the null handle. Copies are equal, and all become invalid when one is freed.")...)
	s.Type().Id(name).Add(s.code("libmpi.Handle"))
	s.function("Valid reports whether the handle refers to an object that still exists.",
		s.codef("(%s %s) Valid() bool", receiver, name), s.codef("libmpi.Handle(%s).Valid()", receiver))
	s.function("String returns the MPI name of a predefined handle, and describes any other.",
		s.codef("(%s %s) String() string", receiver, name), s.codef("libmpi.Describe(%s, libmpi.Handle(%s))", kind, receiver))
}

func (s *source) handles(pkg string) {
	for _, h := range plan.HandleTypes {
		if h.Package != pkg {
			continue
		}
		s.handleType(h.Name, h.Doc, "libmpi.Kind"+h.Name)
		if pkg == plan.Typed {
			s.function("ToC returns the library's own handle, an integer or an address, for C code to cast to its type.",
				s.codef("(%s %s) ToC() (uintptr, error)", plan.ReceiverName(h.Name), h.Name),
				s.codef("convert.ToC(libmpi.Kind%s, libmpi.Handle(%s))", h.Name, plan.ReceiverName(h.Name)))
			s.function(h.Name+"FromC returns the handle of an object that C code made. That must be a valid handle of the loaded library.",
				s.codef("%sFromC(handle uintptr) (%[1]s, error)", h.Name), s.codef("convert.FromC[%s](libmpi.Kind%[1]s, handle)", h.Name))
		}
		s.group("The predefined handles of type "+h.Name+".", "var", func(k plan.Constant) bool { return k.Type == h.Name }, func(k plan.Constant) *jen.Statement {
			if k.Null {
				return s.codef("%s %s", k.GoName, h.Name).Comment(k.Name)
			}
			return s.codef("%s = %s(libmpi.Predefined(%q))", k.GoName, h.Name, k.Name)
		})
	}
}

// constants declares the constants and the enumerations. In another module, these are the types
// of this module's own bindings, so that the two packages' values compare.
func (s *source) constants(pkg string, own bool) {
	ofType := func(name string) func(plan.Constant) bool {
		return func(k plan.Constant) bool { return k.Type == name && k.Package == pkg }
	}
	typed := func(goType string) func(plan.Constant) *jen.Statement {
		return func(k plan.Constant) *jen.Statement {
			return s.codef("%s %s = %d", k.GoName, goType, k.Value).Comment(k.Name)
		}
	}
	s.group("Special values and limits. They have the values of the standard ABI on every library; a library's own limits may be lower.",
		"const", ofType("int"), typed(""))
	s.group("The error classes.", "const", ofType("ErrorCode"), typed("mpi.ErrorCode"))
	for _, e := range plan.EnumTypes {
		if e.Package != pkg {
			continue
		}
		s.Line()
		s.doc(prose(fmt.Sprintf("%s is %s.", e.Name, e.Doc))...)
		if own {
			s.Type().Id(e.Name).Int()
			s.function("String returns the MPI name.", s.codef("(v %s) String() string", e.Name), s.codef("enums.%s.Format(int(v))", e.Name))
		} else {
			s.Type().Id(e.Name).Op("=").Qual(Module+"/generated/"+pkg, e.Name)
		}
		s.group("The values of "+e.Name+".", "const", ofType(e.Name), typed(e.Name))
	}
}

func (s *source) fortranHandles(typed bool) {
	for _, h := range plan.HandleTypes {
		if h.Package != plan.Typed {
			continue
		}
		name := "int"
		if typed && !h.IsKeyval() {
			name = "MPI_" + h.Name
			s.Line()
			s.doc(prose(fmt.Sprintf("%s is the handle of %s. Its MPI_VAL is the handle of package mpif.", name, h.Doc))...)
			s.Type().Id(name).Op("=").Add(s.codef("fortran.%s", h.Name))
		}
		s.function(fmt.Sprintf("To%s returns the same handle in the typed API.", h.Name),
			s.codef("To%s(h %s) mpi.%[1]s", h.Name, name), s.codef("mpi.%s(fortran.Handle(libmpi.Kind%[1]s, h))", h.Name))
		s.function(fmt.Sprintf("From%s undoes [To%[1]s].", h.Name),
			s.codef("From%s(h mpi.%[1]s) %s", h.Name, name), s.codef("fortran.Number[%s](libmpi.Kind%s, libmpi.Handle(h))", name, h.Name))
	}
}

func (s *source) fortranConstants(typed bool) {
	isStruct := func(k plan.Constant) bool { return typed && k.Handle != nil && !k.Handle.IsKeyval() }
	var types []string
	for _, k := range plan.Constants() {
		if k.Package == plan.Typed && !slices.Contains(types, k.Type) {
			types = append(types, k.Type)
			chosen := func(other plan.Constant) bool { return other.Type == k.Type && other.Package == plan.Typed }
			doc := fmt.Sprintf("The constants that package mpi gives the type %s.", k.Type)
			if isStruct(k) {
				s.group(doc, "var", chosen, func(k plan.Constant) *jen.Statement {
					return s.codef("%s = MPI_%s{MPI_VAL: %d}", k.Name, k.Type, k.Value)
				})
			} else {
				s.group(doc, "const", chosen, func(k plan.Constant) *jen.Statement { return s.codef("%s = %d", k.Name, k.Value) })
			}
		}
	}
}
