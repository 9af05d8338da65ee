package facts

import (
	"slices"
	"strings"

	"github.com/mpigen/mpigen/ir"
)

// A habit is what the usual names of parameters mean. A name that starts or ends with "*" is a suffix or a prefix.
type habit struct {
	name  ir.FactName
	value string
	names []string
}

// integerHabits are for integers and arrays of them. The first that has the name counts.
var integerHabits = []habit{
	{ir.Kind, "logical", strings.Fields("flag reorder high commute periods remain_dims weighted is_set readonly continuous atomic")},
	{ir.Kind, "destination", strings.Fields("dest target_rank")},
	{ir.Kind, "source", strings.Fields("source")},
	{ir.Kind, "root", strings.Fields("root")},
	{ir.Kind, "rank", strings.Fields("rank newrank rank_source rank_dest ranks ranks1 ranks2")},
	{ir.Kind, "tag", strings.Fields("tag sendtag recvtag")},
	{ir.Kind, "error-code", strings.Fields("errorcode errorclass err")},
	{ir.Kind, "count", strings.Fields("*count *counts blocklength *blocklengths n num_* *len *length")},
	{ir.Kind, "index", strings.Fields("*index")},
	{ir.Kind, "target-displacement", strings.Fields("target_disp")},
	{ir.Kind, "displacement", strings.Fields("*displs *displacements")},
	{ir.Enum, "AccessMode", strings.Fields("amode")},
	{ir.Enum, "Assertion", strings.Fields("assert")},
	{ir.Enum, "Binding", strings.Fields("bind")},
	{ir.Enum, "Combiner", strings.Fields("combiner")},
	{ir.Enum, "Comparison", strings.Fields("result")},
	{ir.Enum, "LockType", strings.Fields("lock_type")},
	{ir.Enum, "Order", strings.Fields("order")},
	{ir.Enum, "PvarClass", strings.Fields("var_class")},
	{ir.Enum, "Scope", strings.Fields("scope")},
	{ir.Enum, "SplitType", strings.Fields("split_type")},
	{ir.Enum, "ThreadLevel", strings.Fields("required provided")},
	{ir.Enum, "Topology", strings.Fields("status")},
	{ir.Enum, "TypeClass", strings.Fields("typeclass")},
	{ir.Enum, "Verbosity", strings.Fields("verbosity")},
	{ir.Enum, "Whence", strings.Fields("whence")},
}

var textHabits = []habit{
	{ir.Limit, "MPI_MAX_PORT_NAME", strings.Fields("port_name")},
	{ir.Limit, "MPI_MAX_OBJECT_NAME", strings.Fields("comm_name type_name win_name")},
	{ir.Limit, "MPI_MAX_STRINGTAG_LEN", strings.Fields("stringtag")},
	{ir.Limit, "MPI_MAX_DATAREP_STRING", strings.Fields("datarep")},
}

func (h habit) has(name string) bool {
	return slices.ContainsFunc(h.names, func(pattern string) bool {
		if suffix, ok := strings.CutPrefix(pattern, "*"); ok {
			return strings.HasSuffix(name, suffix)
		}
		if prefix, ok := strings.CutSuffix(pattern, "*"); ok {
			return strings.HasPrefix(name, prefix)
		}
		return name == pattern
	})
}

// suppose adds a fact, unless one of its name is known.
func suppose(facts *ir.Facts, name ir.FactName, value string) {
	if facts.Get(name) == "" {
		*facts = append(*facts, ir.Fact{Name: name, Value: value})
	}
}

// imply adds what a procedure's names, types and Fortran forms say. frees says that a type's declaration names it as its end.
func imply(p *ir.Procedure, frees bool) {
	name := strings.TrimSuffix(p.Name, "_c")
	initializes := strings.HasSuffix(name, "_init")
	f08, fortran := p.Counterparts(p.F08), p.Counterparts(p.Fortran)
	for i := range p.Params {
		param := &p.Params[i]
		for _, arg := range []*ir.Arg{f08[i], fortran[i]} {
			if arg != nil {
				implyFromFortran(p, param, arg, f08)
			}
		}
		implyFromType(p, i)
		switch handle := param.Depth() == 1 && (ir.Param{CType: param.Base()}).IsHandle(); {
		case handle && param.Direction == ir.InOut && (frees || strings.HasSuffix(name, "_free")):
			suppose(&param.Facts, ir.Role, "freed")
		case param.CType == "MPI_Comm*" && initializes && param.Facts.Get(ir.Type) == "":
			suppose(&param.Facts, ir.Role, "inactive")
		}
	}
	if initializes && p.MakesRequest() {
		suppose(&p.Facts, ir.Persistent, "yes")
	}
	if p.Returns == "int" {
		suppose(&p.Facts, ir.Result, usualResult(p))
	}
}

// classified reports whether it is known what a parameter is.
func classified(param *ir.Param) bool {
	return slices.ContainsFunc(param.Facts, func(f ir.Fact) bool { return f.Name == ir.Kind || f.Name == ir.Enum || f.Name == ir.Type })
}

func implyFromFortran(p *ir.Procedure, param *ir.Param, arg *ir.Arg, f08 []*ir.Arg) {
	if arg.Type == "LOGICAL" && param.Base() == "int" && !classified(param) {
		suppose(&param.Facts, ir.Kind, "logical")
	}
	last := arg.Dims[strings.LastIndex(arg.Dims, ",")+1:]
	if i := slices.IndexFunc(f08, func(other *ir.Arg) bool { return other != nil && other.Name == last }); i >= 0 {
		suppose(&param.Facts, ir.Length, p.Params[i].Name)
	}
}

func implyFromType(p *ir.Procedure, i int) {
	param := &p.Params[i]
	var habits []habit
	switch param.Base() {
	case "int", "MPI_Aint", "MPI_Count":
		if !classified(param) {
			habits = integerHabits
		}
	case "char":
		habits = textHabits
		if _, size, ok := strings.Cut(strings.TrimSuffix(param.CType, "]"), "["); ok && size != "" {
			suppose(&param.Facts, ir.Limit, size)
		}
		if param.Direction == ir.Out && param.Name == "key" {
			suppose(&param.Facts, ir.Limit, "MPI_MAX_INFO_KEY")
		}
	case "MPI_T_cb_safety":
		suppose(&param.Facts, ir.Enum, "CallbackSafety")
	case "MPI_T_source_order":
		suppose(&param.Facts, ir.Enum, "SourceOrder")
	case "void":
		typed := slices.ContainsFunc(p.Params, func(q ir.Param) bool { return q.Base() == "MPI_Datatype" })
		if typed && param.Facts.Get(ir.Role) == "" {
			suppose(&param.Facts, ir.Kind, "buffer")
		}
		if typed && p.MakesRequest() {
			suppose(&param.Facts, ir.Kept, "request")
		}
	}
	k := slices.IndexFunc(habits, func(h habit) bool { return h.has(param.Name) })
	switch {
	case k < 0:
	case habits[k].value == "tag" && i > 0 && p.Params[i-1].Facts.Get(ir.Kind) == "source":
		suppose(&param.Facts, ir.Kind, "matched-tag")
	default:
		suppose(&param.Facts, habits[k].name, habits[k].value)
	}
	if i > 0 && param.Name == "resultlen" && p.Params[i-1].Base() == "char" {
		suppose(&p.Params[i-1].Facts, ir.Limit, "MPI_MAX_LIBRARY_VERSION_STRING") // the longest of the standard
	}
}

// usualResult tells an int that is an answer from an error code. A vendor's procedure that has
// no output and no ierror answers if it has no parameters or if its name asks a question.
func usualResult(p *ir.Procedure) string {
	reports := func(form *ir.Subroutine) bool { return form != nil && len(form.Operands()) < len(form.Args) }
	switch {
	case strings.HasPrefix(p.Name, "MPI_"), reports(p.Fortran), reports(p.F08), slices.ContainsFunc(p.Params, ir.Param.Writable):
	case len(p.Params) == 0:
		return "number"
	case slices.ContainsFunc(strings.Split(strings.ToLower(p.Name), "_"), func(word string) bool { return word == "is" || word == "has" }):
		return "logical"
	}
	return "error"
}
