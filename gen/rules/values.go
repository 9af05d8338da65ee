package rules

import "fmt"

// The constructors here spell the values that many rules share. k is the index
// of a parameter within the rule's pattern.

func param(k int) string { return fmt.Sprint("$", k) }

func list(values ...Value) []Value { return values }

func one(name, goType, fortran string) []Value { return []Value{{name, goType, fortran}} }

// plain is an input that Fortran passes as it is.
func plain(k int, goType string) Value { return Value{param(k), goType, param(k)} }

func integer(k int) Value { return plain(k, "int") }

// typed is an input that Fortran passes as a plain integer.
func typed(k int, goType string) Value { return Value{param(k), goType, goType + "(" + param(k) + ")"} }

// head is an input array of which Fortran passes a count.
func head(k int, goType string, count int) Value {
	return Value{param(k), goType, fmt.Sprintf("$%d[:$%d]", k, count)}
}

func text(k int) Value { return Value{param(k), "string", fmt.Sprintf("fortran.Trim($%d)", k)} }

func stripped(k int) Value { return Value{param(k), "string", fmt.Sprintf("fortran.Strip($%d)", k)} }

func handle(k int, kind string) Value {
	return Value{param(k), "api." + kind, fmt.Sprintf("api.%s(fortran.Handle(libmpi.Kind%[1]s, $%d))", kind, k)}
}

// handleAt is a handle that Fortran passes by reference.
func handleAt(k int, kind string) Value {
	return Value{param(k), "api." + kind, fmt.Sprintf("api.%s(fortran.Handle(libmpi.Kind%[1]s, fortran.Get($%d)))", kind, k)}
}

// handleArray is an array of handles, which array spells in Fortran.
func handleArray(k int, kind, array string) Value {
	return Value{param(k), "[]api." + kind, fmt.Sprintf("fortran.Handles(libmpi.Kind%s, make([]api.%[1]s, 0, 64), %s)", kind, array)}
}

// buffer is a Buffer that Fortran passes with a count and a datatype.
func buffer(k int, count string, datatype int) Value {
	return Value{param(k), "api.Buffer", fmt.Sprintf("fortran.Buffer(~%d, $%[1]d, %s, $%d)", k, count, datatype)}
}

// triple is a Buffer whose count and datatype follow it.
func triple(k int) Value { return buffer(k, param(k+1), k+2) }

// blocks is a triple whose count, in Fortran, is that of one of several blocks.
func blocks(k int, spread string) Value {
	return Value{param(k), "api.Buffer", fmt.Sprintf("fortran.Blocks(~%d, $%[1]d, $%d, $%d, $on, collective.%s)", k, k+1, k+2, spread)}
}

// memory is a Buffer that Fortran passes alone.
func memory(k int) Value { return Value{param(k), "api.Buffer", fmt.Sprintf("fortran.Memory($%d)", k)} }

// result is the r-th result of a rule, which Fortran stores as it is.
func result(k, r int, goType string) Value {
	return Value{param(k), goType, fmt.Sprintf("fortran.Set($%d, #%d)", k, r)}
}

// untyped is a result that Fortran stores as a plain integer.
func untyped(k, r int, goType string) Value {
	return Value{param(k), goType, fmt.Sprintf("fortran.Set($%d, int(#%d))", k, r)}
}

// upTo is an output array, of which a Fortran caller takes at most parameter limit.
func upTo(k, limit, r int, goType string) Value {
	return Value{param(k), goType, fmt.Sprintf("copy(fortran.Head($%d, $%d), #%d)", k, limit, r)}
}

func newHandle(k, r int, kind string) Value {
	return Value{param(k), "api." + kind, fmt.Sprintf("fortran.SetHandle(libmpi.Kind%s, $%d, libmpi.Handle(#%d))", kind, k, r)}
}

func newStatus(k, r int) Value {
	return Value{param(k), "api.Status", fmt.Sprintf("fortran.Set(fortran.StatusAt[api.Status]($%d), #%d)", k, r)}
}

// input is the rule for one input that a method of the call passes.
func input(name, match string, v Value, put string) Rule {
	return Rule{Name: name, Match: match, In: list(v), Put: put}
}

// output is the rule for one output of at most 64 bits.
func output(name, match, goType, get string) Rule {
	return Rule{Name: name, Match: match, Out: list(result(0, 0, goType)), Put: "c.Out(@0)", Get: "$0 = " + get}
}

// made is the rule for one handle that comes out.
func made(name, match, get string) Rule {
	return Rule{Name: name, Match: match, Out: list(newHandle(0, 0, "$H")), Put: "c.OutHandle(@0, libmpi.Kind$H)", Get: "$0 = api.$H(" + get + ")"}
}

// when restricts a rule to the procedures that have some facts.
func (r Rule) when(conditions string) Rule {
	r.When = conditions
	return r
}
