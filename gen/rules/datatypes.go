package rules

// datatypes cover committing and packing. The constructors take their arrays by the general rules.
var datatypes = []Rule{
	{
		Name: "commit", Match: "&Datatype* receiver role=committed", In: list(handleAt(0, "Datatype")),
		Put: "c.OnByRef(@0, libmpi.KindDatatype, libmpi.Handle($0))", Get: "c.MarkCommitted()",
	},
	made("committed datatype output", ">Datatype* role=committed", "c.GotCommitted(@0)"),

	input("portable representation", "<char* limit role=external", text(0), "datatypes.External(c, @0, $0)"),
	pack("pack", "!some-role=external", "false"),
	pack("pack portably", "some-role=external", "true"),
	unpack("unpack", "!some-role=external", "false"),
	unpack("unpack portably", "some-role=external", "true"),
	packSize("packed size", "!some-role=external", "false"),
	packSize("portable packed size", "some-role=external", "true"),
}

func pack(name, when, external string) Rule {
	return Rule{
		Name: name, When: when, Match: oneBuffer + ", void* kind=packed length=@4, wide|Aint, &wide*|Aint*", Need: []string{"$4, fortran.Room($3)"},
		In:  list(triple(0), Value{"$3", "[]byte", "fortran.Bytes($3, $4)"}, Value{"$5", "int", "fortran.Get($5)"}),
		Out: one("next", "int", "fortran.Set($5, #0)"),
		Put: "c.Buffer(@0, $0)\ndatatypes.Packed(c, @3, @5, $3, $5, $0, " + external + ")", Get: "next = c.GotWord(@5)",
	}
}

func unpack(name, when, external string) Rule {
	return Rule{
		Name: name, When: when, Match: "void* kind=packed length=@1, wide|Aint, &wide*|Aint*, " + oneBuffer, Need: []string{"$1, fortran.Room($0)"},
		In:  list(Value{"$0", "[]byte", "fortran.Bytes($0, $1)"}, Value{"$2", "int", "fortran.Get($2)"}, triple(3)),
		Out: one("next", "int", "fortran.Set($2, #0)"),
		Put: "c.Buffer(@3, $3)\ndatatypes.Packed(c, @0, @2, $0, $2, $3, " + external + ")", Get: "next = c.GotWord(@2)",
	}
}

func packSize(name, when, external string) Rule {
	return Rule{
		Name: name, When: when, Match: "wide role=to-pack, Datatype", In: list(integer(0), handle(1, "Datatype")),
		Put: "datatypes.ToPack(c, @0, $0, libmpi.Handle($1), " + external + ")",
	}
}
