package plan

func listed(what string) rule {
	return rule{
		procs: "t_category_get_" + local(what), match: "int, int, int[]", in: list(integer(0)), out: one("$2", "[]int", ""),
		put: "tools.OutListed(c, @0, $0, tools.Category" + what + ")", get: "$2 = c.GotInts(@2)",
	}
}

func indexed(what string) rule {
	return input("t_"+local(what)+"_get_(info|num_events|timestamp)", "int .*_index", integer(0), "tools.ItemIndex(c, @0, tools.Item"+what+", $0)")
}

var object = value{"object", "mpit.Object", ""}

// toolRules cover the tools interface, which has no Fortran forms.
var toolRules = []rule{
	{procs: "t_.*", when: "proc.Tools"},
	{procs: "t_init_thread", when: "proc.Tools | proc.Always", invoke: "tools.InvokeToolsInit(c, 0)"},
	{procs: "t_finalize", invoke: "tools.InvokeToolsFinalize(c)"},
	made("t_.*_get_info", ">Datatype*|T_enum*", "c.GotKnownHandle(@0, libmpi.Kind$H)"),
	indexed("Cvar"),
	indexed("Pvar"),
	indexed("Category"),
	indexed("Event"),
	indexed("Source"),
	listed("Cvars"),
	listed("Pvars"),
	listed("Categories"),
	listed("Events"),

	{
		procs: "t_[cp]var_handle_alloc", match: "int, void*, H*, int*", in: list(integer(0), object), out: list(newHandle(2, 0, "$H"), result(3, 1, "int")),
		invoke: "got, n := tools.InvokeVariableAlloc(c, @0, libmpi.Kind$H, $0, object); !c.Failed()", get: "$2, $3 = api.$H(got), n",
	},
	input("t_cvar_read", "void*", memory(0), "tools.Value(c, @0, libmpi.Handle($on), $0, false)"),
	input("t_cvar_write", "void*", memory(0), "tools.Value(c, @0, libmpi.Handle($on), $0, true)"),
	{
		procs: "t_pvar_(read|readreset)", match: "T_pvar_handle, void*", in: list(handle(0, "PvarHandle"), memory(1)),
		put: "tools.Variable(c, @0, libmpi.Handle($0), false)\ntools.Value(c, @1, libmpi.Handle($0), $1, false)",
	},
	{
		procs: "t_pvar_write", match: "T_pvar_handle, void*", in: list(handle(0, "PvarHandle"), memory(1)),
		put: "tools.Variable(c, @0, libmpi.Handle($0), false)\ntools.Value(c, @1, libmpi.Handle($0), $1, true)",
	},
	{procs: "t_pvar_(start|stop|reset)", match: "T_pvar_handle", in: list(handle(0, "PvarHandle")), invoke: "tools.InvokeOnVariables(c, @0, libmpi.Handle($0))"},
	{
		procs: "t_pvar_handle_free", match: "T_pvar_handle*", in: list(handle(0, "PvarHandle")),
		put: "tools.Variable(c, @0, libmpi.Handle($0), false)\nc.OnByRef(@0, libmpi.KindPvarHandle, libmpi.Handle($0))", invoke: "c.InvokeFree()",
	},

	{
		procs: "t_event_get_info", match: "Datatype[], Aint[], int*", out: list(value{"$0", "[]api.Datatype", ""}, value{"$1", "[]int", ""}),
		put: "tools.OutElements(c, @0)", get: "$0, $1 = tools.GotElements[api.Datatype](c, @0)",
	},
	{
		procs: "t_event_handle_alloc", match: "int, void*, Info, T_event_registration*", in: list(integer(0), object, handle(2, "Info")),
		out:    list(newHandle(3, 0, "EventRegistration")),
		invoke: "got := tools.InvokeEventAlloc(c, @0, $0, object, libmpi.Handle($2)); !c.Failed()", get: "$3 = api.EventRegistration(got)",
	},
	{
		procs: "t_event_register_callback", match: "void*, T_event_cb_function|T_event_cb_function*",
		in:  one("onEvent", "func(api.EventInstance, api.EventRegistration, api.CallbackSafety)", ""),
		put: "tools.EventCallback(c, @0, cbSafety, onEvent)",
	},
	{
		procs: "t_event_set_dropped_handler", match: "T_event_dropped_cb_function|T_event_dropped_cb_function*",
		in:  one("onDropped", "func(count int, registration api.EventRegistration, source int, safety api.CallbackSafety)", ""),
		put: "tools.DroppedCallback(c, @0, onDropped)",
	},
	{
		procs: "t_event_handle_free", match: "void*, T_event_free_cb_function|T_event_free_cb_function*",
		in:  one("onFreed", "func(api.EventRegistration, api.CallbackSafety)", ""),
		put: "tools.FreedCallback(c, @0, onFreed)", invoke: "c.InvokeFree()",
	},
	{procs: "t_event_read", match: "int, void*", in: list(integer(0), memory(1)), put: "c.Natural(@0, $0, errs.ErrArg)\ntools.EventData(c, @1, $0, $1)"},
	input("t_event_copy", "void*", memory(0), "tools.EventData(c, @0, tools.WholeEvent, $0)"),
}
