package emit

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/mpigen/mpigen/gen/plan"
)

// vendor declares the types and constants of the package of extensions.
func (e *emitter) vendor() {
	for _, h := range e.Vendor.Handles {
		s := e.source(plan.Extension, "handles")
		s.handleType(h.GoName, "an "+h.Name, plan.Extension+".kind"+h.GoName)
		s.declaration(h.NullName+" is the null handle.", "var %s %s", h.NullName, h.GoName)
		s.Line()
		s.Add(s.codef("var kind%s = extension.Kind(%q, %d, %s)", h.GoName, h.Name, h.Width, h.Null))
	}
	for _, t := range e.Vendor.Structs {
		s := e.source(plan.Extension, "handles")
		s.Line()
		s.doc(prose(fmt.Sprintf("%s is %s.", t.GoName, t.Name))...)
		s.Type().Id(t.GoName).StructFunc(func(fields *jen.Group) {
			for _, field := range t.Fields {
				fields.Id(field.Name).Add(s.code(field.Type))
			}
		})
	}
	for _, k := range e.Vendor.Constants {
		e.source(plan.Extension, "constants").declaration(k.GoName+" is "+k.Name+".", "const %s = %d", k.GoName, k.Value)
	}
	for _, k := range e.Vendor.Classes {
		e.source(plan.Extension, "constants").declaration(k.GoName+" is the error class "+k.Name+", for errors.Is.",
			"var %s mpi.ErrorCode = extension.ErrorClass(%q, %s)", k.GoName, k.Name, k.Values)
	}
}

func (s *source) declaration(doc, format string, args ...any) {
	s.Line()
	s.doc(prose(doc)...)
	s.Add(s.codef(format, args...))
}
