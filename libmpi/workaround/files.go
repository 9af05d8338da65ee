package workaround

// The faults in file access and in the external32 representation.
var (
	FileHandlerUncounted = add(Row{
		Name:   "file-handler-uncounted",
		Fault:  "A new file takes no reference to the default error handler, which is then freed while in use.",
		In:     in(mpich),
		Remedy: "`FileOpen` takes the reference.",
		Test:   "tests/objects TestErrors",
	})
	PairsAbortFiles = add(Row{
		Name:   "pairs-abort-files",
		Fault:  "File access aborts on a pair type, such as that of a struct of a number and an `int32`.",
		In:     in(mpich.before(4, 1)),
		Remedy: "A struct type stands in, and a datatype that is made of pairs is refused.",
		Test:   "tests/misuse TestEdges//pairs",
	})
	FilesDropDatatypes = add(Row{
		Name:   "files-drop-datatypes",
		Fault:  "A nonblocking collective file access holds no reference to its datatype.",
		In:     in(mpich),
		Remedy: "The request keeps a datatype that is made of it.",
		Test:   "tests/objects TestDatatypesInEachTransfer//Iwrite",
	})
	BackgroundAccessBreaks = add(Row{
		Name:   "background-access-breaks",
		Fault:  "File access in the background crashes if another thread is in the library, and retries a read past the end for ever.",
		In:     in(openMPI),
		Remedy: "A nonblocking or split access is made before its call returns. To overlap one with work, use a goroutine.",
		Set:    []Setting{{Name: "OMPI_MCA_fcoll_vulcan_async_io", Value: "2"}},
		Test:   "tests/objects TestFileAccessBesideAWaitingGoroutine",
	})
	ShortReadsCountInFull = add(Row{
		Name:   "short-reads-count-in-full",
		Fault:  "A read past the end of a file reports a full count if it is collective, or if the view or the buffer has gaps.",
		Remedy: "The read is shortened to what the file has.",
		Test:   "tests/objects TestFiles//truncated",
	})
	OrderedReadsCountInFull = add(Row{
		Name:   "ordered-reads-count-in-full",
		Fault:  "`ReadOrdered` past the end of a file reports a full count if the view or the buffer has gaps.",
		In:     in(mpich),
		Remedy: "It fails with `ErrIo` if the shared pointer has passed the end. `ReadAtAll` gives each rank its count.",
		Test:   "tests/objects TestFiles//truncated_in_order",
	})
	ExternalAccessBreaks = add(Row{
		Name:   "external-access-breaks",
		Fault:  "In `external32`, a nonblocking access or a buffer with gaps gives garbage, a wrong count or a crash.",
		Remedy: "Each access is a blocking one on a copy without gaps, and its request is complete at once.",
		Test:   "tests/objects TestFiles//external",
	})
	ConversionRaces = add(Row{
		Name:   "conversion-races",
		Fault:  "Even a blocking access in `external32` now and then crashes another thread that is in the library.",
		In:     in(openMPI.from(5, 0)),
		Remedy: "Checking does not poll during such a call, and waits with a context do not for two seconds. Keep other goroutines out of MPI meanwhile.",
		Test:   "tests/objects TestExternalAccessBesideThePoller",
	})
	OrderedReadsUnconverted = add(Row{
		Name:   "ordered-reads-unconverted",
		Fault:  "In `external32`, `ReadOrdered` leaves the bytes in the file's order.",
		In:     in(mpich),
		Remedy: "It is refused with `ErrUnsupportedDatarep`.",
		Test:   "tests/objects TestFiles//external",
	})
	ExternalOffsetsAreNative = add(Row{
		Name:   "external-offsets-are-native",
		Fault:  "In `external32`, offsets count 8 bytes for a `Long`, whose data takes 4.",
		In:     in(openMPI),
		Remedy: "The end of the file is found by the size of the data. For offsets, use types of a fixed size.",
		Test:   "tests/objects TestFiles//external",
	})
	FileNameLimits = add(Row{
		Name:   "file-name-limits",
		Fault:  "A file whose name has one byte cannot be read, and a name of about 240 bytes overruns an array.",
		In:     in(openMPI.before(5, 0)),
		Remedy: "The first is opened as `./x`, and the second is refused.",
		Test:   "tests/objects TestFiles",
	})
	ExternalMixedCrashes = add(Row{
		Name:   "external-mixed-crashes",
		Fault:  "`external32` crashes on a datatype that mixes types.",
		In:     in(mpich),
		Remedy: "It is refused with `ErrType`.",
		Test:   "tests/objects TestFiles//external",
	})
	VagueDatarepError = add(Row{
		Name:   "vague-datarep-error",
		Fault:  "`RegisterDatarep` is not implemented, and fails with `ErrOther`.",
		In:     in(openMPI),
		Remedy: "The error matches `errors.ErrUnsupported`.",
		Test:   "tests/objects TestFiles//datarep",
	})
)
