package plan

const (
	refresh    = "fortran.Refresh(libmpi.KindRequest, $0)"
	refreshAll = "fortran.RefreshAll(libmpi.KindRequest, $1[:$0])"
)

var (
	requests = handles(1, "Request", "$1[:$0]")
)

func statuses(k int) value {
	return value{param(k), "[]api.Status", "fortran.Statuses[api.Status](" + param(k) + ")"}
}

// requestRules cover point-to-point communication and the completion of requests.
var requestRules = []rule{
	// The requests themselves.
	{procs: "wait|test|start", match: "Request*", in: list(handleAt(0, "Request")), put: "c.Request(@0, libmpi.Handle($0))", always: refresh},
	input("request_get_status", "Request", handle(0, "Request"), "c.Request(@0, libmpi.Handle($0))"),
	{
		procs: "(wait|test)(all|any|some)", match: "int, Request[]", in: list(requests), need: []string{"$0, len($1)"},
		put: "c.Requests(@0, libmpi.Handles($1))", get: "completion.Forget(c, libmpi.Handles($1))", always: refreshAll,
	},
	{procs: "startall|request_get_status_.*", match: "int, Request[]", in: list(requests), need: []string{"$0, len($1)"}, put: "c.Requests(@0, libmpi.Handles($1))"},
	{procs: "request_free", match: "Request*", in: list(handleAt(0, "Request")), invoke: "completion.InvokeRequestFree(c, @0, libmpi.Handle($0))", always: refresh},
	{procs: "cancel", match: "Request*", in: list(handleAt(0, "Request")), invoke: "completion.InvokeCancel(c, @0, libmpi.Handle($0))", fortranTypes: "*{Request}"},
	{procs: "start(all)?", invoke: "completion.InvokeStart(c)"},

	// What completed.
	{procs: "waitall", invoke: "completion.InvokeWaitall(c)"},
	{procs: "testall", invoke: "completion.InvokeTestall(c)"},
	{procs: "(wait|test)(any|some)?", invoke: "completion.Invoke(c)"},
	{procs: "request_get_status", invoke: "completion.InvokePeek(c, true)"},
	{procs: "request_get_status_.*", invoke: "completion.InvokePeek(c, false)"},
	{procs: "wait(all)?", get: "completion.Completed(c, true)"},
	{procs: "test(all)?", get: "completion.Completed(c, flag)"},
	{procs: "(wait|test)any", get: "completion.CompletedAt(c, index)"},
	{procs: "(wait|test)some", get: "completion.CompletedAt(c, indices...)"},
	{procs: ".*any", match: ">int*", out: one("$0", "int", ""), put: "completion.OutIndex(c, @0)", get: "$0 = completion.GotIndex(c, @0)", always: "fortran.Set($0, fortran.Index(#0))"},
	{procs: "waitall", match: "Status[]", in: list(statuses(0)), put: "completion.OutStatuses(c, @0, libmpi.Statuses($0))", get: "completion.GotStatuses(c, libmpi.Statuses($0), len(requests))"},
	{
		procs: "testall|request_get_status_all", match: "bool*, Status[]", in: list(statuses(1)), out: one("$0", "bool", ""), always: "fortran.Set($0, #0)",
		put: "c.Out(@0)\ncompletion.OutStatuses(c, @1, libmpi.Statuses($1))",
		get: "if $0 = c.GotBool(@0); $0 || c.Failed() { completion.GotStatuses(c, libmpi.Statuses($1), len(requests)) }",
	},
	{
		procs: ".*some", match: "int*, int[], Status[]", in: list(statuses(2)), out: one("$1", "[]int", ""),
		put: "completion.OutIndex(c, @0)\nc.OutInts(@1, len(requests))\ncompletion.OutStatuses(c, @2, libmpi.Statuses($2))",
		get: "$1 = completion.GotIndices(c, @0)\ncompletion.GotStatuses(c, libmpi.Statuses($2), len($1))", always: "fortran.SetIndices($0, $1, #0)",
		need: []string{"incount, len($1)"},
	},

	// Generalized requests.
	{
		procs: "grequest_start", match: "Grequest_query_function*, Grequest_free_function*, Grequest_cancel_function*, void*, Request*",
		in: list(value{"query", "func(*api.Status) error", "fortran.Query[api.Status]($0, $3)"}, value{"free", "func() error", "fortran.Free($1, $3)"},
			value{"cancel", "func(complete bool) error", "fortran.Cancel($2, $3)"}),
		out: list(newHandle(4, 0, "Request")), fortranTypes: "fortran.QueryFunction[{Status}], fortran.FreeFunction, fortran.CancelFunction, Aint",
		put: "completion.Generalized(c, @0, query, free, cancel)\nc.OutHandle(@4, libmpi.KindRequest)", get: "$4 = api.Request(completion.GotGeneralized(c, @4))",
	},
	{
		procs: "grequest_complete", match: "Request", in: list(handle(0, "Request")),
		put: "completion.Completing(c, @0, libmpi.Handle($0))", get: "completion.FreeIfAbandoned(c, libmpi.Handle($0))",
	},

	// Statuses.
	input("status_set_source", "int", integer(0), "c.StatusRank(@0, $0)"),
	input("status_set_tag", "int", integer(0), "c.StatusTag(@0, $0)"),
	{
		procs: "get_count", match: "Datatype, wide*", in: list(handle(0, "Datatype")), out: list(result(1, 0, "int")),
		put: "c.Committed(@0, libmpi.Handle($0))\nc.PreferLarge()\nc.Out(@1)", get: "$1 = c.GotCount(@1, libmpi.Handle($0))",
	},

	// Libraries get these wrong.
	made("bsend_init", ">Request*", "completion.GotBuffered(c, @0)"),
	{procs: "isendrecv", invoke: "pointtopoint.InvokeIsendrecv(c, 5, 8)"},
	{procs: "isendrecv_replace", invoke: "pointtopoint.InvokeIsendrecv(c, 0, 5)"},

	// Matched messages.
	{
		procs: "i?mrecv", match: "Message*", in: list(handleAt(0, "Message")), put: "c.OnByRef(@0, libmpi.KindMessage, libmpi.Handle($0))",
		invoke: "c.InvokeReceive()", always: "fortran.Released(libmpi.KindMessage, $0, err)",
	},

	// Partitions.
	{
		procs: "p(send|recv)_init", match: "void*, int, Count, Datatype", in: list(buffer(0, "fortran.Times($2, $1)", 3), integer(1)),
		put: "pointtopoint.Partitioned(c, @0, $0, $1)",
	},
	{procs: "p(send|recv)_init", match: "int source|dest, int tag", in: list(integer(0), integer(1)), put: "pointtopoint.Partner(c, @0, $0)\nc.Tag(@1, $1)"},
	made("psend_init", ">Request*", "pointtopoint.GotPartitioned(c, @0, partitions, true)"),
	made("precv_init", ">Request*", "pointtopoint.GotPartitioned(c, @0, partitions, false)"),
	input("pready", "int", integer(0), "pointtopoint.Partitions(c, true, $0)\nc.Int(@0, $0)"),
	input("parrived", "int", integer(0), "pointtopoint.Partitions(c, false, $0)\nc.Int(@0, $0)"),
	{procs: "pready_range", match: "int, int", in: list(integer(0), integer(1)), put: "pointtopoint.Partitions(c, true, $0, $1)\npointtopoint.Ascending(c, $0, $1)\nc.Int(@0, $0)\nc.Int(@1, $1)"},
	{
		procs: "pready_list", match: "int, int[]", in: list(head(1, "[]int", 0)), need: []string{"$0, len($1)"},
		put: "pointtopoint.Partitions(c, true, $1...)\nc.Int(@0, len($1))\nc.Ints(@1, $1)",
	},

	// Buffers for buffered sends.
	{
		procs: "buffer_attach|.*_attach_buffer", match: "void*, wide", in: one("$0", "api.Buffer", "fortran.Sized($0, $1)"), async: true,
		put: "pointtopoint.Attach(c, @0, $0)", get: "pointtopoint.Attached(c, $0)",
	},
	{
		procs: "buffer_detach|.*_detach_buffer", match: "void*, wide*", fortranTypes: "*unsafe.Pointer",
		out: one("buffer", "api.Buffer", "fortran.Set($0, libmpi.AddressOf(#0))\nfortran.Set($1, libmpi.Extent(#0))"),
		put: "pointtopoint.Detach(c, @0)", get: "buffer = pointtopoint.GotDetached(c)",
	},
}
