package plan

var fileRules = []rule{
	input("file_open", "char*", text(0), "fileio.PathToOpen(c, @0, $0)"),
	input("file_delete", "char*", text(0), "fileio.Path(c, @0, $0)"),
	{procs: "file_(open|delete)|register_datarep", put: "c.BlameNullFile()"},
	input("file_seek(_shared)?", "Offset", plain(0, "api.FileOffset"), "c.Word(@0, int($0))"),
	input("file_set_view", "Offset", plain(0, "api.FileOffset"), `c.Special(@0, int($0), "MPI_DISPLACEMENT_CURRENT", api.DisplacementCurrent)`),
	{
		procs: "file_set_view", match: "Datatype, Datatype", in: list(handle(0, "Datatype"), handle(1, "Datatype")),
		put: "fileio.View(c, @0, libmpi.Handle($0), libmpi.Handle($1))", get: "fileio.Viewed(c, libmpi.Handle($0))",
	},
	{procs: "file_close", invoke: "fileio.InvokeClose(c)"},
	{procs: "file_i(read|write).*", get: "fileio.Outstanding(c, libmpi.Handle(request))"},
	{procs: "file_iread_at(_all)?|file_read_at_all_begin", put: "fileio.StopAtEnd(c, 3, buf, fileio.AtOffset)"},
	{procs: "file_iread(_all)?|file_read_all_begin", put: "fileio.StopAtEnd(c, 2, buf, fileio.AtPointer)"},
	{procs: "file_iread_shared", put: "fileio.StopAtEnd(c, 2, buf, fileio.AtSharedPointer)"},
	{procs: "file_i?(read|write)(_all|_shared|_ordered)?(_begin)?", put: "fileio.FileType(c, 3, buf)"},
	{procs: "file_i?(read|write)_at(_all)?(_begin)?", put: "fileio.FileType(c, 4, buf)"},
	made("file_get_view", ">Datatype*", "c.GotCommitted(@0)"),
	{procs: "file_.*_begin", match: oneBuffer, in: list(triple(0)), async: true, put: "fileio.SplitBegin(c, @0, $0)", get: "fileio.SplitBegun(c, $0)"},
	{procs: "file_.*_end", match: "void*", put: "fileio.SplitEnd(c, @0)", get: "fileio.SplitEnded(c)"},
	{
		procs: "register_datarep", match: "Datarep_conversion_function*, Datarep_conversion_function*, Datarep_extent_function*, void*",
		in: list(value{"read", "api.Conversion", "fortran.Conversion[api.Datatype]($0, $3)"}, value{"write", "api.Conversion", "fortran.Conversion[api.Datatype]($1, $3)"},
			value{"extent", "func(api.Datatype) (int, error)", "fortran.Extent[api.Datatype]($2, $3)"}),
		fortranTypes: "fortran.ConversionFunction[{Datatype}], fortran.ConversionFunction[{Datatype}], fortran.ExtentFunction[{Datatype}], Aint",
		put:          "fileio.Datarep(c, @0, read, write, extent)", invoke: "fileio.InvokeRegisterDatarep(c)",
	},
}
