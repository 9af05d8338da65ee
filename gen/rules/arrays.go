package rules

const oneBuffer = "void*, N, Datatype"

// counted is an input array whose length another parameter gives.
func counted(name, match, goType, put string) Rule {
	return input(name, "<"+match, Value{"$0", goType, "$0[:${length}]"}, put)
}

var arrays = []Rule{
	{
		Name: "buffer", Match: "void* !length, N kind=count, Datatype", In: list(triple(0)), Put: "c.Buffer(@0, $0)",
		Guess: "its page does not say how much of its buffers the other processes use",
	},
	input("buffer of a stated length", "void* length=@1, N, Datatype", triple(0), "c.Buffer(@0, $0)"),

	{Name: "length of arrays", Match: "length", Put: "c.Length(@0, ${lengths})", Need: []string{"$0, ${lengths}"}},
	counted("integers", "int[] length", "[]int", "c.Ints(@0, $0)"),
	counted("ranks", "int[] length kind=rank", "[]int", "c.Members(@0, $0)").when(inGroup),
	counted("logicals", "bool[] length", "[]bool", "c.Bools(@0, $0)"),
	counted("widening integers", "wide[] length", "[]int", "c.Wides(@0, $0)"),
	counted("widening counts", "wide[] length kind=count", "[]int", "c.Counts(@0, $0)"),
	counted("64-bit integers", "Aint[]|Count[] length", "[]int", "c.Words(@0, $0)"),
	input("handles", "<H[] length", handleArray(0, "$H", "$0[:${length}]"), "c.Handles(@0, libmpi.Kind$H, libmpi.Handles($0))").when("!requests"),
}

var texts = []Rule{
	input("string", "<char*", text(0), "c.String(@0, $0)"),
	input("name", "<char* limit", text(0), `c.Name(@0, $0, "${limit}", errs.ErrArg)`),
	input("port", "<char* limit=MPI_MAX_PORT_NAME", text(0), `c.Name(@0, $0, "${limit}", errs.ErrPort)`),
	input("published port", "<char* limit=MPI_MAX_PORT_NAME role=published", text(0), "process.Service(c, @0, $0, errs.ErrPort)"),
	input("service", "<char* kind=service", text(0), "process.Service(c, @0, $0, errs.ErrService)"),
	input("process set", "<char* kind=process-set", text(0), "process.Pset(c, @0, $0)").when("on=Session"),
	input("info key", "<char* kind=info-key", stripped(0), "infokeys.Key(c, @0, $0)"),
	input("info value", "<char* kind=info-value", stripped(0), "infokeys.Value(c, @0, $0)"),

	{Name: "bounded string output", Match: ">char* limit", Out: list(result(0, 0, "string")), Put: "c.OutString(@0)", Get: "$0 = c.GotString(@0)"},
	{
		Name: "string output with its length", Match: ">char* limit, >int* kind=count", Out: one("$0", "string", "fortran.Set($0, #0)\nfortran.Set($1, len(#0))"),
		Put: "c.OutString(@0)\nc.Out(@1)", Get: "$0 = c.GotString(@0)",
	},
	{
		Name: "string output with its room", Match: ">char*, &int* kind=count", Out: list(result(0, 0, "string")),
		Put: "c.OutString(@0)\nc.StringRoom(@1)", Get: "$0 = c.GotString(@0)",
	},
}
