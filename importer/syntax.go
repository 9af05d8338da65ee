package importer

import (
	"strings"

	"github.com/mpigen/mpigen/ir"
)

type syntaxBlock struct{ Title, Language, Code string }

func syntaxBlocks(page *ir.Page) []syntaxBlock {
	var c, fortran, f08, large, cxx []string
	seen := map[string]bool{}
	for _, p := range page.Procedures {
		if seen[p.Name] = true; p.Has(ir.C) {
			c = append(c, prototype(p.Returns, p.Name, p.Params))
		}
		if p.Fortran != nil {
			fortran = append(fortran, subroutine(p.Fortran, false))
		}
		// Of two overloads, the large-count one must come second.
		if base, ok := strings.CutSuffix(p.Name, "_c"); p.F08 != nil && ok && !seen[base] {
			large = append(large, subroutine(p.F08, true))
		} else if p.F08 != nil {
			f08 = append(f08, subroutine(p.F08, true))
		}
		for _, m := range p.CXX {
			text := prototype(m.Returns, m.Name, m.Params)
			if m.Const {
				text += " const"
			}
			cxx = append(cxx, text)
		}
	}
	var blocks []syntaxBlock
	add := func(title, language, preface string, declarations []string) {
		if len(declarations) > 0 {
			blocks = append(blocks, syntaxBlock{title, language, preface + "\n" + strings.Join(declarations, "\n\n")})
		}
	}
	add("C", "c", "#include <mpi.h>", c)
	add("Fortran", "fortran", "USE MPI", fortran)
	add("Fortran 2008", "fortran", "USE mpi_f08", append(f08, large...))
	add("C++", "cpp", "#include <mpi.h>", cxx)
	return blocks
}

func typedefs(page *ir.Page) string {
	var lines []string
	for _, p := range page.Callbacks {
		lines = append(lines, prototype("typedef "+p.Returns, p.Name, p.Params)+";")
	}
	return strings.Join(lines, "\n")
}

func prototype(returns, name string, params []ir.Param) string {
	var items []string
	for _, p := range params {
		items = append(items, p.Declaration())
	}
	if len(items) == 0 && !strings.Contains(name, "::") {
		items = []string{"void"}
	}
	return wrap(strings.TrimSpace(returns+" "+name+"("), items) + ")"
}

// subroutine writes a header and one declaration for each type and set of attributes.
func subroutine(s *ir.Subroutine, modern bool) string {
	var names, kinds []string
	entities := map[string][]string{}
	for _, a := range s.Args {
		if names = append(names, a.Name); a.Type == "" {
			continue
		}
		kind, entity := declaration(a, modern), a.Name
		if a.Dims != "" && a.Dims != ".." {
			entity += "(" + a.Dims + ")"
		}
		if entities[kind] == nil {
			kinds = append(kinds, kind)
		}
		entities[kind] = append(entities[kind], entity)
	}
	lines := []string{wrap(strings.TrimSpace(fortranType(s.Result)+" "+s.Name+"("), names) + ")"}
	for _, kind := range kinds {
		lines = append(lines, wrap("    "+kind+" ", entities[kind]))
	}
	return strings.Join(lines, "\n")
}

func fortranType(name string) string {
	return strings.Replace(name, "DOUBLEPRECISION", "DOUBLE PRECISION", 1)
}

func declaration(a ir.Arg, modern bool) string {
	parts := []string{fortranType(a.Type)}
	if a.Dims == ".." {
		parts = append(parts, "DIMENSION(..)")
	}
	if a.Optional {
		parts = append(parts, "OPTIONAL")
	}
	if a.Intent != "" {
		parts = append(parts, "INTENT("+strings.ToUpper(string(a.Intent))+")")
	}
	if a.Asynchronous {
		parts = append(parts, "ASYNCHRONOUS")
	}
	if !modern && len(parts) == 1 {
		return parts[0]
	}
	return strings.Join(parts, ", ") + " ::"
}

// wrap lists items after start, on as many lines as they need.
func wrap(start string, items []string) string {
	const width = 98
	lines := []string{start}
	for i, item := range items {
		switch last := &lines[len(lines)-1]; {
		case i == 0:
			*last += item
		case len(*last)+len(", ")+len(item) > width:
			*last += ","
			lines = append(lines, "        "+item)
		default:
			*last += ", " + item
		}
	}
	return strings.Join(lines, "\n")
}
