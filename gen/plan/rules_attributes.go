package plan

// attributeRules serve communicators, windows and datatypes alike.
var attributeRules = []rule{
	{
		procs: ".*_create_keyval|keyval_create", fortranTypes: "fortran.CopyAttr[{$C}], fortran.DeleteAttr[{$C}], , Aint",
		match: "Comm_copy_attr_function*|Win_copy_attr_function*|Type_copy_attr_function*|Copy_function*, " +
			"Comm_delete_attr_function*|Win_delete_attr_function*|Type_delete_attr_function*|Delete_function*, int*, void*",
		in: list(
			value{"onCopy", "func(old api.$C, key api.$K, value any) (copied any, keep bool, err error)", "fortran.Copy[api.$C, api.$K](libmpi.Kind$C, $0, $3)"},
			value{"onDelete", "func(object api.$C, key api.$K, value any) error", "fortran.Delete[api.$C, api.$K](libmpi.Kind$C, $1, $3)"}),
		out: list(newHandle(2, 0, "$K")),
		put: "attribute.AttrFunctions(c, @0, libmpi.Kind$K, onCopy, onDelete)", get: "$2 = api.$K(attribute.GotKeyval(c, @2))",
	},
	{
		procs: ".*_free_keyval|keyval_free", match: "int*", in: list(handleAt(0, "$K")),
		put: "c.OnByRef(@0, libmpi.Kind$K, libmpi.Handle($0))", invoke: "c.InvokeFree()", always: "fortran.Released(libmpi.Kind$K, $0, err)",
	},
	{
		procs: ".*_set_attr|attr_put", match: "int, void*", fortranTypes: ", Aint",
		in:     list(handle(0, "$K"), value{"value", "any", "api.RawAttr($1)"}),
		invoke: "attribute.InvokeSetAttr(c, @0, libmpi.Kind$K, libmpi.Handle($0), value)",
	},
	{
		// The void* is an output, and so really a void**.
		procs: ".*_get_attr|attr_get", match: "int, void*, bool*", fortranTypes: ", *Aint", in: list(handle(0, "$K")),
		out: list(value{"value", "any", "err = fortran.SetAttr($1, #0, #1, fortran.Handle(libmpi.Kind$C, $on))"}, value{"found", "bool", "fortran.Set($2, #1)"}),
		put: "c.Handle(@0, libmpi.Kind$K, libmpi.Handle($0))\nc.Out(@1)\nc.Out(@2)",
		get: "value, found = attribute.GotAttr[api.WinFlavor, api.MemoryModel](c, @1, libmpi.Handle($0)), c.GotBool(@2)",
	},
	{procs: ".*_delete_attr|attr_delete", match: "int", in: list(handle(0, "$K")), invoke: "attribute.InvokeDeleteAttr(c, @0, libmpi.Kind$K, libmpi.Handle($0))"},
}
