package rules

// tools cover the tools interface, which has no Fortran forms.
var tools = []Rule{
	input("index of an item", "int kind=count|index item", integer(0), "tools.ItemIndex(c, @0, tools.Item${item}, $0)"),
	variable("read", ">", "false"),
	variable("write", "<", "true"),
	performanceVariable("read", ">", "false"),
	performanceVariable("write", "<", "true"),
	{
		Name: "one or all variables", When: "on=PvarSession", Match: "PvarHandle !receiver allows=all", In: list(handle(0, "PvarHandle")),
		Invoke: "tools.InvokeOnVariables(c, @0, libmpi.Handle($0))",
	},

	{
		Name: "callback of an event", Match: "_int enum=CallbackSafety, _Info, void*, T_event_cb_function|T_event_cb_function*", When: "on=EventRegistration",
		In:  one("onEvent", "func(api.EventInstance, api.EventRegistration, api.CallbackSafety)", ""),
		Put: "tools.EventCallback(c, @2, $0, onEvent)",
	},
	{
		Name: "callback of dropped events", Match: "T_event_dropped_cb_function|T_event_dropped_cb_function*", When: "on=EventRegistration",
		In:  one("onDropped", "func(count int, registration api.EventRegistration, source int, safety api.CallbackSafety)", ""),
		Put: "tools.DroppedCallback(c, @0, onDropped)",
	},
	{
		Name: "free with a callback", Match: "void*, T_event_free_cb_function|T_event_free_cb_function*", When: "on=EventRegistration",
		In:  one("onFreed", "func(api.EventRegistration, api.CallbackSafety)", ""),
		Put: "tools.FreedCallback(c, @0, onFreed)", Invoke: "c.InvokeFree()",
	},
}

func variable(verb, direction, writes string) Rule {
	return input(verb+" a control variable", direction+"void* role=value", memory(0), "tools.Value(c, @0, libmpi.Handle($on), $0, "+writes+")").when("on=CvarHandle")
}

func performanceVariable(verb, direction, writes string) Rule {
	return Rule{
		Name: verb + " a performance variable", When: "on=PvarSession", Match: "PvarHandle, " + direction + "void* role=value",
		In:  list(handle(0, "PvarHandle"), memory(1)),
		Put: "tools.Variable(c, @0, libmpi.Handle($0), false)\ntools.Value(c, @1, libmpi.Handle($0), $1, " + writes + ")",
	}
}
