package rules

const accessesFile = "on=File pointer"

// fileAccess is the rule that suits the buffer of a read or write to the library.
func fileAccess(pointer, from string) Rule {
	return Rule{
		Name: "file access: " + pointer, When: accessesFile + "=" + pointer, Match: "_void*, _N, _Datatype",
		Put: "fileio.Access(c, @1, $0, fileio." + from + ")",
	}
}

var files = []Rule{
	input("path", "<char* kind=path", text(0), "fileio.Path(c, @0, $0)"),
	input("file or null", "File receiver allows=null", handle(0, "File"), "c.OnOrNullFile(@0, libmpi.Handle($0))"),
	{Name: "errors of no file", When: "handler=files", Put: "c.BlameNullFile()"},

	fileAccess("offset", "AtOffset"),
	fileAccess("individual", "AtPointer"),
	fileAccess("shared", "AtSharedPointer"),
	{Name: "outstanding file access", When: accessesFile, Match: "_>Request*", Get: "fileio.Outstanding(c, libmpi.Handle($0))"},
	{
		Name: "begin a split access", When: accessesFile, Match: "void* !length kept=split, N kind=count, Datatype", In: list(triple(0)),
		Put: "fileio.SplitBegin(c, @0, $0)", Get: "fileio.SplitBegun(c, $0)",
	},
	{Name: "end a split access", When: "on=File", Match: "void* role=split", Put: "fileio.SplitEnd(c, @0)", Get: "fileio.SplitEnded(c)"},
}
