package rules

var handles = []Rule{
	input("receiver", "H receiver", handle(0, "$H"), "c.On(@0, libmpi.Kind$H, libmpi.Handle($0))"),
	input("named object or null", "Comm|Win|Datatype receiver allows=null, _>char* limit=MPI_MAX_OBJECT_NAME", handle(0, "$H"), "c.OnNamed(@0, libmpi.Kind$H, libmpi.Handle($0))"),
	input("request as receiver", "Request receiver", handle(0, "Request"), "c.OnRequest(@0, libmpi.Handle($0))"),
	input("handle", "H !receiver", handle(0, "$H"), "c.Handle(@0, libmpi.Kind$H, libmpi.Handle($0))"),
	input("handle or null", "H !receiver allows=null", handle(0, "$H"), "c.HandleOrNull(@0, libmpi.Kind$H, libmpi.Handle($0))"),
	input("hints", "Info !receiver", handle(0, "Info"), "c.HandleOrNull(@0, libmpi.KindInfo, libmpi.Handle($0))"),
	input("new hints", "Info !receiver role=hints", handle(0, "Info"), "c.Hints(@0, libmpi.Handle($0))"),
	input("committed datatype", "Datatype !receiver", handle(0, "Datatype"), "c.Committed(@0, libmpi.Handle($0))"),
	{
		Name: "free", Match: "Comm*|Win*|File*|Session*|Group*|Datatype*|Op*|Info*|Errhandler*|CvarHandle*|PvarSession*|K*|V* receiver role=freed",
		In: list(handleAt(0, "$H")), Put: "c.OnByRef(@0, libmpi.Kind$H, libmpi.Handle($0))", Invoke: "c.InvokeFree()",
		Always: "fortran.Released(libmpi.Kind$H, $0, err)",
	},

	made("new handle", ">Comm*|Group*|Datatype*|Info*|Op*|File*|PvarSession*|V*", "c.GotHandle(@0, libmpi.Kind$H)"),
	made("borrowed handle", ">Comm*|Group*|Datatype*|Info*|Enum*|V* role=borrowed", "c.GotKnownHandle(@0, libmpi.Kind$H)"),
}

func errorHandlers() []Rule {
	const raiser = "on=Comm|Win|File|Session"
	code := typed(0, "api.ErrorCode")
	rules := []Rule{
		input("error code", "int kind=error-code", code, "c.Code(@0, $0)"),
		input("added error code", "int kind=error-code role=added", code, "c.AddedCode(@0, $0)"),
		{Name: "error code output", Match: ">int* kind=error-code", Out: list(untyped(0, 0, "api.ErrorCode")), Put: "c.Out(@0)", Get: "$0 = c.GotCode(@0)"},
		{Name: "raise an error", Match: "_int role=raised", When: raiser, Invoke: "c.InvokeCallErrhandler(@0)"},
		{
			Name: "set the handler", Match: "Errhandler !receiver role=handler", When: raiser, In: list(handle(0, "Errhandler")),
			Invoke: "c.InvokeSetErrhandler(@0, libmpi.Handle($0))",
		},
		made("get the handler", ">Errhandler* role=handler", "c.GotErrhandler(@0)").when(raiser),
	}
	for _, kind := range []string{"Comm", "Session"} {
		rules = append(rules, input("handler of a new "+kind, "Errhandler !receiver role=new-handler", handle(0, "Errhandler"),
			"c.Errhandler(@0, libmpi.Kind"+kind+", libmpi.Handle($0))").when("makes="+kind))
	}
	for _, kind := range []string{"Comm", "Win", "File", "Session"} {
		rules = append(rules, Rule{
			Name: "new handler for a " + kind, Match: kind + "_errhandler_function*, >Errhandler*", FortranTypes: "fortran.ErrorFunction[{" + kind + "}]",
			In:  one("handle", "func(api."+kind+", error)", "fortran.Handler[api."+kind+"](libmpi.Kind"+kind+", $0)"),
			Out: list(newHandle(1, 0, "Errhandler")),
			Put: "c.ErrorCallback(@0, libmpi.Kind" + kind + ", handle != nil)\nc.OutHandle(@1, libmpi.KindErrhandler)",
			Get: "$1 = api.Errhandler(libmpi.GotNewErrhandler(c, @1, libmpi.Kind" + kind + ", handle))",
		})
	}
	return rules
}
