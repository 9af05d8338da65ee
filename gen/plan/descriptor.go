package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/gen/rules"
	"github.com/mpigen/mpigen/ir"
)

// A Descriptor is the variable that describes a procedure to the run time: a proc.Proc.
type Descriptor struct {
	Var, Name, Large                     string
	When                                 Code
	Async, Collective, Local, Persistent bool
	Params                               []ParamDescriptor
}

// A ParamDescriptor is a proc.Param. Its kind, width and flags are the names of that package's constants.
type ParamDescriptor struct {
	Name, Kind, Width string
	Flags             []string
}

var phases = map[string]Code{"always": "proc.Always", "early": "proc.Early", "tools": "proc.Tools", "tools-start": "proc.Tools | proc.Always"}

func (p *procedure) descriptorName() string { return "proc" + exported(p.stem) }

func (p *procedure) describe() *Descriptor {
	scope := p.Facts.Get(ir.Scope)
	d := &Descriptor{
		Var: p.descriptorName(), Name: p.Name, When: phases[p.Facts.Get(ir.When)], Async: p.MakesRequest(),
		Collective: scope == "collective", Local: scope == "local", Persistent: p.Facts.Get(ir.Persistent) != "",
	}
	for i, s := range p.params {
		if s.Base == "..." {
			continue
		}
		param := ParamDescriptor{Name: s.Name, Kind: p.kindOf(i), Width: p.widthOf(i)}
		for _, flag := range []struct {
			name string
			set  bool
		}{
			{"In", s.Direction != ir.Out},
			{"Out", s.Direction != ir.In},
			{"Array", strings.HasPrefix(s.Suffix, "[")},
			{"RootOnly", s.Facts.Get(ir.Significant) == "root"},
			{"Kept", s.Facts.Get(ir.Kept) != ""},
		} {
			if flag.set {
				param.Flags = append(param.Flags, flag.name)
			}
		}
		kept := s.Facts.Get(ir.Kept)
		d.Params, d.Async = append(d.Params, param), d.Async || kept != "" && kept != "epoch"
	}
	return d
}

var (
	kindsOfFacts = map[string]string{
		"buffer": "Buffer", "packed": "Buffer", "logical": "Logical", "count": "Count", "displacement": "Displacement", "target-displacement": "Displacement",
		"rank": "Rank", "destination": "Destination", "source": "Source", "root": "Root", "tag": "Tag", "matched-tag": "Tag",
	}
	kindsOfTypes = map[string]string{"char": "Text", "Status": "Status", "int": "Integer", "wide": "Integer", "length": "Count", "Aint": "Integer", "Count": "Integer", "Offset": "Integer"}
	// ownKinds are the handles that descriptors tell apart.
	ownKinds = []string{"Comm", "Win", "File", "Group", "Datatype", "Op", "Request", "Message"}
)

func (p *procedure) kindOf(i int) string {
	switch s := p.params[i]; {
	case slices.Contains(ownKinds, s.Base):
		return s.Base
	case strings.ContainsAny(s.Classes, "HK"):
		return "Handle"
	case p.Params[i].IsCallback():
		return "Callback"
	default:
		return cmp.Or(kindsOfFacts[s.Facts.Get(ir.Kind)], kindsOfTypes[s.Base], "Other")
	}
}

func (p *procedure) widthOf(i int) string {
	s, ctype := p.params[i], strings.TrimPrefix(p.Params[i].CType, "const ")
	switch {
	case s.Suffix != "", p.Params[i].IsCallback(), ctype == "MPI_Aint", ctype == "MPI_Count", ctype == "MPI_Offset":
		return "Word"
	case isHandle(s):
		return cmp.Or(p.types.handle(s.Base).width, "OfHandle")
	case p.widens(i), p.large != nil && len(p.large.Params) != len(p.Params):
		return "Widening"
	}
	return "Int"
}

func isHandle(s rules.Param) bool { return strings.Contains(s.Classes, "H") }
