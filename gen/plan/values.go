package plan

import "fmt"

// The constructors here spell the values that many rules share. k is the index
// of a parameter within the rule's pattern.

func param(k int) string { return fmt.Sprint("$", k) }

// plain is an input that Fortran passes as it is.
func plain(k int, goType string) value { return value{param(k), goType, param(k)} }

func integer(k int) value { return plain(k, "int") }

// head is an input array of which Fortran passes a count.
func head(k int, goType string, count int) value {
	return value{param(k), goType, fmt.Sprintf("$%d[:$%d]", k, count)}
}

func text(k int) value { return value{param(k), "string", fmt.Sprintf("fortran.Trim($%d)", k)} }

func handle(k int, kind string) value {
	return value{param(k), "api." + kind, fmt.Sprintf("api.%s(fortran.Handle(libmpi.Kind%[1]s, $%d))", kind, k)}
}

// handleAt is a handle that Fortran passes by reference.
func handleAt(k int, kind string) value {
	return value{param(k), "api." + kind, fmt.Sprintf("api.%s(fortran.Handle(libmpi.Kind%[1]s, fortran.Get($%d)))", kind, k)}
}

// handles is an array of handles, which array spells in Fortran.
func handles(k int, kind, array string) value {
	return value{param(k), "[]api." + kind, fmt.Sprintf("fortran.Handles(libmpi.Kind%s, make([]api.%[1]s, 0, 64), %s)", kind, array)}
}

// buffer is a Buffer that Fortran passes with a count and a datatype.
func buffer(k int, count string, datatype int) value {
	return value{param(k), "api.Buffer", fmt.Sprintf("fortran.Buffer($%d, %s, $%d)", k, count, datatype)}
}

// triple is a Buffer whose count and datatype follow it.
func triple(k int) value { return buffer(k, param(k+1), k+2) }

// blocks is a triple whose count, in Fortran, is that of one of several blocks.
func blocks(k int, spread string) value {
	return value{param(k), "api.Buffer", fmt.Sprintf("fortran.Blocks($%d, $%d, $%d, $on, collective.%s)", k, k+1, k+2, spread)}
}

// memory is a Buffer that Fortran passes alone.
func memory(k int) value { return value{param(k), "api.Buffer", fmt.Sprintf("fortran.Memory($%d)", k)} }

// result is the r-th result of a rule, which Fortran stores as it is.
func result(k, r int, goType string) value {
	return value{param(k), goType, fmt.Sprintf("fortran.Set($%d, #%d)", k, r)}
}

// copied is a result that Fortran copies into an array.
func copied(k, r int, goType string) value {
	return value{param(k), goType, fmt.Sprintf("copy($%d, #%d)", k, r)}
}

func newHandle(k, r int, kind string) value {
	return value{param(k), "api." + kind, fmt.Sprintf("fortran.SetHandle(libmpi.Kind%s, $%d, libmpi.Handle(#%d))", kind, k, r)}
}

func newStatus(k, r int) value {
	return value{param(k), "api.Status", fmt.Sprintf("fortran.Set(fortran.StatusAt($%d), libmpi.Status(#%d))", k, r)}
}

func list(values ...value) []value { return values }

// input is the rule for one input that a method of the call passes.
func input(procs, match string, v value, put string) rule {
	return rule{procs: procs, match: match, in: list(v), put: put}
}

// output is the rule for one output of at most 64 bits.
func output(procs, match, goType, get string) rule {
	return rule{procs: procs, match: match, out: list(result(0, 0, goType)), put: "c.Out(@0)", get: "$0 = " + get}
}

// made is the rule for one handle that comes out.
func made(procs, match, get string) rule {
	return rule{procs: procs, match: match, out: list(newHandle(0, 0, "$H")), put: "c.OutHandle(@0, libmpi.Kind$H)", get: "$0 = api.$H(" + get + ")"}
}

// omitted is the rule for parameters that neither Go nor Fortran has.
func omitted(procs, match, put string) rule {
	return rule{procs: procs, match: match, put: put, fortranTypes: "-, -"}
}
