package rules

const accessesFile = "on=File pointer"

// lateRead is the rule for a read that finishes after its call, and so cannot itself tell where the file ends.
func lateRead(pointer, kept, from string) Rule {
	return Rule{
		Name: "stop at the end of the file: " + pointer, When: accessesFile + "=" + pointer, Match: "_>void* kept=" + kept + ", _N, _Datatype",
		Put: "fileio.StopAtEnd(c, @1, $0, fileio." + from + ")",
	}
}

var files = []Rule{
	input("path", "<char* kind=path", text(0), "fileio.Path(c, @0, $0)"),
	input("file or null", "File receiver allows=null", handle(0, "File"), "c.OnOrNullFile(@0, libmpi.Handle($0))"),
	{Name: "errors of no file", When: "handler=files", Put: "c.BlameNullFile()"},

	lateRead("offset", "request|split", "AtOffset"),
	lateRead("individual", "request|split", "AtPointer"),
	lateRead("shared", "request", "AtSharedPointer"),
	{Name: "datatype of a file access", When: accessesFile, Match: "_void*, _N, _Datatype", Put: "fileio.FileType(c, @2, $0)"},
	{Name: "outstanding file access", When: accessesFile, Match: "_>Request*", Get: "fileio.Outstanding(c, libmpi.Handle($0))"},
	{
		Name: "begin a split access", When: accessesFile, Match: "void* !length kept=split, N kind=count, Datatype", In: list(triple(0)),
		Put: "fileio.SplitBegin(c, @0, $0)", Get: "fileio.SplitBegun(c, $0)",
	},
	{Name: "end a split access", When: "on=File", Match: "void* role=split", Put: "fileio.SplitEnd(c, @0)", Get: "fileio.SplitEnded(c)"},
}
