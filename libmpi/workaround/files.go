package workaround

// The faults in file access and in the external32 representation.
var (
	FileHandlerUncounted = add(Row{
		Name:   "file-handler-uncounted",
		Fault:  "A new file takes no reference to the default error handler, which is then freed while in use.",
		In:     in(mpich.before(5, 0)),
		Remedy: "`FileOpen` takes the reference.",
		Test:   "tests/objects TestErrors",
	})
	PairsAbortFiles = add(Row{
		Name:   "pairs-abort-files",
		Fault:  "File access aborts on a pair type, such as that of a struct of a number and an `int32`.",
		In:     in(mpich.before(5, 0)),
		Remedy: "A struct type stands in, and a datatype that is made of pairs is refused.",
		Test:   "tests/misuse TestEdges//pairs",
	})
	FilesDropDatatypes = add(Row{
		Name:   "files-drop-datatypes",
		Fault:  "A nonblocking collective file access holds no reference to its datatype.",
		In:     in(mpich.before(5, 0)),
		Remedy: "The request keeps a datatype that is made of it.",
		Test:   "tests/misuse TestEdges",
	})
	ReadPastEndHangs = add(Row{
		Name:   "read-past-end-hangs",
		Fault:  "A nonblocking read past the end of a file is retried for ever.",
		In:     in(openMPI),
		Remedy: "The read is shortened to what the file has.",
		Test:   "tests/misuse TestEdges//reads",
	})
	FileNameLimits = add(Row{
		Name:   "file-name-limits",
		Fault:  "A file whose name has one byte cannot be read, and a name of about 240 bytes overruns an array.",
		In:     in(openMPI.before(5, 0)),
		Remedy: "The first is opened as `./x`, and the second is refused.",
		Test:   "tests/misuse TestEdges",
	})
	ExternalMixedCrashes = add(Row{
		Name:   "external-mixed-crashes",
		Fault:  "`PackExternal` crashes on a datatype that mixes types.",
		In:     in(mpich.before(5, 0)),
		Remedy: "It is refused with `ErrType`.",
		Test:   "tests/messaging TestDatatypes",
	})
	VagueDatarepError = add(Row{
		Name:   "vague-datarep-error",
		Fault:  "`RegisterDatarep` is not implemented, and fails with `ErrOther`.",
		In:     in(openMPI),
		Remedy: "The error matches `errors.ErrUnsupported`.",
		Test:   "tests/objects TestFiles//datarep",
	})
)
