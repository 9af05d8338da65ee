package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mpigen/mpigen/ir"
)

// A Vendor holds what pages declare besides procedures. It all goes into the package of extensions.
type Vendor struct {
	Handles   []VendorHandle
	Structs   []VendorStruct
	Constants []VendorConstant
	Classes   []VendorClass
}

// A Declared thing has a name in C and one in Go.
type Declared struct{ Name, GoName string }

// A VendorHandle is a type of handle.
type VendorHandle struct {
	Declared
	// Width is its size in bytes, or zero for that of a communicator.
	Width int
	// Null gives the library's null handle, and NullName is the variable for Go's.
	Null     Code
	NullName string
}

// A VendorStruct is a struct with the layout that it has in C.
type VendorStruct struct {
	Declared
	Fields []Var
}

// A VendorConstant has one value on all libraries.
type VendorConstant struct {
	Declared
	Value int
}

// A VendorClass is an error class.
type VendorClass struct {
	Declared
	// Values gives its value on each library.
	Values Code
}

// fieldTypes gives the Go type that is laid out like a C one. An address is only a number, since Go must not follow it.
var fieldTypes = map[string]Code{"int": "int32", "MPI_Aint": "int", "MPI_Count": "int", "MPI_Offset": "int64", "double": "float64", "void*": "uintptr"}

// declare plans the vendors' types and constants, whose facts are complete.
func (p *planner) declare(declarations []*ir.Declaration) {
	byName, nulls := map[string]*ir.Declaration{}, map[string]bool{}
	for _, d := range declarations {
		byName[d.Name], nulls[d.Facts.Get(ir.Null)] = d, true
	}
	for _, d := range declarations {
		if nulls[d.Name] {
			continue
		}
		if err := p.declareOne(d, byName); err != nil {
			p.refuse(d.Pos, d.Name, err)
		}
	}
}

func (p *planner) declareOne(d *ir.Declaration, byName map[string]*ir.Declaration) error {
	sort, name := d.Facts.Get(ir.Declares), Declared{d.Name, StdName(d.Name)}
	if sort == "integer" {
		p.types.integers[d.Name] = true
		return nil
	}
	if !identifier.MatchString(name.GoName) || (sort == "handle" || sort == "struct") && isStandardType(name.GoName) {
		return errors.New("its name cannot be a Go name, or is that of a standard type")
	}
	if err := p.take(Extension+"."+name.GoName, d.Name); err != nil {
		return err
	}
	switch sort {
	case "handle":
		return p.declareHandle(d, name, byName[d.Facts.Get(ir.Null)])
	case "struct":
		return p.declareStruct(d, name)
	case "error-class":
		p.Vendor.Classes = append(p.Vendor.Classes, VendorClass{name, valuesOf(d.Facts)})
	default:
		value, err := strconv.ParseInt(d.Facts.Get(ir.Value), 0, 64)
		if err != nil {
			return errors.New("a Go constant needs one value for all libraries")
		}
		p.Vendor.Constants, p.types.constants[d.Name] = append(p.Vendor.Constants, VendorConstant{name, int(value)}), int(value)
	}
	return nil
}

func (p *planner) declareHandle(d *ir.Declaration, name Declared, null *ir.Declaration) error {
	h := VendorHandle{Declared: name, Null: "nil", NullName: name.GoName + "Null"}
	t := HandleType{Name: name.GoName, Package: Extension, c: d.Name, standsFor: d.Facts.Get(ir.InC)}
	switch t.standsFor {
	case "int":
		h.Width, t.width = 4, "Int"
	case "pointer":
		h.Width, t.width = 8, "Word"
	default:
		h.Null = "libmpi.KindComm.Null"
	}
	if null != nil {
		h.Null, h.NullName = valuesOf(null.Facts)+".Handle", StdName(null.Name)
	}
	if !identifier.MatchString(h.NullName) {
		return errors.New("the name of its null handle cannot be a Go name")
	}
	if err := p.take(Extension+"."+h.NullName, d.Name); err != nil {
		return err
	}
	p.Vendor.Handles = append(p.Vendor.Handles, h)
	p.types.handles[t.Name], p.types.handles[t.c], p.types.vendor[t.Name] = &t, &t, true
	return nil
}

func (p *planner) declareStruct(d *ir.Declaration, name Declared) error {
	s := VendorStruct{Declared: name}
	for _, text := range d.Facts.All(ir.Field) {
		cName, ctype, _ := strings.Cut(text, " ")
		field := Var{exported(cName), fieldTypes[ctype]}
		if field.Type == "" || !identifier.MatchString(field.Name) || slices.ContainsFunc(s.Fields, func(v Var) bool { return v.Name == field.Name }) {
			return fmt.Errorf("its field %s needs a name of its own, and the type int, MPI_Aint, MPI_Count, MPI_Offset, double or void*", cName)
		}
		s.Fields = append(s.Fields, field)
	}
	p.Vendor.Structs = append(p.Vendor.Structs, s)
	p.types.structs[d.Name], p.types.vendor[name.GoName] = name.GoName, true
	return nil
}

// valuesOf spells the values of a constant on each library.
func valuesOf(facts ir.Facts) Code {
	var values []string
	for _, library := range []struct {
		fact ir.FactName
		name string
	}{{ir.InMPICH, "MPICH"}, {ir.InOpenMPI, "OpenMPI"}, {ir.InABI, "Standard"}} {
		if value := cmp.Or(facts.Get(library.fact), facts.Get(ir.Value)); value != "" {
			values = append(values, "extension."+library.name+": "+value)
		}
	}
	return Code("extension.Values{" + strings.Join(values, ", ") + "}")
}
