package emit

import (
	"fmt"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/mpigen/mpigen/gen/output"
	"github.com/mpigen/mpigen/gen/plan"
)

// descriptor declares a proc.Proc, with a line for each parameter.
func (s *source) descriptor(name string, d *plan.Descriptor) {
	s.Var().Id(name).Op("=").Add(s.code("proc.Proc")).ValuesFunc(func(fields *jen.Group) {
		fields.Id("Name").Op(":").Lit(d.Name)
		if d.Large != "" {
			fields.Id("Large").Op(":").Lit(d.Large)
		}
		if d.When != "" {
			fields.Id("When").Op(":").Add(s.code(d.When))
		}
		for i, set := range []bool{d.Async, d.Collective, d.Local, d.Persistent} {
			if set {
				fields.Id([]string{"Async", "Collective", "Local", "Persistent"}[i]).Op(":").True()
			}
		}
		if len(d.Params) > 0 {
			fields.Id("Params").Op(":").Index().Add(s.code("proc.Param")).CustomFunc(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, func(params *jen.Group) {
				for _, p := range d.Params {
					// The package is imported by now, so the line can be one token, which is much quicker to render.
					params.Op(fmt.Sprintf("{Name: %q, Kind: proc.%s, Width: proc.%s, Flags: proc.%s}", p.Name, p.Kind, p.Width, strings.Join(p.Flags, " | proc.")))
				}
			})
		}
	})
}

// Std returns the file of the run time's package std, with those of the standard's
// descriptors and constants that have the Go names used.
func Std(p *plan.Plan, name string, used map[string]bool) (output.File, error) {
	e := &emitter{Plan: p, paths: importPaths(p, Module+"/generated")}
	e.paths["std"] = Module + "/libmpi/std"
	s := e.newSource("std", name)
	var constants []jen.Code
	for _, k := range plan.Constants() {
		if goName := plan.StdName(k.Name); used[goName] {
			constants = append(constants, s.codef("%s = %d", goName, k.Value).Comment(k.Name))
		}
	}
	s.doc(prose("The values of the standard ABI.")...)
	s.Const().Defs(constants...)
	for _, b := range p.Bindings {
		if goName := plan.StdName(b.Descriptor.Name); used[goName] {
			s.Line()
			s.doc(prose(goName + " describes " + b.Descriptor.Name + ".")...)
			s.descriptor(goName, b.Descriptor)
		}
	}
	return s.render(name)
}
