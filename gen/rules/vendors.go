package rules

// vendors cover what extensions do and no procedure of the standard does.
var vendors = []Rule{
	input("bytes", "<void* kind=bytes length", Value{"$0", "[]byte", "$0[:${length}]"}, "extension.Array(c, @0, $0)").fortran("[]byte"),
	input("struct", "<S* !length", plain(0, "api.$H"), "extension.Array(c, @0, []api.$H{$0})"),
	input("structs", "<S[] length", plain(0, "[]api.$H"), "extension.Array(c, @0, $0)"),
	{
		Name: "struct output", Match: ">S* !length", Out: one("$0", "api.$H", ""),
		Put: "extension.OutArray[api.$H](c, @0, 1)", Get: "$0 = extension.GotArray[api.$H](c, @0, 1)[0]",
	},
	outputArray("structs", "S[]", "api.$H", "extension.GotArray[api.$H](c, @0, ${length})"),
	outputArray("integers", "int[]", "int32", "extension.Widen(extension.GotArray[int32](c, @0, ${length}))"),
	outputArray("64-bit integers", "Aint[]|Count[]", "int", "extension.GotArray[int](c, @0, ${length})"),
	{Name: "partly filled array", Match: "_>? length filled", Get: "$0 = extension.Filled($0, ${filled})"},
	{Name: "ignored status", Match: "Status*|Status[] role=null", Put: "extension.IgnoreStatus(c, @0)"},

	{Name: "memory that Go cannot pin", Match: "_void* kept=unknown", Put: "extension.Unmanaged(c, $0)"},
	{Name: "operation that Go cannot keep", Match: "_Op", When: "some-kept=unknown", Put: "extension.Predefined(c, libmpi.Handle($0))"},

	{
		Name: "enter a thread's communicator", Match: "V !receiver role=entered", In: list(handle(0, "$H")), Out: one("comm", "api.Comm", ""),
		Put: "c.Handle(@0, libmpi.Kind$H, libmpi.Handle($0))", Invoke: "extension.InvokeOnThread(c)", Get: "comm = api.Comm(extension.GotThreadComm(c, @0))",
	},
	{
		Name: "leave a thread's communicator", Match: "Comm receiver role=left", In: list(handle(0, "Comm")),
		Put: "c.On(@0, libmpi.KindComm, libmpi.Handle($0))", Invoke: "extension.InvokeLeave(c, libmpi.Handle($0))",
	},
}

// outputArray is the rule for an array of elements, as C has them, whose length the caller gives.
func outputArray(name, types, element, get string) Rule {
	goType := "[]" + element
	if element == "int32" {
		goType = "[]int"
	}
	return Rule{
		Name: "output of " + name, Match: ">" + types + " length", Out: one("$0", goType, "copy($0, #0)"),
		Put: "extension.OutArray[" + element + "](c, @0, ${length})", Get: "$0 = " + get,
	}
}

func (r Rule) fortran(types string) Rule {
	r.FortranTypes = types
	return r
}
