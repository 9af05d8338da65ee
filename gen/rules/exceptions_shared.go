package rules

import "fmt"

// The parts that several exceptions share.
var (
	spawned = Rule{
		Match: "Comm*, _int[]", Out: list(newHandle(0, 0, "Comm"), Value{"$1", "[]api.ErrorCode", "fortran.SetCodes($1, #1)"}),
		Put: "c.OutHandle(@0, libmpi.KindComm)", Get: "$0, $1 = process.GotSpawned[api.Comm](c, @0)",
	}
	grid = Rule{
		Match: "length, int[], bool[]", In: list(head(1, "[]int", 0), head(2, "[]bool", 0)), Need: []string{"$0, len($1), len($2)"}, Put: "topology.Grid(c, @0, $1, $2)",
	}
	graph  = Rule{Match: "length, int[], int[]", In: list(head(1, "[]int", 0), plain(2, "[]int")), Need: []string{"$0, len($1)"}, Put: "topology.Graph(c, @0, $1, $2)"}
	object = Value{"object", "mpit.Object", ""}
)

// mapped is the rank that comes out after two arrays, among the nodes that size spells.
func mapped(arrays, size string) Rule {
	return Rule{Match: arrays + ", >int*", Out: list(result(2, 0, "int")), Put: "c.Out(@2)", Get: "$2 = topology.GotMapped(c, @2, " + size + ")"}
}

func copyStatus(fortranTypes string) Rule {
	return Rule{
		Match: "<?, >?", In: one("$0", "api.FortranStatus", ""), Out: one("$1", "api.FortranStatus", ""),
		Put: "convert.PassFortranStatus(c, @0, $0)\nconvert.PassFortranStatus(c, @1, $1)", Get: "$1 = convert.GotFortranStatus(c, @1)",
		FortranTypes: fortranTypes, FortranCall: "fortran.CopyStatus($0, $1)",
	}
}

func partitioned(sends string) Rule {
	return Rule{
		Match: "void*, int, Count, Datatype, int, int, _Comm, _Info, Request*",
		// Partitions are filled and read while the request is active, so no copy can stand in for the variable.
		In: list(Value{"$0", "api.Buffer", "fortran.Buffer(nil, fortran.InOut, $0, fortran.Times($2, $1), $3)"}, integer(1), integer(4), integer(5)), Out: list(newHandle(8, 0, "Request")),
		Put: "packed := pointtopoint.Partitioned(c, @0, $0, $1, $4)\npointtopoint.Partner(c, @4, $4)\nc.Tag(@5, $5)\nc.OutHandle(@8, libmpi.KindRequest)",
		Get: "$8 = api.Request(pointtopoint.GotPartitioned(c, @8, $1, " + sends + ", packed))",
	}
}

var receivedAsBytes = Rule{Match: "_void*", Put: "datatypes.ReceiveAsBytes(c, 2, $0)"}

func allocatedWindow(invoke string) Rule {
	return Rule{
		Match: "Aint, wide, _Info, _Comm, void*, Win*", FortranTypes: ", , *unsafe.Pointer",
		In: list(integer(0), integer(1)), Out: list(allocated(4), newHandle(5, 1, "Win")),
		Put: "onesided.Allocation(c, @0, $0)\nonesided.DisplacementUnit(c, @1, $1)\nc.Out(@4)\nc.OutHandle(@5, libmpi.KindWin)", Invoke: invoke,
		Get: "$5 = api.Win(onesided.GotWindow(c, @5, @0))\n$4 = api.Memory(onesided.GotWindowMemory(c, @4, $0, libmpi.Handle($5)))",
	}
}

func arithmetic(name, expression string) Rule {
	return Rule{Match: "Aint, Aint", In: list(integer(0), integer(1)), Out: one(name, "int", ""), Direct: expression, Infallible: true}
}

func allocated(k int) Value {
	return Value{param(k), "api.Memory", fmt.Sprintf("fortran.Set($%d, #0.Pointer())", k)}
}

func listed(what string) Rule {
	return Rule{
		Match: "int, int, int[]", In: list(integer(0)), Out: one("$2", "[]int", ""),
		Put: "tools.OutListed(c, @0, $0, tools.Category" + what + ")", Get: "$2 = c.GotInts(@2)",
	}
}
