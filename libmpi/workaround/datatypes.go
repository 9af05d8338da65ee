package workaround

// The faults in derived datatypes.
var (
	StrideMinusOne = add(Row{
		Name:   "stride-minus-one",
		Fault:  "A stride or an extent of -1 byte is taken to mean that blocks follow one another.",
		In:     in(openMPI),
		Remedy: "Such a datatype is refused.",
		Test:   "tests/messaging TestTypeMaps",
	})
	EmptyVectorsCrash = add(Row{
		Name:   "empty-vectors-crash",
		Fault:  "A struct that holds a vector or an indexed datatype of only empty blocks raises SIGFPE.",
		In:     in(mpich),
		Remedy: "That datatype is made with no blocks, and `GetContents` says so.",
		Test:   "tests/messaging TestTypeMaps//randomDatatypes",
	})
	FragmentsSplitFields = add(Row{
		Name:   "fragments-split-fields",
		Fault:  "Long buffers of structs with padding are cut short in `Gather`, `Scatter`, `SendrecvReplace` and all-to-alls in place, in silence if a collective is nonblocking.",
		In:     in(mpich.from(4, 0)),
		Remedy: "The library sees the fields as bytes.",
		Test:   "tests/objects TestLongBuffersOfPaddedStructs",
	})
	NegativeExtents = add(Row{
		Name:   "negative-extents",
		Fault:  "Repeats of a datatype that is made from one with a negative extent are placed by another extent than it reports.",
		In:     in(mpich),
		Remedy: "Such repeats are refused, unless `CreateResized` has set the extent.",
		Test:   "tests/messaging TestTypeMaps",
	})
)
