package rules

import "fmt"

// newKey is the rule for a new key, whose position in the run is key. The extra state follows it.
func newKey(name, between string, key int) Rule {
	return Rule{
		Name: name, FortranTypes: "fortran.CopyAttr[{$O}], fortran.DeleteAttr[{$O}], , Aint",
		Match: "Comm_copy_attr_function*|Win_copy_attr_function*|Type_copy_attr_function*|Copy_function*, " +
			"Comm_delete_attr_function*|Win_delete_attr_function*|Type_delete_attr_function*|Delete_function*, " + between + ">K*, void*",
		In: list(
			Value{"onCopy", "func(old api.$O, key api.$H, value any) (copied any, keep bool, err error)", "fortran.Copy[api.$O, api.$H](libmpi.Kind$O, $0, " + param(key+1) + ")"},
			Value{"onDelete", "func(object api.$O, key api.$H, value any) error", "fortran.Delete[api.$O, api.$H](libmpi.Kind$O, $1, " + param(key+1) + ")"}),
		Out: list(newHandle(key, 0, "$H")),
		Put: fmt.Sprintf("attribute.AttrFunctions(c, @0, @%d, libmpi.Kind$H, onCopy, onDelete)", key),
		Get: fmt.Sprintf("$%d = api.$H(attribute.GotKeyval(c, @%[1]d))", key),
	}
}

const (
	attributed = "on=Comm|Win|Datatype"
	setAttr    = "attribute.InvokeSetAttr(c, @0, libmpi.Kind$H, libmpi.Handle($0), $1)"
	askForAttr = "c.Handle(@0, libmpi.Kind$H, libmpi.Handle($0))\nc.Out(@1)\nc.Out(@2)"
)

// attributes serve communicators, windows and datatypes alike. An attribute that comes out is really a void**.
var attributes = []Rule{
	newKey("new key", "", 2),
	newKey("new key without a destructor", "_? role=null, ", 3),
	{
		Name: "set an attribute", Match: "K, <void* kind=attribute", When: attributed, FortranTypes: ", Aint",
		In: list(handle(0, "$H"), Value{"$1", "any", "api.RawAttr($1)"}), Invoke: setAttr,
	},
	{
		Name: "get an attribute", Match: "K, >void* kind=attribute, >bool*", When: attributed, FortranTypes: ", *Aint", In: list(handle(0, "$H")),
		Out: list(Value{"$1", "any", "err = fortran.SetAttr($1, #0, #1, fortran.Handle(libmpi.Kind$O, $on), fortran.Handle(libmpi.Kind$H, $0))"}, result(2, 1, "bool")),
		Put: askForAttr, Get: "$1, $2 = attribute.GotAttr[api.WinFlavor, api.MemoryModel](c, @1, libmpi.Handle($0)), c.GotBool(@2)",
	},
	{
		Name: "delete an attribute", Match: "K role=deleted", When: attributed, In: list(handle(0, "$H")),
		Invoke: "attribute.InvokeDeleteAttr(c, @0, libmpi.Kind$H, libmpi.Handle($0))",
	},
	{
		Name: "set Fortran's attribute", Match: "K, <void* kind=fortran-attribute", When: attributed, FortranTypes: ", Aint",
		In: list(handle(0, "$H"), typed(1, "api.RawAttr")), Invoke: setAttr,
	},
	{
		Name: "get Fortran's attribute", Match: "K, >void* kind=fortran-attribute, >bool*", When: attributed, FortranTypes: ", *Aint",
		In: list(handle(0, "$H")), Out: list(untyped(1, 0, "api.RawAttr"), result(2, 1, "bool")),
		Put: askForAttr, Get: "$1, $2 = api.RawAttr(c.GotWord(@1)), c.GotBool(@2)",
	},
}
