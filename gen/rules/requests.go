package rules

const (
	completes = "requests=complete-all|complete-one|complete-some"
	inspects  = "requests=inspect-all|inspect-one|inspect-some"
	refresh   = "fortran.Refresh(libmpi.KindRequest, $0)"
)

func statusArray(k int) Value {
	return Value{param(k), "[]api.Status", "fortran.Statuses[api.Status](" + param(k) + ")"}
}

// requestArray is the rule for a count and an array of requests.
func requestArray(name, when, get, always string) Rule {
	return Rule{
		Name: name, Match: "length, Request[] length=@0", When: when, In: list(handleArray(1, "Request", "$1[:$0]")), Need: []string{"$0, len($1)"},
		Put: "c.Requests(@0, libmpi.Handles($1))", Get: get, Always: always,
	}
}

// requests cover the making and the completion of requests, statuses, and the rest of point-to-point communication.
var requests = []Rule{
	made("new request", ">Request*", "c.GotRequest(@0)"),
	made("new persistent request", ">Request*", "c.GotPersistent(@0)").when("persistent"),
	{
		// What precedes a request is written when that completes.
		Name: "communicator that a request delivers", Match: ">Comm*, >Request*", Out: list(newHandle(0, 0, "Comm"), newHandle(1, 1, "Request")),
		Put: "process.OutLateComm(c, @0)\nc.OutHandle(@1, libmpi.KindRequest)",
		Get: "$1 = api.Request(c.GotRequest(@1))\n$0 = api.Comm(process.GotLateComm(c, @0, libmpi.Handle($1)))",
	},
	{
		Name: "integer that a request delivers", Match: "&int*|bool*, >Request*", In: one("$0", "*int", "$0"), Out: list(newHandle(1, 0, "Request")), FortranTypes: "*int",
		Put: "c.LateInt(@0, $0)\nc.OutHandle(@1, libmpi.KindRequest)",
		Get: "$1 = api.Request(c.GotRequest(@1))\nc.DeliverInt(@0, $0, libmpi.Handle($1))",
	},
	{
		Name: "new generalized request", Match: "Grequest_query_function*, Grequest_free_function*, Grequest_cancel_function*, void*, >Request*",
		In: list(Value{"query", "func(*api.Status) error", "fortran.Query[api.Status]($0, $3)"}, Value{"free", "func() error", "fortran.Free($1, $3)"},
			Value{"cancel", "func(complete bool) error", "fortran.Cancel($2, $3)"}),
		Out: list(newHandle(4, 0, "Request")), FortranTypes: "fortran.QueryFunction[{Status}], fortran.FreeFunction, fortran.CancelFunction, Aint",
		Put: "completion.Generalized(c, @0, query, free, cancel)\nc.OutHandle(@4, libmpi.KindRequest)", Get: "$4 = api.Request(completion.GotGeneralized(c, @4))",
	},

	{Name: "request to change", Match: "&Request*", When: "requests", In: list(handleAt(0, "Request")), Put: "c.Request(@0, libmpi.Handle($0))", Always: refresh},
	{
		Name: "request to inspect", Match: "Request receiver", When: inspects, In: list(handle(0, "Request")),
		Put: "c.Request(@0, libmpi.Handle($0))", Invoke: "completion.InvokePeek(c, true)",
	},
	requestArray("requests to complete", completes+"|take-over", "completion.Forget(c, libmpi.Handles($1))", "fortran.RefreshAll(libmpi.KindRequest, $1[:$0])"),
	requestArray("requests that stay", inspects+"|start", "", ""),
	{Name: "start", When: "requests=start", Invoke: "completion.InvokeStart(c)"},
	{Name: "complete", When: completes, Invoke: "completion.Invoke(c)"},
	{Name: "inspect", Match: "_Request[]", When: inspects, Invoke: "completion.InvokePeek(c, false)"},

	{Name: "all have completed", When: "requests=complete-all !some-role=done", Get: "completion.Completed(c, true)"},
	output("whether they have completed", ">bool* role=done", "bool", "c.GotBool(@0)"),
	{Name: "all may have completed", Match: "_>bool* role=done", When: "requests=complete-all", Get: "completion.Completed(c, $0)"},
	{
		Name: "index of a request", Match: ">int* kind=index", When: "requests=complete-one|inspect-one",
		Out: one("$0", "int", "fortran.Set($0, fortran.Index(#0))"), Put: "completion.OutIndex(c, @0)", Get: "$0 = completion.GotIndex(c, @0)",
	},
	{Name: "one has completed", Match: "_>int* kind=index", When: "requests=complete-one", Get: "completion.CompletedAt(c, $0)"},
	{Name: "some have completed", Match: "_>int[] per=request", When: "requests=complete-some", Get: "completion.CompletedAt(c, $0...)"},
	{
		Name: "statuses", Match: "_Request[], Status[] per=request", In: list(statusArray(1)),
		Put: "completion.OutStatuses(c, @1, libmpi.Statuses($1))", Get: "completion.GotStatuses(c, libmpi.Statuses($1), len($0))",
	},
	{
		Name: "statuses if all have completed", Match: "_Request[], >bool* role=done, Status[] per=request", In: list(statusArray(2)), Out: list(result(1, 0, "bool")),
		Put: "c.Out(@1)\ncompletion.OutStatuses(c, @2, libmpi.Statuses($2))",
		Get: "if $1 = c.GotBool(@1); $1 || c.Failed() { completion.GotStatuses(c, libmpi.Statuses($2), len($0)) }",
	},
	{
		Name: "indices and statuses", Match: "_length, _Request[], >int*, >int[] per=request, Status[] per=request", Need: []string{"$0, len($3)"},
		In: list(statusArray(4)), Out: one("$3", "[]int", "fortran.SetIndices($2, $3, #0)"),
		Put: "completion.OutIndex(c, @2)\nc.OutInts(@3, len($1))\ncompletion.OutStatuses(c, @4, libmpi.Statuses($4))",
		Get: "$3 = completion.GotIndices(c, @2)\ncompletion.GotStatuses(c, libmpi.Statuses($4), len($3))",
	},

	{Name: "status output", Match: ">Status*", Out: list(newStatus(0, 0)), Put: "c.OutStatus(@0)", Get: "c.ReadStatus(libmpi.StatusOf(&$0))"},
	input("status", "<Status*", Value{"$0", "api.Status", "fortran.Get(fortran.StatusAt[api.Status]($0))"}, "c.Status(@0, libmpi.StatusOf(&$0))"),
	{
		Name: "status to change", Match: "&Status*", In: one("$0", "*api.Status", "fortran.StatusAt[api.Status]($0)"),
		Put: "c.Status(@0, libmpi.StatusOf($0))", Get: "*libmpi.StatusOf($0) = c.GotWholeStatus()",
	},
	input("source of a status", "int kind=source", integer(0), "c.StatusRank(@0, $0)").when("on=Status"),
	input("tag of a status", "int kind=tag", integer(0), "c.StatusTag(@0, $0)").when("on=Status"),
	input("Fortran's status", "<Fint*|F08_status* kind=fortran-status", plain(0, "api.FortranStatus"), "convert.PassFortranStatus(c, @0, $0)"),
	{
		Name: "Fortran's status as output", Match: ">Fint*|F08_status* kind=fortran-status", Out: one("$0", "api.FortranStatus", ""),
		Put: "convert.PassFortranStatus(c, @0, $0)", Get: "$0 = convert.GotFortranStatus(c, @0)",
	},
	{
		Name: "converted status", Match: ">Status*", When: "some-kind=fortran-status", Out: list(newStatus(0, 0)),
		Put: "c.OutStatus(@0)", Get: "*libmpi.StatusOf(&$0) = c.GotWholeStatus()",
	},

	{
		Name: "a send and a receive at once", Put: "c.DisjointMessages($0, $3, $5, $8)",
		Match: "_<void*, _N, _Datatype, _int kind=destination, _int, _>void*, _N, _Datatype, _int kind=source",
	},
	made("matched message", ">Message*", "c.GotMessage(@0)"),
	{
		Name: "receive a matched message", Match: "Message* receiver role=received", In: list(handleAt(0, "Message")),
		Put: "c.OnByRef(@0, libmpi.KindMessage, libmpi.Handle($0))", Invoke: "c.InvokeReceive()", Always: "fortran.Released(libmpi.KindMessage, $0, err)",
	},
	{
		Name: "attach a buffer", Match: "void* kept=detach, wide", In: one("$0", "api.Buffer", "fortran.Sized($0, $1)"),
		Put: "pointtopoint.Attach(c, @0, $0)", Get: "pointtopoint.Attached(c, $0)",
	},
	{
		Name: "detach a buffer", Match: "void* role=detached, wide*", FortranTypes: "*unsafe.Pointer",
		Out: one("$0", "api.Buffer", "fortran.Set($0, libmpi.AddressOf(libmpi.Buffer(#0)))\nfortran.Set($1, libmpi.Extent(libmpi.Buffer(#0)))"),
		Put: "pointtopoint.Detach(c, @0)", Get: "$0 = api.Buffer(pointtopoint.GotDetached(c))",
	},
}
