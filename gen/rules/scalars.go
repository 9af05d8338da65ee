package rules

// inGroup is true of a procedure that has a group to check ranks against.
const inGroup = "on=Comm|Win|Group"

var scalars = []Rule{
	input("integer", "int", integer(0), "c.Int(@0, $0)"),
	input("count or index", "int kind=count|index", integer(0), "c.Natural(@0, $0, errs.ErrArg)"),
	input("integer or undefined", "int allows=undefined", integer(0), "c.OrUndefined(@0, $0)"),
	input("widening integer", "wide", integer(0), "c.Wide(@0, $0)"),
	input("widening count", "wide kind=count", integer(0), "c.Count(@0, $0)"),
	input("64-bit integer", "Aint|Count", integer(0), "c.Word(@0, $0)"),
	input("offset", "Offset", plain(0, "api.FileOffset"), "fileio.Offset(c, @0, $0)"),
	input("signed offset", "Offset allows=negative", plain(0, "api.FileOffset"), "c.Word(@0, int($0))"),
	input("logical", "bool", plain(0, "bool"), "c.Bool(@0, $0)"),
	input("enumeration", "int enum", typed(0, "api.${enum}"), "c.Enum(@0, enums.${enum}, int($0))"),

	input("destination", "int kind=destination", integer(0), "c.Peer(@0, $0)").when(inGroup),
	input("source", "int kind=source", integer(0), "c.Source(@0, $0)").when(inGroup),
	input("rank", "int kind=rank", integer(0), "c.Member(@0, $0, errs.ErrRank)").when(inGroup),
	input("root", "int kind=root", integer(0), "c.Member(@0, $0, errs.ErrRoot)").when(inGroup),
	input("tag", "int kind=tag", integer(0), "c.Tag(@0, $0)"),
	input("tag to match", "int kind=matched-tag", integer(0), "c.RecvTag(@0, $0)"),

	output("integer output", ">int*", "int", "c.GotInt(@0)"),
	output("rank output", ">int* kind=rank|source|destination|root", "int", "c.GotRank(@0)"),
	output("tag output", ">int* kind=tag|matched-tag", "int", "c.GotTag(@0)"),
	output("logical output", ">bool*", "bool", "c.GotBool(@0)"),
	output("64-bit output", ">Aint*|Count*", "int", "c.GotWord(@0)"),
	output("offset output", ">Offset*", "api.FileOffset", "int64(c.GotWord(@0))"),
	{Name: "widening output", Match: ">wide*", Out: list(result(0, 0, "int")), Put: "c.PreferLarge()\nc.Out(@0)", Get: "$0 = c.GotWide(@0)"},
	{
		Name: "enumeration output", Match: ">int* enum", Out: list(untyped(0, 0, "api.${enum}")),
		Put: "c.Out(@0)", Get: "$0 = api.${enum}(c.GotEnum(@0, enums.${enum}))",
	},
	{
		// A flag that goes both ways is a set of bits, whatever Fortran calls it.
		Name: "integer input and output", Match: "&int*|bool*", FortranTypes: "*int",
		In: one("$0", "int", "fortran.Get($0)"), Out: one("$0Out", "int", "fortran.Set($0, #0)"),
		Put: "c.Int(@0, $0)\nc.InOut(@0, $0)", Get: "$0Out = c.GotInt(@0)",
	},

	{Name: "always null", Match: "? role=null", Put: "c.Null(@0)", FortranTypes: "-"},
	{Name: "variable arguments", Match: "...", FortranTypes: "-"},
}

// results are for what C returns in place of an error code.
var results = []Rule{
	{Name: "returns a number", When: "result=number returns=int", Out: one("answer", "int", ""), Invoke: "c.InvokeForValue()", Get: "answer = c.GotInt(libmpi.Returned)"},
	{Name: "returns a 64-bit number", When: "result=number !returns=int", Out: one("answer", "int", ""), Invoke: "c.InvokeForValue()", Get: "answer = c.GotWord(libmpi.Returned)"},
	{Name: "returns a logical", When: "result=logical", Out: one("answer", "bool", ""), Invoke: "c.InvokeForValue()", Get: "answer = c.GotBool(libmpi.Returned)"},
	{Name: "returns seconds", When: "result=seconds !parameters", Out: one("seconds", "float64", ""), Direct: "libmpi.Seconds(&$proc)", Infallible: true},
	toInteger("to-fortran", "ToFortran"),
	toInteger("to-int", "ToInt"),
	fromInteger("from-fortran", "Fint", "FromFortran"),
	fromInteger("from-int", "int", "FromInt"),
}

func toInteger(fact, function string) Rule {
	return Rule{
		Name: "conversion " + fact, When: "result=" + fact + " parameters=1", Match: "H receiver", In: list(handle(0, "$H")), Out: one("value", "int", ""),
		Direct: "convert." + function + "(libmpi.Kind$H, libmpi.Handle($0))",
	}
}

func fromInteger(fact, from, function string) Rule {
	return Rule{
		Name: "conversion " + fact, When: "result=" + fact + " parameters=1", Match: from, In: one("value", "int", ""), Out: one("$0", "api.$R", ""),
		Direct: "convert." + function + "[api.$R](libmpi.Kind$R, value)",
	}
}
