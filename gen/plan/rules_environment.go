package plan

const (
	convertibles = "comm|win|file|session|group|type|op|info|errhandler|request|message"
	raisers      = "comm|win|file|session"
)

// environmentRules cover starting and ending, errors, info objects, sessions, processes and conversions.
var environmentRules = []rule{
	{procs: "initialized|finalized|get_version|get_library_version|abi_get_version", when: "proc.Always"},
	{procs: "info_.*|error_(class|string)|errhandler_free|session_(init|create_errhandler)|abi_.*_(info|booleans)", when: "proc.Early"},

	omitted("init(_thread)?|info_create_env", "int|int* argc, char**|char*** argv", "c.Null(@0)\nc.Null(@1)"),
	{procs: "init", direct: "libmpi.Init()"},
	{
		procs: "init_thread", match: "int required, int* provided",
		in: one("$0", "api.ThreadLevel", "api.ThreadLevel($0)"), out: one("$1", "api.ThreadLevel", "fortran.Set($1, int(#0))"),
		direct: "libmpi.InitThread($0)",
	},
	{procs: "finalize", direct: "libmpi.Finalize()"},
	{procs: "abort", match: "int", in: list(integer(0)), put: "c.Int(@0, $0)", invoke: "c.InvokeAbort()"},
	{procs: "wtime|wtick", out: one("seconds", "float64", ""), direct: "libmpi.Seconds(&$proc)", infallible: true},
	omitted("pcontrol", "...", ""),

	// Error handlers and codes.
	{
		procs: "(" + raisers + ")_create_errhandler",
		match: "Comm_errhandler_function*|Win_errhandler_function*|File_errhandler_function*|Session_errhandler_function*, >Errhandler*",
		in:    one("handle", "func(api.$C, error)", "fortran.Handler[api.$C](libmpi.Kind$C, $0)"), out: list(newHandle(1, 0, "Errhandler")),
		put: "c.ErrorCallback(@0, libmpi.Kind$C, handle != nil)\nc.OutHandle(@1, libmpi.KindErrhandler)",
		get: "$1 = api.Errhandler(libmpi.GotNewErrhandler(c, @1, libmpi.Kind$C, handle))", fortranTypes: "fortran.ErrorFunction[{$C}]",
	},
	{procs: "file_[gs]et_errhandler", match: "File", in: list(handle(0, "File")), put: "c.OnOrNullFile(@0, libmpi.Handle($0))"},
	{procs: ".*_set_errhandler", match: "Errhandler", in: list(handle(0, "Errhandler")), invoke: "c.InvokeSetErrhandler(@0, libmpi.Handle($0))"},
	made(".*_get_errhandler", ">Errhandler*", "c.GotErrhandler(@0)"),
	{procs: ".*_call_errhandler", invoke: "c.InvokeCallErrhandler(1)"},
	input("session_init", "Errhandler", handle(0, "Errhandler"), "c.Errhandler(@0, libmpi.KindSession, libmpi.Handle($0))"),
	input(".*_from_groups?", "Errhandler", handle(0, "Errhandler"), "c.Errhandler(@0, libmpi.KindComm, libmpi.Handle($0))"),
	{
		procs: "error_class", match: "int, >int*", in: one("$0", "api.ErrorCode", "api.ErrorCode($0)"),
		out: one("$1", "api.ErrorCode", "fortran.Set($1, int(#0))"), put: "c.Code(@0, $0)\nc.Out(@1)", get: "$1 = c.GotClassOf(@1, $0)",
	},
	{procs: "add_error_class", match: ">int*", out: one("$0", "api.ErrorCode", "fortran.Set($0, int(#0))"), put: "c.Out(@0)", get: "$0 = c.GotAddedClass(@0)"},
	input("add_error_string|remove_error_.*", "int", value{"$0", "api.ErrorCode", "api.ErrorCode($0)"}, "c.AddedCode(@0, $0)"),
	input("add_error_string", "char*", text(0), `c.Name(@0, $0, "MPI_MAX_ERROR_STRING", errs.ErrArg)`),

	// Freeing.
	{
		procs: ".*_free|comm_disconnect|file_close|session_finalize", match: "Comm*|Win*|File*|Session*|Group*|Datatype*|Op*|Info*|Errhandler*|T_cvar_handle*|T_pvar_session*",
		receiver: true, in: list(handleAt(0, "$H")), put: "c.OnByRef(@0, libmpi.Kind$H, libmpi.Handle($0))", invoke: "c.InvokeFree()",
		always: "fortran.Released(libmpi.Kind$H, $0, err)",
	},

	// Info objects.
	input("info_delete", "char*", value{"$0", "string", "fortran.Strip($0)"}, "c.PresentKey(@0, $0)"),
	input("info_.*", "<char* key", value{"$0", "string", "fortran.Strip($0)"}, "c.InfoKey(@0, $0)"),
	input("info_set", "char* value", value{"$0", "string", "fortran.Strip($0)"}, "c.InfoValue(@0, $0)"),
	input("(comm|win|file)_set_info", "Info", handle(0, "Info"), "c.Hints(@0, libmpi.Handle($0))"),
	input("info_get_nthkey", "int", integer(0), "c.KeyIndex(@0, $0)"),
	{
		procs: "info_get", match: "int, char*, bool*", put: "c.InfoValueRoom(@0)\nc.OutString(@1)\nc.Out(@2)",
		out: list(value{"$1", "string", "if #1 { fortran.SetString($1, #0, $0) }"}, result(2, 1, "bool")),
		get: "$1, $2 = c.GotString(@1), c.GotBool(@2)",
	},
	{
		procs: "info_get_string", match: "int*, char*, bool*", put: "c.StringRoom(@0)\nc.OutString(@1)\nc.Out(@2)",
		out: list(value{"$1", "string", "if #1 { fortran.SetSizedString($0, $1, #0) }"}, result(2, 1, "bool")),
		get: "$1, $2 = c.GotString(@1), c.GotBool(@2)",
	},

	// Sessions.
	{procs: "session_init", invoke: "c.InvokeSessionInit(0)"},
	made("session_init", ">Session*", "c.GotSession(@0)"),
	input("session_get_pset_info|group_from_session_pset", "char*", text(0), "process.Pset(c, @0, $0)"),
	{procs: "session_finalize", invoke: "c.InvokeSessionFinalize()"},
	{
		procs: "session_get_nth_pset", match: "int, int*, char*", in: list(integer(0)), out: one("$2", "string", "fortran.SetSizedString($1, $2, #0)"),
		put: "process.PsetIndex(c, @0, $0)\nc.StringRoom(@1)\nc.OutString(@2)", get: "$2 = c.GotString(@2)",
	},

	// Processes.
	made("comm_get_parent", ">Comm*", "c.GotKnownHandle(@0, libmpi.KindComm)"),
	{
		procs: "comm_(accept|connect)", match: "char*, Info, int", in: list(text(0), handle(1, "Info"), integer(2)),
		put: "process.Port(c, @0, $0, libmpi.Handle($1), $2)",
	},
	{
		procs: "comm_spawn", match: "char*, char**, int, Info, int, _, Comm*, int[]", fortranTypes: ", []string",
		in:  list(text(0), value{"$1", "[]string", "fortran.Argv($1)"}, integer(2), handle(3, "Info"), integer(4)),
		out: list(newHandle(6, 0, "Comm"), value{"$7", "[]api.ErrorCode", "fortran.SetCodes($7, #1)"}),
		put: "process.Spawn(c, @0, @7, $0, $1, $2, libmpi.Handle($3), $4)\nc.OutHandle(@6, libmpi.KindComm)",
		get: "$6, $7 = process.GotSpawned[api.Comm](c, @6)",
	},
	{
		procs: "comm_spawn_multiple", match: "int, char**, char***, int[], Info[], int, _, Comm*, int[]", fortranTypes: ", []string, [][]string",
		in: list(value{"$1", "[]string", "fortran.Argv(fortran.Head($1, $0))"}, value{"argvs", "[][]string", "fortran.Argvs($2, $0)"},
			value{"$3", "[]int", "fortran.Head($3, $0)"}, value{"infos", "[]api.Info", handles(4, "Info", "fortran.Head($4, $0)").fortran}, integer(5)),
		out: list(newHandle(7, 0, "Comm"), value{"$8", "[]api.ErrorCode", "fortran.SetCodes($8, #1)"}),
		put: "process.SpawnMultiple(c, @0, @8, $1, argvs, $3, libmpi.Handles(infos), $5)\nc.OutHandle(@7, libmpi.KindComm)",
		get: "$7, $8 = process.GotSpawned[api.Comm](c, @7)",
	},
	input(".*_name", "char* service_name", text(0), "process.Service(c, @0, $0, errs.ErrService)"),
	input("(un)?publish_name", "char* port_name", text(0), "process.Service(c, @0, $0, errs.ErrPort)"),
	input("comm_join", "int", integer(0), "c.Natural(@0, $0, errs.ErrArg)"),

	// Conversions.
	{procs: "(" + convertibles + ")_c2f", match: "H", in: list(handle(0, "$H")), out: one("value", "int", ""), direct: "convert.ToFortran(libmpi.Kind$H, libmpi.Handle($0))"},
	{procs: ".*_toint", match: "H", in: list(handle(0, "$H")), out: one("value", "int", ""), direct: "convert.ToInt(libmpi.Kind$H, libmpi.Handle($0))"},
	{procs: "(" + convertibles + ")_f2c", match: "Fint", in: one("value", "int", ""), out: one("$0", "api.$C", ""), direct: "convert.FromFortran[api.$C](libmpi.Kind$C, value)"},
	{procs: ".*_fromint", match: "int", in: one("value", "int", ""), out: one("$0", "api.$C", ""), direct: "convert.FromInt[api.$C](libmpi.Kind$C, value)"},
	{
		procs: "status_f2f08", match: "Fint*|Fint[], F08_status*", in: one("$0", "api.FortranStatus", ""), out: one("$1", "api.FortranStatus", ""),
		put: "convert.PassFortranStatus(c, @0, $0)\nconvert.PassFortranStatus(c, @1, $1)", get: "$1 = convert.GotFortranStatus(c, @1)",
		fortranTypes: "*fortran.Status, *fortran.Status08", fortranCall: "fortran.CopyStatus($0, $1)",
	},
	{
		procs: "status_f082f", match: "F08_status*, Fint*|Fint[]", in: one("$0", "api.FortranStatus", ""), out: one("$1", "api.FortranStatus", ""),
		put: "convert.PassFortranStatus(c, @0, $0)\nconvert.PassFortranStatus(c, @1, $1)", get: "$1 = convert.GotFortranStatus(c, @1)",
		fortranTypes: "*fortran.Status08, *fortran.Status", fortranCall: "fortran.CopyStatus($0, $1)",
	},
	input("status_f(08)?2c", "Fint*|Fint[]|F08_status*", plain(0, "api.FortranStatus"), "convert.PassFortranStatus(c, @0, $0)"),
	{procs: "status_f(08)?2c", match: "Status*", out: list(newStatus(0, 0)), put: "c.OutStatus(@0)", get: "$0 = api.Status(c.GotWholeStatus())"},
	{procs: "status_c2f(08)?", match: "Fint*|Fint[]|F08_status*", out: one("$0", "api.FortranStatus", ""), put: "convert.PassFortranStatus(c, @0, $0)", get: "$0 = convert.GotFortranStatus(c, @0)"},
	{
		procs: "abi_get_fortran_booleans", match: "int, void*, void*", in: list(integer(0)), fortranTypes: ", *bool, *bool",
		out: list(value{"$1", "[]byte", "fortran.Set($1, fortran.Truth(#0))"}, value{"$2", "[]byte", "fortran.Set($2, fortran.Truth(#1))"}),
		put: "convert.OutLogicals(c, @0, $0)", get: "$1, $2 = c.GotBytes(@1), c.GotBytes(@2)",
	},
	{
		procs: "abi_set_fortran_booleans", match: "int, void*, void*", fortranTypes: ", bool, bool",
		in:  list(value{"$1", "[]byte", "fortran.Logical($1, $0)"}, value{"$2", "[]byte", "fortran.Logical($2, $0)"}),
		put: "convert.Logicals(c, @0, $1, $2)",
	},
}
