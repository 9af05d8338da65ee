package plan

import "slices"

// generalRules apply to any procedure, a vendor's too.
var generalRules = slices.Concat(handleRules, enumRules(), []rule{
	{match: "void*, N .*count, Datatype", in: list(triple(0)), put: "c.Buffer(@0, $0)", blind: true},

	input("", "int dest|target_rank", integer(0), "c.Peer(@0, $0)"),
	{match: "int source, int (recv)?tag", in: list(integer(0), integer(1)), put: "c.Source(@0, $0)\nc.RecvTag(@1, $1)"},
	input("", "int source", integer(0), "c.Source(@0, $0)"),
	input("", "int rank", integer(0), "c.Member(@0, $0, errs.ErrRank)"),
	input("", "int root", integer(0), "c.Member(@0, $0, errs.ErrRoot)"),
	input("", "int (send)?tag", integer(0), "c.Tag(@0, $0)"),
	input("", "int error(code|class)|err", value{"$0", "api.ErrorCode", "api.ErrorCode($0)"}, "c.Code(@0, $0)"),
	input("", "int .*count|.*index|n|num_.*|.*len(gth)?", integer(0), "c.Natural(@0, $0, errs.ErrArg)"),
	input("", "int", integer(0), "c.Int(@0, $0)"),
	input("", "wide .*count|blocklength", integer(0), "c.Count(@0, $0)"),
	input("", "wide", integer(0), "c.Wide(@0, $0)"),
	input("", "Aint|Count", integer(0), "c.Word(@0, $0)"),
	input("", "Offset", plain(0, "api.FileOffset"), "fileio.Offset(c, @0, $0)"),
	input("", "bool", plain(0, "bool"), "c.Bool(@0, $0)"),
	input("", "<char* port_name", text(0), `c.Name(@0, $0, "MPI_MAX_PORT_NAME", errs.ErrPort)`),
	input("", "<char* (comm|type|win)_name", text(0), `c.Name(@0, $0, "MPI_MAX_OBJECT_NAME", errs.ErrArg)`),
	input("", "<char* stringtag", text(0), `c.Name(@0, $0, "MPI_MAX_STRINGTAG_LEN", errs.ErrArg)`),
	input("", "<char* datarep", text(0), `c.Name(@0, $0, "MPI_MAX_DATAREP_STRING", errs.ErrArg)`),
	input("", "<char*", text(0), "c.String(@0, $0)"),

	output("", ">int* (new)?rank|rank_.*|source", "int", "c.GotRank(@0)"),
	output("", ">int* tag", "int", "c.GotTag(@0)"),
	{
		match: ">int* error(code|class)|err", out: one("$0", "api.ErrorCode", "fortran.Set($0, int(#0))"),
		put: "c.Out(@0)", get: "$0 = c.GotCode(@0)",
	},
	output("", ">int*", "int", "c.GotInt(@0)"),
	output("", ">bool*", "bool", "c.GotBool(@0)"),
	output("", ">Aint*|Count*", "int", "c.GotWord(@0)"),
	output("", ">Offset*", "api.FileOffset", "int64(c.GotWord(@0))"),
	{match: ">wide*", out: list(result(0, 0, "int")), put: "c.PreferLarge()\nc.Out(@0)", get: "$0 = c.GotWide(@0)"},
	{
		match: "&int*", in: one("$0", "int", "fortran.Get($0)"), out: one("$0Out", "int", "fortran.Set($0, #0)"),
		put: "c.Int(@0, $0)\nc.InOut(@0, $0)", get: "$0Out = c.GotInt(@0)",
	},
	{
		match: ">char*, >int* resultlen", out: one("$0", "string", "fortran.Set($0, #0)\nfortran.Set($1, len(#0))"),
		put: "c.OutString(@0)\nc.Out(@1)", get: "$0 = c.GotString(@0)",
	},
	{
		match: ">char*, &int* .*_len", out: list(result(0, 0, "string")),
		put: "c.OutString(@0)\nc.StringRoom(@1)", get: "$0 = c.GotString(@0)",
	},
	{match: ">char* port_name|datarep|key", out: list(result(0, 0, "string")), put: "c.OutString(@0)", get: "$0 = c.GotString(@0)"},

	{match: ">Status*", out: list(newStatus(0, 0)), put: "c.OutStatus(@0)", get: "c.ReadStatus((*libmpi.Status)(&$0))"},
	input("", "<Status*", value{"$0", "api.Status", "api.Status(fortran.Get(fortran.StatusAt($0)))"}, "c.Status(@0, (*libmpi.Status)(&$0))"),
	{
		match: "&Status*", in: one("$0", "*api.Status", "(*api.Status)(fortran.StatusAt($0))"),
		put: "c.Status(@0, (*libmpi.Status)($0))", get: "*$0 = api.Status(c.GotWholeStatus())",
	},
})

var handleRules = []rule{
	{match: "Request", receiver: true, in: list(handle(0, "Request")), put: "c.OnRequest(@0, libmpi.Handle($0))"},
	{match: "H", receiver: true, in: list(handle(0, "$H")), put: "c.On(@0, libmpi.Kind$H, libmpi.Handle($0))"},
	input("", "Info", handle(0, "Info"), "c.HandleOrNull(@0, libmpi.KindInfo, libmpi.Handle($0))"),
	input("", "Datatype", handle(0, "Datatype"), "c.Committed(@0, libmpi.Handle($0))"),
	input("", "H", handle(0, "$H"), "c.Handle(@0, libmpi.Kind$H, libmpi.Handle($0))"),

	// What precedes a request is written when that completes.
	{
		match: ">Comm*, >Request*", out: list(newHandle(0, 0, "Comm"), newHandle(1, 1, "Request")),
		put: "process.OutLateComm(c, @0)\nc.OutHandle(@1, libmpi.KindRequest)",
		get: "$1 = api.Request(c.GotRequest(@1))\n$0 = api.Comm(process.GotLateComm(c, @0, libmpi.Handle($1)))",
	},
	{
		match: "&int*|bool*, >Request*", in: one("$0", "*int", "$0"), out: list(newHandle(1, 0, "Request")), fortranTypes: "*int",
		put: "c.LateInt(@0, $0)\nc.OutHandle(@1, libmpi.KindRequest)",
		get: "$1 = api.Request(c.GotRequest(@1))\nc.DeliverInt(@0, $0, libmpi.Handle($1))",
	},
	made(".*_init", ">Request*", "c.GotPersistent(@0)"),
	made("", ">Request*", "c.GotRequest(@0)"),
	made("", ">Message*", "c.GotMessage(@0)"),
	made("", ">Comm*|Group*|Datatype*|Info*|Op*|File*|T_pvar_session*", "c.GotHandle(@0, libmpi.Kind$H)"),
}

func enumRules() (rules []rule) {
	for _, e := range EnumTypes {
		if e.params == "" {
			continue
		}
		goType, table := "api."+e.Name, "libmpi."+e.Name+"Enum"
		rules = append(rules,
			input("", "int|T_cb_safety "+e.params, value{"$0", goType, goType + "($0)"}, "c.Enum(@0, "+table+", int($0))"),
			rule{
				match: ">int*|T_source_order* " + e.params, out: one("$0", goType, "fortran.Set($0, int(#0))"),
				put: "c.Out(@0)", get: "$0 = " + goType + "(c.GotEnum(@0, " + table + "))",
			})
	}
	return rules
}
