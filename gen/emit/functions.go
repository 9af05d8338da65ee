package emit

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/mpigen/mpigen/gen/plan"
)

func (s *source) binding(b *plan.Binding) {
	if b.Direct != "" {
		s.declare(&b.Func).Block(jen.Return(s.code(b.Direct)))
	} else {
		s.declare(&b.Func).BlockFunc(func(body *jen.Group) { s.marshal(body, b) })
	}
	if b.Direct == "" || strings.Contains(string(b.Direct), b.Descriptor.Var) {
		s.Line()
		s.descriptor(b.Descriptor.Var, b.Descriptor)
	}
}

func (s *source) marshal(body *jen.Group, b *plan.Binding) {
	var results []jen.Code
	for _, result := range b.Results[:len(b.Results)-1] {
		results = append(results, jen.Id(result.Name))
	}
	body.Id("c").Op(":=").Add(s.code("libmpi.Begin")).Call(jen.Op("&").Id(b.Descriptor.Var))
	for _, put := range b.Put {
		body.Add(s.code(put))
	}
	if len(b.Get) > 0 {
		body.If(s.code(b.Invoke)).Block(s.codes(b.Get)...)
	} else {
		body.Add(s.code(b.Invoke))
	}
	if len(b.GetEvenIfFailed) > 0 {
		body.If(jen.Id("c").Dot("Answered").Call()).Block(s.codes(b.GetEvenIfFailed)...)
	}
	body.Return(append(results, jen.Id("c").Dot("End").Call())...)
}

func (s *source) wrapper(w *plan.Wrapper) {
	s.declare(&w.Func).BlockFunc(func(body *jen.Group) {
		if len(w.Got) == 0 {
			body.Return(s.code(w.Call))
			return
		}
		for _, check := range w.Checks {
			body.If(jen.Err().Op(":=").Add(s.code(check)), jen.Err().Op("!=").Nil()).Block(s.code(w.Report), jen.Return())
		}
		if w.Stages {
			body.Var().Id("staging").Add(s.code("fortran.Staging"))
		}
		body.ListFunc(func(names *jen.Group) {
			for _, name := range w.Got {
				names.Id(name)
			}
		}).Op(":=").Add(s.code(w.Call))
		if len(w.OnSuccess) > 0 {
			body.If(jen.Err().Op("==").Nil()).Block(s.codes(w.OnSuccess)...)
		}
		for _, always := range w.Always {
			body.Add(s.code(always))
		}
		body.Add(s.code(w.Report))
	})
}
